#pragma once

#include <algorithm>
#include <optional>

#include "run/simulation.hpp"

namespace karpos {

/// Where the stage that a clock is in ends.
struct Stage {
  std::int64_t last_step = no_step_limit;
  double end_time = no_time_limit, closing_time = no_time_limit;

  /// The clock's item of `stages`. Its `key` is the kind of stage.
  static const Node& settings_of(const Node& input, const Clock& clock) {
    return input["stages"].children.at(clock.stage).children.front();
  }

  Stage(const Node& input, const Clock& clock, const Simulation& simulation) {
    const Node& settings = settings_of(input, clock);
    if (settings.has("steps")) last_step = clock.stage_first_step + settings["steps"].integer();
    if (settings.has("time")) end_time = clock.stage_start_time + settings["time"].real();
    closing_time = simulation.closing_time(clock, end_time);
  }

  bool is_over(const Clock& clock) const {
    return clock.stage_ended || clock.step >= last_step || clock.time >= closing_time;
  }

  /// Nothing for a stage that ends when the module says so.
  std::optional<double> fraction_done(const Clock& clock) const {
    if (is_over(clock)) return 1;
    if (last_step == no_step_limit && end_time == no_time_limit) return std::nullopt;
    const double by_steps =
        static_cast<double>(clock.steps_in_stage()) / static_cast<double>(last_step - clock.stage_first_step);
    return std::max(by_steps, (clock.time - clock.stage_start_time) / (end_time - clock.stage_start_time));
  }
};

}  // namespace karpos
