#include "solvers/sparse/sliced_matrix.hpp"

namespace karpos::solvers {
namespace {

template <class Number>
struct Combine {
  struct Term {
    Vectors<Number> vectors;
    RealOf<Number> factor;
  };
  Slices<Number> matrix;
  Vectors<Number> y;
  Term x, terms[3];

  KARPOS_INLINE void operator()(Cursor<Number> at, LaneSum<Number>* /*sums*/) const {
    auto sum = at.all(0);
    KARPOS_UNROLL
    for (const Term& term : terms) {
      if (term.vectors) sum = sum + at[term.vectors] * term.factor;
    }
    at.store(y, sum + matrix.product(x.vectors.column(at.column), at.row, at.next_row) * x.factor);
  }
};

template <class Number>
struct ProductAndDot {
  Slices<Number> matrix;
  Vectors<Number> x, y, with;

  KARPOS_INLINE void operator()(Cursor<Number> at, LaneSum<Number>* sums) const {
    const auto other = at[with], product = matrix.product(x.column(at.column), at.row, at.next_row);
    sums[0].add_product(other, product);
    sums[1].add_product(product, product);
    at.store(y, product);
  }
};

/// A warp adds up a piece.
template <class Number>
struct SumPiece {
  using Wide = WideOf<Number>;
  const Piece* pieces;
  Rows<Wide> rows;
  const Wide* row_scale;
  VectorIndex index;
  Number* x;
  int first_piece;

  KARPOS_INLINE void operator()(std::int64_t item) const {
    const auto number = static_cast<int>(item / warp_size), lane = static_cast<int>(item % warp_size);
    const Piece piece = pieces[number];
    Wide sum = 0;
    for (int entry = piece.first_entry + lane; entry < piece.first_entry + piece.length; entry += warp_size) {
      sum += rows.values[entry] * static_cast<Wide>(x[index(rows.columns[entry])]);
    }
    sum = warp_sum(sum);
    if (lane == 0)
      x[first_piece + number] = static_cast<Number>(row_scale == nullptr ? sum : row_scale[piece.row] * sum);
  }
};

}  // namespace

template <class Number>
SlicedMatrix<Number>::SlicedMatrix(const Matrix<Wide>& matrix, const Buffer<Wide>& row_scale)
    : rows_(matrix.ranks(), matrix.count(), 0),
      entries_(matrix.entries()),
      ghosts_(matrix.ghosts),
      storage_(slice<Number>(matrix, row_scale.size() == 0 ? nullptr : row_scale.data())) {
  if (storage_.pieces.size() == 0) return;
  source_ = matrix;
  row_scale_ = row_scale;
}

template <class Number>
void SlicedMatrix<Number>::fill_spare_room(const Vectors<Number>& x) const {
  for (int column = 0; column < x.columns; ++column) {
    ghosts_.fill(x.column(column), x.column(column) + storage_.index.first_ghost);
    if (storage_.pieces.size() == 0) continue;
    Kokkos::parallel_for("sparse::long_rows", light_launch(Range(0, storage_.pieces.size() * warp_size)),
                         SumPiece<Number>{storage_.pieces.data(), source_.rows(), row_scale_.data(),
                                          storage_.index, x.column(column), storage_.first_piece});
  }
}

template <class Number>
Cost SlicedMatrix<Number>::cost(int columns) const {
  constexpr double parts = is_complex<Number> ? 2 : 1;
  return Cost::of<RealOf<Number>>(parts * storage_.index.own, 2 * parts * parts * entries_) * columns +
         Cost{.bytes = bytes()};
}

template <class Number>
void SlicedMatrix<Number>::combine(const Vectors<Number>& y, const Multiple<Number>& x,
                                   const std::array<Multiple<Number>, 3>& terms) {
  fill_spare_room(x.vectors);
  Combine<Number> kernel{{storage_.slices.data(), storage_.lines.data()},
                         y,
                         {x.vectors, static_cast<RealOf<Number>>(x.factor)},
                         {}};
  for (const auto& [vectors, factor] : terms) {
    if (factor == 0) continue;
    const auto* data = vectors.data;
    auto& term = *std::ranges::find_if(
        kernel.terms, [&](const auto& each) { return !each.vectors || each.vectors.data == data; });
    term = {vectors, static_cast<RealOf<Number>>(term.factor + factor)};
  }
  const auto is_read = [&](const auto& term) { return term.vectors && term.vectors.data != x.vectors.data; };
  rows_.sweep<Number>("sparse::product", y.columns, kernel, 1 + std::ranges::count_if(kernel.terms, is_read));
  note_cost("sparse::product", cost(y.columns));
}

template <class Number>
void SlicedMatrix<Number>::apply_and_dot(const Vectors<Number>& x, const Vectors<Number>& y,
                                         const Vectors<Number>& with, Space& space) {
  fill_spare_room(x);
  space.sweep<Number, 2>("sparse::product_and_dot", y.columns,
                         ProductAndDot<Number>{{storage_.slices.data(), storage_.lines.data()}, x, y, with},
                         with.data == x.data ? 1 : 2);
  note_cost("sparse::product_and_dot", cost(y.columns));
}

#define KARPOS_INSTANTIATE(Number) template class SlicedMatrix<Number>;
KARPOS_FOR_ALL_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
