#pragma once

#include <cstdint>
#include <vector>

namespace karpos {

/// The mean of a correlated series and its standard error, by Flyvbjerg and Petersen's blocking:
/// level n sees the means of 2^n samples, which become independent once they outlast the correlation.
/// Memory grows with the logarithm of the length.
class TimeAverage {
 public:
  void add(double sample);

  std::int64_t samples() const;
  double mean() const;

  /// It needs two samples or more. In a series that is short against its correlation time no level is
  /// independent; the answer is then the largest estimate, and still too small.
  double standard_error() const;

  /// Its whole memory, for `State::numbers`.
  std::vector<double>& numbers() { return numbers_; }

 private:
  std::vector<double> numbers_;
};

}  // namespace karpos
