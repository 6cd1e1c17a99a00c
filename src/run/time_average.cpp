#include "run/time_average.hpp"

#include <algorithm>
#include <cmath>

namespace karpos {
namespace {

/// What each level keeps: Welford's running moments, and a sample that waits for its pair.
enum Slot : std::size_t { count, running_mean, squared_deviations, unpaired, slots };

}  // namespace

void TimeAverage::add(double sample) {
  for (std::size_t start = 0;; start += slots) {
    if (start == numbers_.size()) numbers_.resize(start + slots);
    double* level = &numbers_[start];
    const double deviation = sample - level[running_mean];
    level[running_mean] += deviation / ++level[count];
    level[squared_deviations] += deviation * (sample - level[running_mean]);
    if (static_cast<std::int64_t>(level[count]) % 2 == 1) {
      level[unpaired] = sample;
      return;
    }
    sample = (sample + level[unpaired]) / 2;
  }
}

std::int64_t TimeAverage::samples() const {
  return numbers_.empty() ? 0 : static_cast<std::int64_t>(numbers_[count]);
}

double TimeAverage::mean() const { return numbers_.at(running_mean); }

double TimeAverage::standard_error() const {
  constexpr double fewest_blocks = 4;
  const auto variance_of_mean = [&](std::size_t start) {
    const double blocks = numbers_.at(start + count);
    return numbers_[start + squared_deviations] / (blocks * (blocks - 1));
  };
  const double naive = variance_of_mean(0);
  double largest = naive, block = 1;
  for (std::size_t start = 0; start < numbers_.size() && numbers_[start + count] >= fewest_blocks;
       start += slots) {
    // A block is long enough once block^3 > 2 N (variance / naive variance)^2, which balances the bias
    // of short blocks against the scatter of few.
    const double variance = variance_of_mean(start);
    if (block * block * block * naive * naive > 2 * numbers_[count] * variance * variance)
      return std::sqrt(variance);
    largest = std::max(largest, variance);
    block *= 2;
  }
  return std::sqrt(largest);
}

}  // namespace karpos
