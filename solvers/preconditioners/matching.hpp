#pragma once

#include "solvers/csr.hpp"

namespace karpos::solvers {

/// The order of the rows that gives the diagonal the largest product. `sizes` holds the entries' magnitudes.
/// If every order leaves a zero there, as few as can be are left.
std::vector<int> heaviest_diagonal_order(const Csr<double>& sizes);

}  // namespace karpos::solvers
