#include "hydro/godunov/plan.hpp"

#include "hydro/godunov/boundaries.hpp"
#include "hydro/godunov/shared_faces.hpp"
#include "hydro/godunov/tracer.hpp"

namespace karpos::hydro::godunov {

template <int D>
Plan<D> plan_step(const Region& tile, const Step<D>& step, const Problem& problem, const Block& block,
                  int pitch) {
  const auto grown = [&](int rim) {
    return problem.dimensions == 1 ? tile.grown(0, rim, rim) : tile.grown<D>(rim, rim);
  };
  const Region all = grown(2);
  constexpr double variables = D + 2, flux_flops = D == 2 ? 215 : 240;
  Plan<D> plan(tile, all, block);
  if constexpr (keeps_intermediates)
    plan.add({"hydro::convert", 2 * variables, 0}, all, all, Convert<D>{step});

  // The half step of a wall's ghost is the mirror image of its neighbour's, gravity's pull included.
  Ghosts<D>& ghosts =
      plan.add({"hydro::predict", 2 * variables, D == 2 ? 195 : 385}, grown(1), all, Predict<D>{step});
  for (int axis = 0; axis < D; ++axis) {
    const auto& [lower, upper] = problem.boundaries[axis];
    for (int component = 0; component < D + 2; ++component) {
      ghosts.add(step.halfway.slabs[component], axis,
                 {problem.cells[axis], wall_rule(lower, axis, component), wall_rule(upper, axis, component)});
    }
  }

  if constexpr (keeps_intermediates) {
    const Labelled fluxes{"hydro::fluxes", 3 * variables, 0};
    plan.add(fluxes, tile.grown(0, 0, 1), all, FindFluxes<D, 0>{step});
    if (problem.dimensions > 1) plan.add(fluxes, tile.grown(1, 0, 1), all, FindFluxes<D, 1>{step});
    if constexpr (D == 3) plan.add(fluxes, tile.grown(2, 0, 1), all, FindFluxes<D, 2>{step});
  }
  // The operations are a GPU's own counts. Each flux counts once, and here, wherever it is found.
  plan.add({"hydro::update", 3 * variables, problem.dimensions * flux_flops}, tile, all,
           std::conditional_t<on_gpu, UpdateSharingFaces<D>, Update<D>>{Update<D>{step}});
  CarryTracer<D> tracer{step, step.before.slabs[D + 1], step.after.slabs[D + 1]};
  for (std::size_t count = 0; count < problem.tracers.size(); ++count) {
    tracer.tracer_before.origin += pitch;
    tracer.tracer_after.origin += pitch;
    plan.add({"hydro::tracer", 2, 0}, tile, all, tracer);
  }
  return plan;
}

template Plan<2> plan_step(const Region&, const Step<2>&, const Problem&, const Block&, int);
template Plan<3> plan_step(const Region&, const Step<3>&, const Problem&, const Block&, int);

}  // namespace karpos::hydro::godunov
