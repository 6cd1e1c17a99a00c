#include "micromagnetics/spline.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace karpos::micromagnetics {

Spline::Spline(std::vector<double> x, std::vector<double> y)
    : x_(std::move(x)), y_(std::move(y)), curvature_(x_.size()) {
  const std::size_t last = x_.size() - 1;
  const auto gap = [&](std::size_t at) { return x_[at + 1] - x_[at]; };

  // A continuous slope gives a tridiagonal system for the curvature at the inner points.
  std::vector<double> lower(last), diagonal(last), upper(last), right(last);
  for (std::size_t at = 1; at < last; ++at) {
    lower[at] = gap(at - 1);
    diagonal[at] = 2 * (gap(at - 1) + gap(at));
    upper[at] = gap(at);
    right[at] = 6 * (chord(at) - chord(at - 1));
  }
  // Not-a-knot: the curvature at an end lies on the line through its two neighbours.
  const double first_ratio = gap(0) / gap(1), last_ratio = gap(last - 1) / gap(last - 2);
  diagonal[1] += gap(0) * (1 + first_ratio);
  upper[1] -= gap(0) * first_ratio;
  diagonal[last - 1] += gap(last - 1) * (1 + last_ratio);
  lower[last - 1] -= gap(last - 1) * last_ratio;

  for (std::size_t at = 2; at < last; ++at) {
    const double factor = lower[at] / diagonal[at - 1];
    diagonal[at] -= factor * upper[at - 1];
    right[at] -= factor * right[at - 1];
  }
  for (std::size_t at = last - 1; at > 0; --at)
    curvature_[at] = (right[at] - upper[at] * curvature_[at + 1]) / diagonal[at];
  curvature_[0] = curvature_[1] + first_ratio * (curvature_[1] - curvature_[2]);
  curvature_[last] = curvature_[last - 1] + last_ratio * (curvature_[last - 1] - curvature_[last - 2]);
}

double Spline::operator()(double x) const {
  const std::size_t at = std::upper_bound(x_.begin() + 1, x_.end() - 1, x) - x_.begin() - 1;
  const double gap = x_[at + 1] - x_[at], b = (x - x_[at]) / gap, a = 1 - b;
  return a * y_[at] + b * y_[at + 1] +
         ((a * a - 1) * a * curvature_[at] + (b * b - 1) * b * curvature_[at + 1]) * gap * gap / 6;
}

double Spline::slope(std::size_t interval, double x) const {
  const double gap = x_[interval + 1] - x_[interval], b = (x - x_[interval]) / gap, a = 1 - b;
  return chord(interval) +
         ((1 - 3 * a * a) * curvature_[interval] + (3 * b * b - 1) * curvature_[interval + 1]) * gap / 6;
}

double Spline::steepest_descent() const {
  constexpr double least_share_of_fall = 0.15;
  double steepest_chord = 0;
  for (std::size_t at = 0; at + 1 < x_.size(); ++at) steepest_chord = std::min(steepest_chord, chord(at));
  std::pair steepest(0.0, x_.front());
  for (std::size_t at = 0; at + 1 < x_.size(); ++at) {
    if (chord(at) > least_share_of_fall * steepest_chord) continue;
    // The slope is lowest at an end, or where the curvature rises through zero.
    const bool turns = curvature_[at] < 0 && curvature_[at + 1] > 0;
    const double inside = turns ? curvature_[at] / (curvature_[at] - curvature_[at + 1]) : 0;
    for (const double x : {x_[at], std::lerp(x_[at], x_[at + 1], inside), x_[at + 1]}) {
      steepest = std::min(steepest, std::pair(slope(at, x), x));
    }
  }
  return steepest.second;
}

}  // namespace karpos::micromagnetics
