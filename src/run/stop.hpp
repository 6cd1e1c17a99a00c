#pragma once

#include <optional>
#include <string>

#include "base/stopwatch.hpp"

namespace karpos {

/// Seconds in a time limit as Slurm writes it: M, M:S, H:M:S, D-H, D-H:M or D-H:M:S.
std::optional<double> parse_wall_time(const std::string& limit);

/// Reasons to stop early with a checkpoint: a signal, or the end of the time
/// allowed. Ranks may differ on them, so the driver pools their answers.
class StopConditions {
 public:
  /// With no `wall_time` the limit is the end of the Slurm job, if there is one, less a margin.
  /// It counts from `started`.
  StopConditions(const std::optional<std::string>& wall_time, const Stopwatch& started);

  /// The signal that has arrived, or 0.
  static int signal();

  /// Whether work of this length would pass the limit.
  bool lacks_time_for(double seconds) const { return started_.seconds() + seconds >= limit_; }

 private:
  Stopwatch started_;
  double limit_;
};

}  // namespace karpos
