#include "solvers/krylov/space.hpp"

#include <climits>

#include "base/hash.hpp"

namespace karpos::solvers {
namespace {

template <class Number>
struct Dot {
  Vectors<Number> with, y;

  KARPOS_INLINE void operator()(Cursor<Number> at, LaneSum<Number>* sums) const {
    sums[0].add_product(at[with], at[y]);
    sums[1].add_product(at[y], at[y]);
  }
};

struct KeepTotal {
  double* totals;
  KARPOS_INLINE void operator()(int index, const double* total) const { totals[index] = *total; }
};

}  // namespace

Space::Space(Communicator ranks, int rows, int spare)
    : ranks_(std::move(ranks)), rows_(rows), spare_(spare) {}

template <class Number>
OwnedVectors<Number> Space::vectors(const std::string& label, int columns) const {
  const std::int64_t stride = std::int64_t{padded(rows_)} + padded(spare_ + 1);
  const auto storage = allocate<Number>(label, stride * columns);
  const Vectors<Number> all{storage.data(), stride, columns};
  const int rows = rows_;
  for_each_index(
      "space::pad", columns, KOKKOS_LAMBDA(int column) {
        for (int row = rows; row < padded(rows); ++row) all.column(column)[row] = 0;
      });
  return {all, storage};
}

template <class Number>
void Space::dot(const Vectors<Number>& with, const Vectors<Number>& y) {
  sweep<Number, 2>("space::dot", y.columns, Dot<Number>{with, y}, with.data == y.data ? 1 : 2);
}

template <class Number>
void Space::randomise(const Vectors<Number>& vectors, int seed) const {
  const std::uint64_t key = hash_at(ranks_.rank(), seed);
  for_each_index(
      "space::randomise", rows_, KOKKOS_LAMBDA(int row) {
        const auto value =
            static_cast<RealOf<Number>>(static_cast<std::int32_t>(hash_at(row, key)) * 0x1p-31);
        for (int column = 0; column < vectors.columns; ++column) vectors.column(column)[row] = value;
      });
}

int Space::prepare(int columns, int reals) {
  // A GPU gets whole waves of blocks, but few enough sums to add up in one.
  const int groups =
      std::clamp(divide_up(padded(rows_), detail::group_span), 1, on_gpu ? 12 * processor_count() : INT_MAX);
  if (reals == 0) return groups;
  columns_ = columns;
  reals_ = reals;
  warps_ = groups * detail::group_warps;
  const std::size_t needed = std::size_t{1} * columns * reals * warps_;
  if (partial_.size() < needed) partial_ = allocate<double>("space::partial", 2 * needed);
  return groups;
}

const std::vector<double>& Space::sum_over_ranks() {
  const int count = columns_ * reals_;
  if (totals_.extent_int(0) < count) totals_ = allocate<double>("space::totals", 2 * count);
  launch_conclusion("space::totals", count,
                    detail::Conclude<double, 1, KeepTotal>{{totals_.data()}, partial_.data(), warps_});
  host_totals_.resize(count);
  copy_bytes(host_totals_.data(), totals_.data(), count * sizeof(double));
  ranks_.sum(host_totals_);
  if (ranks_.size() > 1) {
    copy_bytes(partial_.data(), host_totals_.data(), count * sizeof(double));
    warps_ = 1;
  }
  return host_totals_;
}

#define KARPOS_INSTANTIATE(Number)                                             \
  template OwnedVectors<Number> Space::vectors(const std::string&, int) const; \
  template void Space::dot(const Vectors<Number>&, const Vectors<Number>&);    \
  template void Space::randomise(const Vectors<Number>&, int) const;
KARPOS_FOR_ALL_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
