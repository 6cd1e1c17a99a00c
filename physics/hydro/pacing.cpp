#include "hydro/pacing.hpp"

#include <cmath>

#include "hydro/gas.hpp"

namespace karpos::hydro {

std::string cause_name(Cause cause) {
  constexpr std::array names{"nothing",    "sound",          "flow along x", "flow along y", "flow along z",
                             "divergence", "the rise limit", "the maximum",  "gravity",      "an inflow"};
  return names.at(static_cast<std::size_t>(cause));
}

Pacing::Pacing(const Controls& controls, const Problem& problem)
    : controls_(controls), lands_(!problem.is_cloverleaf) {
  // Cold gas at rest has no signal speed, yet must not fall through a cell in one step.
  double pull = 0;
  for (int axis = 0; axis < 3; ++axis) pull += std::abs(problem.gravity[axis]) / problem.spacing[axis];
  gravity_limit_ = controls.cfl / std::sqrt(pull);

  // Gas that flows in may be far faster than any that is in the cells yet.
  for (const auto& sides : problem.boundaries) {
    for (const Boundary& side : sides) {
      if (side.kind != Boundary::Kind::inflow) continue;
      const double sound =
          std::sqrt(IdealGas{problem.gamma}.sound_speed_squared(side.pressure / side.density));
      double rate = 0;
      for (int axis = 0; axis < problem.dimensions; ++axis)
        rate += (std::abs(side.velocity[axis]) + sound) / problem.spacing[axis];
      inflow_limit_ = std::min(inflow_limit_, controls.cfl / rate);
    }
  }
}

StepTaken Pacing::next(const Limit& limit, const StepTaken& previous, double time,
                       double landing_time) const {
  StepTaken step{.dt = 1 / limit.rate, .cause = limit.cause(), .cell = limit.cell()};
  const auto hold_to = [&](double longest, Cause cause) {
    if (longest < step.dt) step = {.dt = longest, .cause = cause};
  };
  hold_to(controls_.rise * (previous.dt > 0 ? previous.dt : controls_.initial), Cause::rise);
  hold_to(controls_.maximum, Cause::maximum);
  hold_to(gravity_limit_, Cause::gravity);
  hold_to(inflow_limit_, Cause::inflow);
  step.time = time + step.dt;
  if (lands_ && step.time >= Clock::earliest(landing_time)) step.time = landing_time;
  if (std::isinf(step.dt)) step.dt = step.time - time;
  return step;
}

double Pacing::minimum(double run_length) const { return controls_.minimum.value_or(1e-12 * run_length); }

double Pacing::closing_time(double start, double end) const {
  if (lands_ || std::isinf(end)) return Clock::earliest(end);
  // CloverLeaf stops once t + 1e-16 > end, and takes a step in any case. Bisection finds the first such t.
  double open = start, closed = std::nextafter(end, Controls::unlimited);
  for (double middle = open + (closed - open) / 2; middle > open && middle < closed;
       middle = open + (closed - open) / 2) {
    (middle + 1e-16 > end ? closed : open) = middle;
  }
  return closed;
}

}  // namespace karpos::hydro
