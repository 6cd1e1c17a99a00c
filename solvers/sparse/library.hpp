#pragma once

// What Kokkos Kernels does for the solvers. Its headers are slow to compile, so one file sees them.
#include "solvers/sparse/matrix.hpp"

namespace karpos::solvers {

/// Sorts each row, and adds up repeated entries.
template <class Wide>
LocalRows<Wide> sorted_and_merged(const LocalRows<Wide>& rows, int columns);

}  // namespace karpos::solvers
