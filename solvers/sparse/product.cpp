#include "solvers/sparse/product.hpp"

#include "solvers/sparse/parallel_product.hpp"

namespace karpos::solvers {
namespace {

/// Adds up multiples of sparse rows in a hash table that is kept nearly empty, so that a probe seldom misses.
template <class Wide>
class Accumulator {
 public:
  Accumulator() { resize(11); }

  /// Each column goes to `place_of(column)`, or nowhere if that is negative.
  template <class PlaceOf = std::identity>
  void add(const Wide& factor, const Row<Wide>& row, const PlaceOf& place_of = {}) {
    while (4 * (size_ + std::int64_t{row.length}) > std::ssize(columns_)) grow();
    int* const columns = columns_.data();
    Wide* const values = values_.data();
    int* const used = used_.data();
    const unsigned shift = shift_, mask = columns_.size() - 1;
    int size = size_;
    for (int entry = 0; entry < row.length; ++entry) {
      const int column = place_of(row.columns[entry]);
      if (!std::is_same_v<PlaceOf, std::identity> && column < 0) continue;
      unsigned slot = column * 0x9e3779b1U >> shift;
      // The key is this column or `empty` exactly if this is not positive: one test, which is easy to
      // predict.
      while ((columns[slot] ^ column) > 0) slot = (slot + 1) & mask;
      used[size] = static_cast<int>(slot);
      size += columns[slot] == empty ? 1 : 0;
      columns[slot] = column;
      values[slot] += factor * row.values[entry];
    }
    size_ = size;
  }

  int size() const { return size_; }

  /// Calls `use(column, value)` for each entry, and leaves none.
  template <class Use>
  void drain(const Use& use) {
    for (const int slot : std::span(used_.data(), std::exchange(size_, 0))) {
      use(std::exchange(columns_[slot], empty), std::exchange(values_[slot], 0));
    }
  }

 private:
  static constexpr int empty = -1;

  void resize(int bits) {
    shift_ = 32 - bits;
    columns_.assign(std::size_t{1} << bits, empty);
    values_.assign(columns_.size(), 0);
    used_.resize(columns_.size() / 4 + 1);
  }

  __attribute__((noinline)) void grow() {
    Csr<Wide> held;
    drain([&](int column, Wide value) { held.add(column, value); });
    resize(32 - shift_ + 1);
    add(1, {held.columns.data(), held.values.data(), static_cast<int>(held.columns.size())});
  }

  std::vector<int> columns_, used_;
  std::vector<Wide> values_;
  int shift_ = 0, size_ = 0;
};

/// If every row holds at most a single one, the column of each, or -1; otherwise nothing.
template <class Wide>
Buffer<int> columns_of_ones(const StackedRows<Wide>& p) {
  if (p.own.count == 0 || p.own.offsets[p.own.count] > p.own.count) return {};
  const auto columns = allocate<int>("sparse::ones", p.count());
  const auto [others] = sum_over_indices<1>(
      "sparse::ones", p.count(), {}, KOKKOS_LAMBDA(int row, double* count) {
        const Row<Wide> own = p[row];
        columns(row) = own.length == 0 ? -1 : *own.columns;
        if (own.length > 1 || (own.length == 1 && *own.values != Wide(1))) ++*count;
      });
  return others == 0 ? columns : Buffer<int>();
}

/// For CPUs: each row of R A goes straight into the product with P, in one pass with no symbolic one before.
template <class Wide>
LocalRows<Wide> fused_product(const Rows<Wide>& r, const StackedRows<Wide>& a, const StackedRows<Wide>& p) {
  const int parts = std::clamp(r.count / 256, 1, processor_count());
  const auto lengths = allocate<int>("sparse::product", r.count + 1);
  const auto ones = columns_of_ones(p);
  const auto through_p = [places = ones.data()](int column) { return places[column]; };
  std::vector<Csr<Wide>> made(parts);
  for_each_task(parts, [&](int part) {
    const int first = part_start(r.count, part, parts), end = part_start(r.count, part + 1, parts);
    Csr<Wide> own;
    // Room that is never touched costs nothing.
    const std::size_t guess = std::size_t{3} * (r.offsets[end] - r.offsets[first]);
    reserve_huge(own.columns, guess);
    reserve_huge(own.values, guess);
    Accumulator<Wide> left, whole;
    for (int row = first; row < end; ++row) {
      const Row<Wide> weights = r[row];
      for (int entry = 0; entry < weights.length; ++entry) {
        prefetch_row(a[r.columns[std::min(r.offsets[row] + entry + 16, r.offsets[end] - 1)]]);
        const Row<Wide> term = a[weights.columns[entry]];
        ones.size() > 0 ? whole.add(weights.values[entry], term, through_p)
                        : left.add(weights.values[entry], term);
      }
      left.drain([&](int column, Wide value) { whole.add(value, p[column]); });
      lengths(row) = whole.size();
      whole.drain([&](int column, Wide value) { own.add(column, value); });
    }
    made[part] = std::move(own);
  });
  auto product = LocalRows<Wide>::of_lengths("sparse::product", lengths);
  for_each_task(parts, [&](int part) {
    const int first = lengths(part_start(r.count, part, parts));
    std::ranges::copy(std::exchange(made[part].columns, {}), product.columns.data() + first);
    std::ranges::copy(std::exchange(made[part].values, {}), product.values.data() + first);
  });
  return product;
}

template <class Wide>
LocalRows<Wide> local_product(const LocalRows<Wide>& r, const Stack<Wide>& a, const Stack<Wide>& p) {
  if constexpr (on_gpu) {
    return parallel_product<Wide>({r}, {parallel_product(a, p)});
  } else {
    return fused_product(r.rows(), a.rows(), p.rows());
  }
}

}  // namespace

template <class Wide>
Matrix<Wide> triple_product(const Matrix<Wide>& r, const Matrix<Wide>& a, const Matrix<Wide>& p) {
  const Stack<Wide> more_a = borrow_rows(a, r.ghosts.indices()), more_p = borrow_rows(p, more_a.ghosts);
  const LocalRows<Wide> product = local_product<Wide>(r, more_a, more_p);
  if (r.ranks().size() > 1) {
    const GlobalIndex global(p.column_partition, more_p.ghosts);
    int* const columns = product.columns.data();
    for_each_index(
        "sparse::to_global", product.entries(),
        KOKKOS_LAMBDA(int entry) { columns[entry] = global(columns[entry]); });
  }
  return Matrix<Wide>::of_global(product, r.row_partition, p.column_partition);
}

#define KARPOS_INSTANTIATE(Wide) \
  template Matrix<Wide> triple_product(const Matrix<Wide>&, const Matrix<Wide>&, const Matrix<Wide>&);
KARPOS_FOR_WIDE_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
