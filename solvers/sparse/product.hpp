#pragma once

#include "solvers/sparse/matrix.hpp"

namespace karpos::solvers {

/// R A P. The entries of a row come in no particular order.
template <class Wide>
Matrix<Wide> triple_product(const Matrix<Wide>& r, const Matrix<Wide>& a, const Matrix<Wide>& p);

}  // namespace karpos::solvers
