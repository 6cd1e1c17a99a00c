#pragma once

// What Kokkos Kernels does for the solvers. Its headers are slow to compile, so one file sees them.
#include "solvers/sparse/matrix.hpp"

namespace karpos::solvers {

/// Sorts each row, and adds up repeated entries.
template <class Wide>
LocalRows<Wide> sorted_and_merged(const LocalRows<Wide>& rows, int columns);

/// A B, where B has that many columns.
template <class Wide>
LocalRows<Wide> library_product(const LocalRows<Wide>& a, const LocalRows<Wide>& b, int columns);

}  // namespace karpos::solvers
