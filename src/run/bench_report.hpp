#pragma once

#include <algorithm>
#include <optional>

#include "io/files.hpp"
#include "parallel/profile.hpp"

namespace karpos {

/// What `karpos bench` measures and `karpos compare` reads.
struct BenchReport {
  struct Kernel {
    std::string label;
    double share = 0;  ///< Of the case's time.
    Cost rate;         ///< In each second that it runs; zero if not known.
  };

  struct Case {
    std::string module, name, unit;
    double rate = 0, seconds = 0;  ///< Of the median repeat.
    std::int64_t steps = 0;
    double spread = 0;
    bool is_double = true;

    /// The least traffic and the arithmetic of a unit of work; 0 where not known.
    double bytes_per_work = 0, flops_per_work = 0;

    /// Those of the same case agree within the tolerance if they come after as many steps.
    std::optional<double> check;
    double tolerance = 0;
    std::int64_t check_steps = 0;

    std::vector<Kernel> kernels;                      ///< The longest.
    std::optional<double> setup_share, output_share;  ///< Of a whole run.

    std::string title() const { return module + ' ' + name; }
  };

  std::string version, backend, device;
  int ranks = 1, threads = 1;
  double copy_bandwidth = 0, single_peak = 0, double_peak = 0;
  std::vector<Case> cases;

  double share_of_copy(const Case& timed) const { return timed.rate * timed.bytes_per_work / copy_bandwidth; }
  double share_of_peak(const Case& timed) const;

  /// The larger of the two.
  double share_of_limit(const Case& timed) const {
    return std::max(share_of_copy(timed), share_of_peak(timed));
  }

  double share_of_copy(const Kernel& kernel) const { return kernel.rate.bytes / copy_bandwidth; }
  double share_of_peak(const Kernel& kernel) const {
    return kernel.rate.double_flops / double_peak + kernel.rate.single_flops / single_peak;
  }

  void write(const Path& file) const;
  static BenchReport read(const Path& file);
};

}  // namespace karpos
