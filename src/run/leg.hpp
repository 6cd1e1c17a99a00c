#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <string>

#include "run/clock.hpp"

namespace karpos {

/// A stretch of steps that a module takes without hearing from the driver. The plainest use is
///
///     while (leg.is_open()) {
///       const double time = std::min(leg.clock().time + stable_dt(), leg.landing_time());
///       step_to(time);
///       if (leg.count_step(time)) leg.record(measure());
///     }
///
/// A module may instead queue many steps on the device and count them afterwards. Where legs begin and
/// end depends on the wall clock, so it must never change the result.
class Leg {
 public:
  using Recorder = std::function<void(std::span<const double>)>;
  using Listener = std::function<bool(const std::string&)>;

  /// The leg ends at its last step or its closing time, whichever comes first.
  struct End {
    std::int64_t step = no_step_limit;
    double landing_time = no_time_limit;  ///< A step is shortened to land on this, where steps can vary.
    double closing_time = no_time_limit;  ///< No later than the landing time, rounding aside.
  };

  Leg(Clock& clock, const End& end, const Cadence& series, Recorder recorder, Listener listener = {})
      : clock_(clock),
        first_step_(clock.step),
        end_(end),
        series_(series),
        recorder_(std::move(recorder)),
        listener_(std::move(listener)) {}

  const Clock& clock() const { return clock_; }

  /// Whether another step is wanted. The first always is.
  bool is_open() const {
    return !clock_.stage_ended && clock_.step < end_.step &&
           (clock_.step == first_step_ || clock_.time < end_.closing_time);
  }

  /// For a module that chooses its steps: the next time to land on exactly.
  double landing_time() const { return std::min(end_.landing_time, series_.next_time(clock_)); }

  /// For a module with a fixed step: how many more are wanted. The last may pass the leg's end time.
  std::int64_t steps_of(double dt) const {
    const double by_time = std::max(1.0, std::ceil((end_.closing_time - clock_.time) / dt));
    const std::int64_t by_count = end_.step - clock_.step;
    return by_time < static_cast<double>(by_count) ? static_cast<std::int64_t>(by_time) : by_count;
  }

  /// Moves the clock by one step, to `time`. Returns whether the series wants a row now.
  bool count_step(double time) {
    const Clock before = clock_;
    ++clock_.step;
    clock_.time = time;
    return series_.falls_between(before, clock_);
  }

  /// Adds a row to the series, with one value for each of the module's columns.
  void record(std::span<const double> measurements) const { recorder_(measurements); }

  /// For a step that takes long: shows what it is doing, and returns whether it may go on. If not, a signal
  /// has arrived, and the module leaves the step uncounted. All ranks must call it together.
  bool report(const std::string& activity) const { return !listener_ || listener_(activity); }

  /// Ends a stage that has no set length, such as a minimisation or a solve.
  void end_stage() { clock_.stage_ended = true; }

 private:
  Clock& clock_;
  std::int64_t first_step_;
  End end_;
  Cadence series_;
  Recorder recorder_;
  Listener listener_;
};

}  // namespace karpos
