#pragma once

#include <chrono>

namespace karpos {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Source::now() - start_).count(); }

  /// Seconds since the last lap.
  double lap() {
    const auto previous = start_;
    start_ = Source::now();
    return std::chrono::duration<double>(start_ - previous).count();
  }

 private:
  using Source = std::chrono::steady_clock;
  Source::time_point start_ = Source::now();
};

}  // namespace karpos
