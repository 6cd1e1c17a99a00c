#include "solvers/preconditioners/diagonal.hpp"

namespace karpos::solvers {
namespace {

template <class Number>
struct InvertRow {
  using Wide = WideOf<Number>;
  Rows<Wide> rows;
  Preconditioner kind;
  Number* inverse;

  KARPOS_INLINE void operator()(int row) const {
    const Row<Wide> own = rows[row];
    Wide divisor = 0;
    double largest = 0, sum = 0;
    for (int entry = 0; entry < own.length; ++entry) {
      if (own.columns[entry] == row) divisor = own.values[entry];
      largest = max(largest, magnitude(own.values[entry]));
    }
    // Dividing by the largest first keeps the squares in range.
    for (int entry = 0; entry < own.length && largest > 0 && kind != Preconditioner::jacobi; ++entry) {
      const double share = magnitude(own.values[entry]) / largest;
      sum += kind == Preconditioner::row_scaling_1 ? share : share * share;
    }
    if (kind == Preconditioner::row_scaling_1) divisor = largest * sum;
    if (kind == Preconditioner::row_scaling_2) divisor = largest * sqrt(sum);
    if (kind == Preconditioner::row_scaling_max) divisor = largest;
    inverse[row] = static_cast<Number>(divisor == Wide(0) ? Wide(1) : 1.0 / divisor);
  }
};

template <class Number>
struct Scale {
  Vectors<Number> x, y;
  const Number* diagonal;
  KARPOS_INLINE void operator()(Cursor<Number> at, LaneSum<Number>* /*sums*/) const {
    at.store(y, at[diagonal] * at[x]);
  }
};

template <class Number>
class DiagonalOperator final : public Operator<Number> {
 public:
  DiagonalOperator(const Matrix<WideOf<Number>>& matrix, Preconditioner kind)
      : space_(matrix.ranks(), matrix.count(), 0), entries_(space_.vectors<Number>("diagonal::entries", 1)) {
    for_each_index("diagonal::invert", matrix.count(), InvertRow<Number>{matrix.rows(), kind, entries_.data});
  }

  void apply(const Vectors<Number>& x, const Vectors<Number>& y) override {
    space_.sweep<Number>("diagonal::apply", x.columns, Scale<Number>{x, y, entries_.data});
  }

  const Number* diagonal() const override { return entries_.data; }

 private:
  Space space_;
  OwnedVectors<Number> entries_;
};

template <class Number>
struct Total {
  Vectors<Number> x;
  KARPOS_INLINE void operator()(Cursor<Number> at, LaneSum<Number>* sums) const {
    sums[0].add_product(at.all(1), at[x]);
  }
};

template <class Wide>
struct KeepMean {
  Wide* means;
  double rows;
  KARPOS_INLINE void operator()(int column, const Wide* total) const { means[column] = *total / rows; }
};

template <class Number>
struct SubtractMean {
  Vectors<Number> x, y;
  const WideOf<Number>* means;

  KARPOS_INLINE void operator()(int row) const {
    for (int column = 0; column < x.columns; ++column) {
      y.column(column)[row] = x.column(column)[row] - static_cast<Number>(means[column]);
    }
  }
};

template <class Number>
class WithoutMean final : public Operator<Number> {
 public:
  using Wide = WideOf<Number>;

  WithoutMean(const Partition& rows, std::unique_ptr<Operator<Number>> inner)
      : space_(rows.ranks, rows.own(), 0), total_rows_(rows.total()), inner_(std::move(inner)) {}

  void apply(const Vectors<Number>& x, const Vectors<Number>& y) override {
    if (work_.columns != x.columns) {
      work_ = space_.vectors<Number>("mean::work", x.columns);
      means_ = allocate<Wide>("mean::means", x.columns);
    }
    project(x, inner_ ? work_ : y);
    if (!inner_) return;
    inner_->apply(work_, y);
    project(y, y);
  }

  bool varies() const override { return inner_ && inner_->varies(); }

 private:
  void project(const Vectors<Number>& x, const Vectors<Number>& y) {
    space_.sweep<Number, 1>("mean::total", x.columns, Total<Number>{x});
    space_.conclude<Wide, 1>("mean::keep", KeepMean<Wide>{means_.data(), total_rows_});
    for_each_index("mean::subtract", space_.rows(), SubtractMean<Number>{x, y, means_.data()});
  }

  Space space_;
  double total_rows_;
  std::unique_ptr<Operator<Number>> inner_;
  OwnedVectors<Number> work_;
  Buffer<Wide> means_;
};

}  // namespace

template <class Number>
std::unique_ptr<Operator<Number>> make_diagonal(const Matrix<WideOf<Number>>& matrix, Preconditioner kind) {
  return std::make_unique<DiagonalOperator<Number>>(matrix, kind);
}

template <class Number>
std::unique_ptr<Operator<Number>> without_mean(const Partition& rows,
                                               std::unique_ptr<Operator<Number>> inner) {
  return std::make_unique<WithoutMean<Number>>(rows, std::move(inner));
}

#define KARPOS_INSTANTIATE(Number)                                                                \
  template std::unique_ptr<Operator<Number>> make_diagonal<Number>(const Matrix<WideOf<Number>>&, \
                                                                   Preconditioner);               \
  template std::unique_ptr<Operator<Number>> without_mean(const Partition&,                       \
                                                          std::unique_ptr<Operator<Number>>);
KARPOS_FOR_ALL_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
