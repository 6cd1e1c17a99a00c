#pragma once

#include <vector>

namespace karpos::micromagnetics {

/// The cubic spline through four or more points, with the not-a-knot condition at both ends.
class Spline {
 public:
  /// `x` rises strictly.
  Spline(std::vector<double> x, std::vector<double> y);

  double operator()(double x) const;

  /// Where the slope is lowest. Intervals over which the points themselves hardly fall are left out:
  /// past a sharp bend the spline swings there, and can be steeper than the data ever is.
  double steepest_descent() const;

 private:
  double chord(std::size_t interval) const {
    return (y_[interval + 1] - y_[interval]) / (x_[interval + 1] - x_[interval]);
  }
  double slope(std::size_t interval, double x) const;

  std::vector<double> x_, y_, curvature_;
};

}  // namespace karpos::micromagnetics
