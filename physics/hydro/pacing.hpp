#pragma once

#include <string>

#include "hydro/controls.hpp"
#include "hydro/scheme.hpp"

namespace karpos::hydro {

std::string cause_name(Cause cause);

/// Turns the cells' limit into the next step, for either scheme.
class Pacing {
 public:
  Pacing(const Controls& controls, const Problem& problem);

  /// `previous` is the last step, or has no length before the first. The Godunov scheme shortens a step
  /// to land on `landing_time`; CloverLeaf's never does.
  StepTaken next(const Limit& limit, const StepTaken& previous, double time, double landing_time) const;

  /// The length of a step from `time`.
  double length(const StepTaken& step, double time) const { return lands_ ? step.time - time : step.dt; }

  /// The shortest step allowed in a run of this length.
  double minimum(double run_length) const;

  /// The time at which a stage that was asked to end at `end` is over.
  double closing_time(double start, double end) const;

 private:
  Controls controls_;
  bool lands_;
  double gravity_limit_, inflow_limit_ = Controls::unlimited;
};

}  // namespace karpos::hydro
