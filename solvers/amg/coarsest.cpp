#include "solvers/amg/coarsest.hpp"

#include "solvers/preconditioners/on_root.hpp"

namespace karpos::solvers {
namespace {

/// Gauss-Jordan with complete pivoting. Where the pivots run out, the unknowns that are left stay as they
/// are.
template <class Wide>
std::vector<Wide> invert(const Csr<Wide>& matrix) {
  const int size = matrix.rows();
  std::vector<Wide> table(size * size);
  for (int row = 0; row < size; ++row) {
    for (int entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      table[row * size + matrix.columns[entry]] = matrix.values[entry];
    }
  }
  std::vector<int> rows(size);
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<int> columns = rows;
  int rank = 0;
  for (; rank < size; ++rank) {
    // A diagonal entry is preferred, so that the inverse of a singular Hermitian matrix keeps that symmetry.
    constexpr double smallest_pivot = 1e-11, preference = 1e4;
    double largest = 0;
    int best_row = rank, best_column = rank;
    for (int row = rank; row < size; ++row) {
      for (int column = rank; column < size; ++column) {
        const double merit = squared_magnitude(table[rows[row] * size + columns[column]]) *
                             (rows[row] == columns[column] ? preference : 1);
        if (merit > largest) std::tie(largest, best_row, best_column) = std::tuple(merit, row, column);
      }
    }
    if (!(largest > preference * smallest_pivot * smallest_pivot)) break;
    std::swap(rows[rank], rows[best_row]);
    std::swap(columns[rank], columns[best_column]);
    Wide* const pivot_row = &table[rows[rank] * size];
    const Wide inverse = 1.0 / std::exchange(pivot_row[columns[rank]], -1);
    for (int column = 0; column < size; ++column) pivot_row[column] *= -inverse;
    for (Wide* row = table.data(); row < table.data() + table.size(); row += size) {
      if (row == pivot_row) continue;
      const Wide factor = std::exchange(row[columns[rank]], 0);
      for (int column = 0; column < size; ++column) row[column] += factor * pivot_row[column];
    }
  }
  std::vector<Wide> inverse(table.size());
  for (int one = 0; one < size; ++one) {
    if (one >= rank) inverse[columns[one] * size + rows[one]] = 1;
    for (int other = 0; other < rank && one < rank; ++other) {
      inverse[columns[one] * size + rows[other]] = table[rows[one] * size + columns[other]];
    }
  }
  return inverse;
}

/// A warp takes a row.
template <class Wide>
struct DenseProduct {
  const Wide* matrix;
  int size;
  Vectors<NarrowOf<Wide>> x, y;

  KARPOS_INLINE void operator()(int item) const {
    const int lane = item % warp_size, row = item / warp_size % size, column = item / warp_size / size;
    Wide sum = 0;
    for (int index = lane; index < size; index += warp_size) {
      sum += matrix[row * size + index] * static_cast<Wide>(x.column(column)[index]);
    }
    sum = warp_sum(sum);
    if (lane == 0) y.column(column)[row] = static_cast<NarrowOf<Wide>>(sum);
  }
};

template <class Wide>
class Dense final : public Operator<NarrowOf<Wide>> {
 public:
  Dense(const std::vector<Wide>& values, int size)
      : values_(copy_of("amg::dense", values.data(), values.size())), size_(size) {}

  void apply(const Vectors<NarrowOf<Wide>>& x, const Vectors<NarrowOf<Wide>>& y) override {
    for_each_index("amg::coarsest", size_ * x.columns * warp_size,
                   DenseProduct<Wide>{values_.data(), size_, x, y});
  }

 private:
  Buffer<Wide> values_;
  int size_;
};

}  // namespace

template <class Wide>
std::unique_ptr<Operator<NarrowOf<Wide>>> dense_inverse(const Matrix<Wide>& matrix,
                                                        const Buffer<Wide>& inverse_diagonal) {
  Matrix<Wide> scaled = matrix;
  scaled.values = copy_of("amg::scaled", matrix.values.data(), matrix.entries());
  const auto rows = scaled.rows();
  for_each_index(
      "amg::scale_rows", rows.count, KOKKOS_LAMBDA(int row) {
        for (int entry = 0; entry < rows[row].length; ++entry)
          rows[row].values[entry] *= inverse_diagonal(row);
      });
  return from_whole<NarrowOf<Wide>>(scaled, [](const Csr<Wide>& whole) {
    return std::make_unique<Dense<Wide>>(invert(whole), whole.rows());
  });
}

#define KARPOS_INSTANTIATE(Wide) \
  template std::unique_ptr<Operator<NarrowOf<Wide>>> dense_inverse(const Matrix<Wide>&, const Buffer<Wide>&);
KARPOS_FOR_WIDE_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
