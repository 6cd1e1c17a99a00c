#pragma once

#include "hydro/cloverleaf/walls.hpp"
#include "hydro/pipeline.hpp"

namespace karpos::hydro::cloverleaf {

/// How far a step reaches into the state, in cells.
inline constexpr int step_reach = 7;

/// Where one step keeps each of its values.
template <int D>
struct Workspace {
  Flow<D> start, end;
  Flow<D> stages[D + 1];  ///< After the Lagrangian phase, and after each sweep. The last velocity is `end`'s.
  Slab viscosity, stress, swept[D], mass_flux[D];
};

/// What every pass needs to know of the problem.
struct StepConstants {
  Block nodes;
  IdealGas gas;
  double inverse_spacing[3];
};

/// The passes of one step for one tile. Odd steps sweep the input's axes in `ascending` order.
template <int D>
Plan<D> plan_step(const Region& tile, const Workspace<D>& space, const StepConstants& constants,
                  bool ascending);

}  // namespace karpos::hydro::cloverleaf
