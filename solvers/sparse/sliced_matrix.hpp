#pragma once

#include "solvers/krylov/operator.hpp"
#include "solvers/sparse/slicing.hpp"

namespace karpos::solvers {

/// Vectors times a factor. With a factor of zero they are not read.
template <class Number>
struct Multiple {
  Vectors<Number> vectors;
  double factor = 0;

  Multiple times(double more) const { return {vectors, factor * more}; }
};

/// A sparse matrix that is ready for products in the precision of `Number`.
template <class Number>
class SlicedMatrix final : public Operator<Number> {
 public:
  using Wide = WideOf<Number>;

  /// Each row is multiplied by its `row_scale`, if that is given.
  explicit SlicedMatrix(const Matrix<Wide>& matrix, const Buffer<Wide>& row_scale = {});

  /// The room that x needs past its padding.
  int spare() const { return ghosts_.count() + storage_.pieces.extent_int(0); }

  double bytes() const {
    return storage_.slices.size() * sizeof(Slice) + storage_.lines.size() * sizeof(Line);
  }

  /// y = A x plus the terms, which may include y.
  void combine(const Vectors<Number>& y, const Multiple<Number>& x,
               const std::array<Multiple<Number>, 3>& terms);

  void apply(const Vectors<Number>& x, const Vectors<Number>& y) override { combine(y, {x, 1}, {}); }
  void apply_and_dot(const Vectors<Number>& x, const Vectors<Number>& y, const Vectors<Number>& with,
                     Space& space) override;

 private:
  void fill_spare_room(const Vectors<Number>& x) const;

  /// Of reading the matrix and x, and multiplying them.
  Cost cost(int columns) const;

  Space rows_;
  int entries_;
  Ghosts ghosts_;
  Slicing storage_;
  LocalRows<Wide> source_;  ///< Kept only if some rows are in pieces.
  Buffer<Wide> row_scale_;
};

}  // namespace karpos::solvers
