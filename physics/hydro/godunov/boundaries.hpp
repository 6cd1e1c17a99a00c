#pragma once

#include "hydro/ghosts.hpp"
#include "hydro/godunov/riemann.hpp"
#include "hydro/problem.hpp"

namespace karpos::hydro::godunov {

/// The rule of a side for a conserved variable or a tracer. Periodic ghosts come from the halo.
template <int D>
GhostRule::Side state_rule(const Boundary& side, int axis, int component, const IdealGas& gas) {
  if (side.kind == Boundary::Kind::outflow) return {GhostRule::Side::Kind::nearest};
  if (side.kind == Boundary::Kind::wall)
    return {GhostRule::Side::Kind::mirror, component == axis + 1 ? -1.0 : 1.0};
  if (side.kind == Boundary::Kind::periodic) return {};
  Variables<D, double> inflow{{side.density}};
  std::copy_n(side.velocity.begin(), D, &inflow[1]);
  inflow[D + 1] = side.pressure;
  return {GhostRule::Side::Kind::nearest, 0,
          component < D + 2 ? to_conserved(inflow, gas)[component]
                            : side.density * side.tracers[component - D - 2]};
}

}  // namespace karpos::hydro::godunov
