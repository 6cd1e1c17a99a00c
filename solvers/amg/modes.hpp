#pragma once

// Coarsening for systems with several unknowns at a node, or with near-null vectors other than ones.
#include "solvers/amg/aggregation.hpp"
#include "solvers/options.hpp"

namespace karpos::solvers {

/// A level's near-null vectors.
template <class Wide>
struct Modes {
  int block_size = 1, count = 1;
  Buffer<Wide> values;  ///< Row after row.
  bool is_ones = true;  ///< Then there are no values.
};

template <class Wide>
Modes<Wide> modes_of(const AmgOptions& options, int rows);

/// Aggregates whole nodes, by the sums of the sizes of the entries in their blocks.
template <class Wide>
Aggregates aggregate_nodes(const Matrix<Wide>& matrix, int block_size, double threshold, bool is_hermitian);

/// Cuts the modes by aggregate and factors each piece as Q R. Returns the Qs, in the rows of the matrix and
/// its ghosts, and puts the Rs in the place of the modes. A mode that depends on the others there gets zeros.
template <class Wide>
Buffer<Wide> orthonormalise(const Matrix<Wide>& matrix, const Aggregates& aggregates, Modes<Wide>& modes);

}  // namespace karpos::solvers
