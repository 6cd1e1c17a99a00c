#pragma once

#include <memory>
#include <numeric>

#include "solvers/krylov/operator.hpp"
#include "solvers/sparse/matrix.hpp"

namespace karpos::solvers {

/// Brings a vector to the root, applies an operator to the whole of it there, and hands the result back.
template <class Number>
class OnRoot final : public Operator<Number> {
 public:
  /// Only the root needs a `whole`.
  OnRoot(const Partition& rows, std::unique_ptr<Operator<Number>> whole)
      : whole_(std::move(whole)),
        own_bytes_(rows.ranks.is_root() ? rows.own() * sizeof(Number) : 0),
        inward_(rows, rows.ranks.is_root() ? stretch(rows.own(), rows.total()) : stretch(0, 0)),
        outward_(all_on_root(rows),
                 rows.ranks.is_root() ? stretch(0, 0) : stretch(rows.first(), rows.first() + rows.own())),
        work_(Space({}, rows.ranks.is_root() ? rows.total() : 0, 0).vectors<Number>("on_root::work", 2)) {}

  void apply(const Vectors<Number>& x, const Vectors<Number>& y) override {
    for (int column = 0; column < x.columns; ++column) {
      copy_bytes(work_.column(0), x.column(column), own_bytes_);
      inward_.fill(x.column(column), work_.column(0) + own_bytes_ / sizeof(Number));
      if (whole_) whole_->apply(work_.group(0, 1), work_.group(1, 1));
      copy_bytes(y.column(column), work_.column(1), own_bytes_);
      outward_.fill(work_.column(1), y.column(column));
    }
  }

 private:
  static std::vector<int> stretch(int first, int end) {
    std::vector<int> indices(end - first);
    std::iota(indices.begin(), indices.end(), first);
    return indices;
  }

  std::unique_ptr<Operator<Number>> whole_;
  std::size_t own_bytes_;
  Ghosts inward_, outward_;
  OwnedVectors<Number> work_;
};

/// The operator that `make(rows)` builds from the whole matrix, on the root. If it throws there, all ranks
/// do.
template <class Number, class Make>
std::unique_ptr<Operator<Number>> from_whole(const Matrix<WideOf<Number>>& matrix, const Make& make) {
  const auto whole = whole_on_root(matrix);
  std::unique_ptr<Operator<Number>> made;
  matrix.ranks().on_root([&] { made = make(whole); });
  if (matrix.ranks().size() == 1) return made;
  return std::make_unique<OnRoot<Number>>(matrix.row_partition, std::move(made));
}

}  // namespace karpos::solvers
