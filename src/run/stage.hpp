#pragma once

#include <optional>

#include "run/clock.hpp"

namespace karpos {

/// The item of `stages` that a clock is in, and where it ends.
struct Stage {
  const Node& settings;  ///< Its `key` is the kind of stage.
  std::int64_t last_step = no_step_limit;
  double end_time = no_time_limit;

  Stage(const Node& input, const Clock& clock)
      : settings(input["stages"].children.at(clock.stage).children.front()) {
    if (settings.has("steps")) last_step = clock.stage_first_step + settings["steps"].integer();
    if (settings.has("time")) end_time = clock.stage_start_time + settings["time"].real();
  }

  bool is_over(const Clock& clock) const {
    return clock.stage_ended || clock.step >= last_step || clock.has_reached(end_time);
  }

  /// Nothing for a stage that ends when the module says so.
  std::optional<double> fraction_done(const Clock& clock) const {
    if (is_over(clock)) return 1;
    if (last_step != no_step_limit) {
      return static_cast<double>(clock.steps_in_stage()) /
             static_cast<double>(last_step - clock.stage_first_step);
    }
    if (end_time != no_time_limit)
      return (clock.time - clock.stage_start_time) / (end_time - clock.stage_start_time);
    return std::nullopt;
  }
};

}  // namespace karpos
