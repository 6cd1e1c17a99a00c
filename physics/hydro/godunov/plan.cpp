#include "hydro/godunov/plan.hpp"

#include "hydro/godunov/march.hpp"
#include "hydro/godunov/tracer.hpp"

namespace karpos::hydro::godunov {

template <int D>
Plan<D> plan_step(const Region& tile, const RingStep<D>& step, const Problem& problem, const Block& block,
                  int pitch) {
  const auto grown = [&](int rim) {
    return problem.dimensions == 1 ? tile.grown(0, rim, rim) : tile.grown<D>(rim, rim);
  };
  const Region all = grown(2);
  Plan<D> plan(tile, all, block);
  // The operations are a GPU's own counts, with each value found once.
  const Labelled whole{"hydro::step", 2 * (D + 2), D == 2 ? 195.0 + 215 * problem.dimensions : 1105};
  if constexpr (on_gpu) {
    plan.add(whole, tile, all, March<D>{step, problem.dimensions == 1, !problem.tracers.empty()});
  } else {
    plan.add({}, all, all, Convert<D>{step});
    plan.add({}, grown(1), all, Predict<D>{step});
    plan.add({}, tile.grown(0, 0, 1), all, FindFluxes<D, 0>{step});
    if (problem.dimensions > 1) plan.add({}, tile.grown(1, 0, 1), all, FindFluxes<D, 1>{step});
    if constexpr (D == 3) plan.add({}, tile.grown(2, 0, 1), all, FindFluxes<D, 2>{step});
    plan.add(whole, tile, all, Update<D>{step});
  }
  CarryTracer<D> tracer{step, step.before.slabs[D + 1], step.after.slabs[D + 1]};
  for (std::size_t count = 0; count < problem.tracers.size(); ++count) {
    tracer.tracer_before.origin += pitch;
    tracer.tracer_after.origin += pitch;
    plan.add({"hydro::tracer", 2, 0}, tile, all, tracer);
  }
  return plan;
}

template Plan<2> plan_step(const Region&, const RingStep<2>&, const Problem&, const Block&, int);
template Plan<3> plan_step(const Region&, const RingStep<3>&, const Problem&, const Block&, int);

}  // namespace karpos::hydro::godunov
