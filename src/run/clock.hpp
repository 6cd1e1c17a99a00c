#pragma once

#include <cstdint>
#include <limits>

#include "config/key.hpp"

namespace karpos {

inline constexpr std::int64_t no_step_limit = std::numeric_limits<std::int64_t>::max();
inline constexpr double no_time_limit = std::numeric_limits<double>::infinity();

/// Where a run is. Steps and time count from its start and never reset.
struct Clock {
  std::int64_t step = 0;
  double time = 0;
  int stage = 0;
  std::int64_t stage_first_step = 0;
  double stage_start_time = 0;
  bool stage_ended = false;  ///< By the module, as when a minimiser has converged.

  std::int64_t steps_in_stage() const { return step - stage_first_step; }

  Clock next_stage() const { return {step, time, stage + 1, step, time}; }

  /// Whether the time is at or past `target`, rounding aside.
  bool has_reached(double target) const { return time >= earliest(target); }
  static double earliest(double target) { return target * (1 - 1e-13); }

  friend bool operator==(const Clock&, const Clock&) = default;
};

/// When an output is written: at multiples of a number of steps or of a time, and at the end of each stage.
struct Cadence {
  bool enabled = false;
  std::int64_t steps = 0;  ///< Each of these is 0 when not used.
  double time = 0;
  double minutes = 0;

  static Key key(const std::string& name, const std::string& help, bool takes_minutes = false);
  static Cadence of(const Node& resolved);

  bool is_periodic() const { return steps > 0 || time > 0; }

  /// The first step and the first time after `now` at which the output falls due.
  std::int64_t next_step(const Clock& now) const;
  double next_time(const Clock& now) const;

  bool falls_between(const Clock& before, const Clock& now) const {
    return now.step >= next_step(before) || now.has_reached(next_time(before));
  }
};

}  // namespace karpos
