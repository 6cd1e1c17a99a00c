#pragma once

#include <array>

#include "base/text.hpp"
#include "run/simulation.hpp"
#include "run/time_average.hpp"

namespace karpos::micromagnetics {

/// The time average of the mean magnetisation.
class AverageM {
 public:
  void add(std::span<const double> m) {
    for (int axis = 0; axis < 3; ++axis) components_[axis].add(m[axis]);
  }

  std::int64_t samples() const { return components_[0].samples(); }

  void add_to(State& state) {
    for (int axis = 0; axis < 3; ++axis)
      state.numbers.push_back({text("average_m", "xyz"[axis]), &components_[axis].numbers()});
  }

  /// A statistic that has too few samples is null.
  void add_to(Results& results) const {
    const auto over_components = [&](auto statistic, int fewest_samples) -> decltype(Result::value) {
      if (samples() < fewest_samples) return {};
      return std::vector{(components_[0].*statistic)(), (components_[1].*statistic)(),
                         (components_[2].*statistic)()};
    };
    results.insert(results.end(), {{"m_average", over_components(&TimeAverage::mean, 1)},
                                   {"m_average_error", over_components(&TimeAverage::standard_error, 2)},
                                   {"samples", samples()}});
  }

 private:
  std::array<TimeAverage, 3> components_;
};

}  // namespace karpos::micromagnetics
