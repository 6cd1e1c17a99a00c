#include "hydro/godunov/plan.hpp"

#include "hydro/godunov/boundaries.hpp"
#include "hydro/godunov/tracer.hpp"

namespace karpos::hydro::godunov {

template <int D>
Plan<D> plan_step(const Region& tile, const Step<D>& step, const Problem& problem, const Block& block,
                  int pitch) {
  const Region all = tile.grown<D>(2, 2);
  Plan<D> plan(tile, all, block);
  if constexpr (keeps_intermediates) plan.add("hydro::convert", all, all, Convert<D>{step});

  // The half step of a wall's ghost is the mirror image of its neighbour's, gravity's pull included.
  Ghosts<D>& ghosts = plan.add("hydro::predict", tile.grown<D>(1, 1), all, Predict<D>{step});
  for (int axis = 0; axis < D; ++axis) {
    const auto& [lower, upper] = problem.boundaries[axis];
    for (int component = 0; component < D + 2; ++component) {
      ghosts.add(step.halfway.slabs[component], axis,
                 {problem.cells[axis], wall_rule(lower, axis, component), wall_rule(upper, axis, component)});
    }
  }

  if constexpr (keeps_intermediates) {
    plan.add("hydro::fluxes", tile.grown(0, 0, 1), all, FindFluxes<D, 0>{step});
    plan.add("hydro::fluxes", tile.grown(1, 0, 1), all, FindFluxes<D, 1>{step});
    if constexpr (D == 3) plan.add("hydro::fluxes", tile.grown(2, 0, 1), all, FindFluxes<D, 2>{step});
  }
  plan.add("hydro::update", tile, all, Update<D>{step});
  CarryTracer<D> tracer{step, step.before.slabs[D + 1], step.after.slabs[D + 1]};
  for (std::size_t count = 0; count < problem.tracers.size(); ++count) {
    tracer.tracer_before.origin += pitch;
    tracer.tracer_after.origin += pitch;
    plan.add("hydro::tracer", tile, all, tracer);
  }
  return plan;
}

template Plan<2> plan_step(const Region&, const Step<2>&, const Problem&, const Block&, int);
template Plan<3> plan_step(const Region&, const Step<3>&, const Problem&, const Block&, int);

}  // namespace karpos::hydro::godunov
