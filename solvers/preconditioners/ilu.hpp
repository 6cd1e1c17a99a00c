#pragma once

#include <memory>

#include "solvers/krylov/operator.hpp"
#include "solvers/preconditioners/ilu_plan.hpp"
#include "solvers/result.hpp"
#include "solvers/sparse/matrix.hpp"

namespace karpos::solvers {

/// A failure throws a numerical error on every rank, which names the row.
template <class Number>
std::unique_ptr<Operator<Number>> make_ilu(const Matrix<WideOf<Number>>& matrix, const IluPlan& plan,
                                           Remarks& remarks);

}  // namespace karpos::solvers
