#pragma once

#include <vector>

namespace karpos::micromagnetics {

/// The cubic spline through four or more points, with the not-a-knot condition at both ends.
class Spline {
 public:
  /// `x` rises strictly.
  Spline(std::vector<double> x, std::vector<double> y);

  double operator()(double x) const;

  /// Where the slope is lowest.
  double steepest_descent() const;

 private:
  double slope(std::size_t interval, double x) const;

  std::vector<double> x_, y_, curvature_;
};

}  // namespace karpos::micromagnetics
