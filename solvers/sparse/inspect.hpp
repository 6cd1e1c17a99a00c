#pragma once

#include "solvers/sparse/matrix.hpp"
#include "solvers/survey.hpp"

namespace karpos::solvers {

/// From the size of a row's diagonal entry, and the sum of the others'.
KARPOS_INLINE bool is_pinned(double diagonal, double others) { return diagonal > 1e3 * others; }

template <class Wide>
Survey survey_of(const Matrix<Wide>& matrix);

/// Checks a caller's rows, whose columns are global, and returns whether each row's columns rise.
bool check_pattern(const Buffer<int>& offsets, const Buffer<int>& columns, const Partition& partition);

// The norms below are divided by `scale`, so that their squares stay in range.

/// The residual that rounding x to double precision may leave: the roundoff times the norm of |A| |x|.
template <class Wide>
double rounding_level(const Matrix<Wide>& matrix, const Wide* x, double scale);

/// The norms of the parts of b along the constant vector, and in the matrix's empty rows.
template <class Wide>
std::array<double, 2> unreachable_parts(const Matrix<Wide>& matrix, const Wide* b, double scale);

}  // namespace karpos::solvers
