#pragma once

#include "solvers/sparse/matrix.hpp"
#include "solvers/sparse/slices.hpp"

namespace karpos::solvers {

/// A stretch of a row that is far longer than its neighbours. A pass before the product adds up each piece
/// into x's spare room, and in the slices the row just adds up those sums.
struct Piece {
  int row, first_entry, length;
};

/// Where a local column lies in a vector: the ghosts come after the padding.
struct VectorIndex {
  int own, first_ghost;
  KARPOS_INLINE int operator()(int column) const {
    return column < own ? column : column - own + first_ghost;
  }
};

struct Slicing {
  Buffer<Slice> slices;
  Buffer<Line> lines;
  Buffer<Piece> pieces;
  VectorIndex index;
  int first_piece;  ///< Where the sums of the pieces lie in a vector.
};

/// Stores the matrix, with each row times its `row_scale` if that is given, in the precision of `Number`.
template <class Number>
Slicing slice(const Matrix<WideOf<Number>>& matrix, const WideOf<Number>* row_scale);

}  // namespace karpos::solvers
