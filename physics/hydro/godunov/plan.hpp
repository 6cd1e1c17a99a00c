#pragma once

#include "hydro/godunov/passes.hpp"
#include "hydro/pipeline.hpp"
#include "hydro/problem.hpp"

namespace karpos::hydro::godunov {

/// The passes of one step for one tile. Tracers follow the last variable in memory, `pitch` values apart.
template <int D>
Plan<D> plan_step(const Region& tile, const RingStep<D>& step, const Problem& problem, const Block& block,
                  int pitch);

}  // namespace karpos::hydro::godunov
