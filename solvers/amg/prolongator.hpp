#pragma once

#include "solvers/amg/aggregation.hpp"

namespace karpos::solvers {

/// The tentative prolongator T: a row has `modes` entries, in the columns of its aggregate.
template <class Wide>
struct Tentative {
  Aggregates aggregates;
  int modes = 1;
  const Wide* values = nullptr;  ///< Row after row, the ghosts included; null for ones.
};

/// P = (I - weight D^-1 A) T. If `strengths` are given, A's weak entries are first added to its diagonal.
template <class Wide>
Matrix<Wide> prolongator(const Matrix<Wide>& matrix, const Scaling<Wide>& scaling, const Strengths& strengths,
                         const Tentative<Wide>& tentative, double weight);

}  // namespace karpos::solvers
