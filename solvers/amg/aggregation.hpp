#pragma once

#include "solvers/amg/scaling.hpp"

namespace karpos::solvers {

/// For each entry, from 1 to 255 if it is a strong connection, and the higher the stronger; else 0.
using Strengths = Buffer<std::uint8_t>;

/// j is strong for i if |a_ij| > threshold sqrt|a_ii a_jj|. The threshold is lowered until most rows have
/// one.
template <class Wide>
Strengths strengths_of(const Matrix<Wide>& matrix, const Scaling<Wide>& scaling, double threshold,
                       bool is_hermitian);

struct Aggregates {
  Partition partition;
  Buffer<int> of_row;  ///< Global numbers; -1 for a row with no strong connection.
};

/// Gathers rows around roots that are three strong connections or more apart. An aggregate may span ranks.
template <class Wide>
Aggregates aggregate(const Matrix<Wide>& matrix, const Strengths& strengths);

}  // namespace karpos::solvers
