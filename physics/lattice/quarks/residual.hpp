#pragma once

#include "lattice/gauge/colour.hpp"
#include "lattice/quarks/stencil.hpp"

namespace karpos::lattice {

/// What is left to do for M x = b.
struct Shortfall {
  double relative;  ///< The largest among the sources of |b - M x| / |b|.
  double gain;      ///< The factor by which `residual` must shrink; 1 or more if x will do.
  Buffer<Wide> residual;
};

/// Each source must meet `rtol`. A heavy quark falls off by more than that along the lattice, so on each time
/// slice the residual must also be small beside the solution there. Once only slices are wanting, the others
/// are left out of `residual`, as their rounding would swamp it.
Shortfall shortfall_of(Stencil<double>& stencil, const Buffer<Wide>& b, const Buffer<Wide>& x, double rtol);

}  // namespace karpos::lattice
