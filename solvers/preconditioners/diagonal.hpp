#pragma once

#include <memory>

#include "solvers/krylov/operator.hpp"
#include "solvers/options.hpp"
#include "solvers/sparse/matrix.hpp"

namespace karpos::solvers {

/// Jacobi, or a kind of row scaling. Where there is nothing to divide by, it uses 1.
template <class Number>
std::unique_ptr<Operator<Number>> make_diagonal(const Matrix<WideOf<Number>>& matrix, Preconditioner kind);

/// Q M Q, where Q takes away a vector's mean: for a Hermitian matrix that annihilates constants. M may be
/// null.
template <class Number>
std::unique_ptr<Operator<Number>> without_mean(const Partition& rows,
                                               std::unique_ptr<Operator<Number>> inner);

}  // namespace karpos::solvers
