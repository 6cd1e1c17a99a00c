#pragma once

#include <memory>

#include "solvers/krylov/operator.hpp"
#include "solvers/sparse/matrix.hpp"

namespace karpos::solvers {

/// The inverse of D^-1 A for a small matrix, held dense and in double; a generalised one if A is singular.
template <class Wide>
std::unique_ptr<Operator<NarrowOf<Wide>>> dense_inverse(const Matrix<Wide>& matrix,
                                                        const Buffer<Wide>& inverse_diagonal);

}  // namespace karpos::solvers
