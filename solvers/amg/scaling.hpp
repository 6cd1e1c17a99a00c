#pragma once

#include "solvers/sparse/matrix.hpp"

namespace karpos::solvers {

/// The diagonal D of one level's matrix.
template <class Wide>
struct Scaling {
  Buffer<Wide> diagonal, inverse;  ///< Padded. Both are zero in a row that takes no part in the cycle.
  double bound;                    ///< Gershgorin's, on the eigenvalues of D^-1 A.
};

/// A diagonal entry that is zero counts as 1. If `floors` are given, one below its floor is what rounding
/// has left of a null vector, and its row takes no part.
template <class Wide>
Scaling<Wide> scaling_of(const Matrix<Wide>& matrix, const Buffer<double>& floors = {});

/// Turns R into R D, and returns the floors for the diagonal of R A R^H.
template <class Wide>
Buffer<double> scale_columns(const Matrix<Wide>& r, const Scaling<Wide>& fine);

}  // namespace karpos::solvers
