#pragma once

// Sums that repeat bit for bit. Each way fixes the order of its terms differently, to suit its use:
//
//   sum_over_box, sum_over_indices   for set-up and output: they allocate; the thread count changes no bit
//   FixedPoint                       for terms that a kernel scatters, where the sum has a known bound
//   Tally (tally.hpp)                for a step of several kernels over lists, read with one wait
//   Totals (totals.hpp)              for a step's kernel over the packs of a box, with maxima
//   solvers::Space                   for Krylov methods, whose sums stay on the device
#include <array>
#include <cmath>
#include <limits>
#include <string>

#include "parallel/communicator.hpp"
#include "parallel/loops.hpp"

namespace karpos {

/// Terms meet as 64-bit integers, whose sum does not depend on the order in which threads finish.
class FixedPoint {
 public:
  /// For sums that never exceed `bound` in size. A term is rounded to about `bound` / 2^61.
  explicit FixedPoint(double bound) : scale_(std::ldexp(1.0, 61 - std::ilogb(bound))) {}

  KARPOS_INLINE void add(std::int64_t& sum, double term) const {
    Kokkos::atomic_add(&sum, static_cast<std::int64_t>(::llrint(term * scale_)));
  }

  double value(std::int64_t sum) const { return static_cast<double>(sum) / scale_; }

 private:
  double scale_;
};

/// Where a search for the lowest index has found nothing.
inline constexpr std::int64_t no_index = std::numeric_limits<std::int64_t>::max();

KARPOS_INLINE void keep_lowest(std::int64_t& lowest, std::int64_t index) {
  if (index < Kokkos::atomic_fetch_add(&lowest, std::int64_t{0})) Kokkos::atomic_fetch_min(&lowest, index);
}

namespace detail {

/// Adds up a run of points in order: one item on a CPU. On a GPU, where neighbouring threads should read
/// neighbouring values, the runs take the items in turn.
template <int count, class Terms>
struct SumRun {
  Terms terms;
  Patches patches;
  std::int64_t runs;
  double* partial;

  KARPOS_INLINE void operator()(std::int64_t run) const {
    double sums[count] = {};
    for (std::int64_t item = run; item < patches.items(); item += runs) {
      patches.visit(item, [&](int i, int j, int k) KARPOS_INLINED {
        const Kokkos::Array<double, count> values = terms(i, j, k);
        KARPOS_UNROLL
        for (int index = 0; index < count; ++index) sums[index] += values[index];
      });
    }
    for (int index = 0; index < count; ++index) partial[run * count + index] = sums[index];
  }
};

/// Sets each of the sums from its partial ones, which lie run by run and are used up.
void add_runs(const Kokkos::View<double*>& partial, std::span<double> sums);

}  // namespace detail

/// The sums of `terms(i, j, k)`, a `Kokkos::Array<double, count>`, over the boxes of all ranks.
template <int count, class Terms>
std::array<double, count> sum_over_box(const std::string& label, const Extent& extent,
                                       const Communicator& ranks, const Terms& terms) {
  const Patches patches(extent);
  const std::int64_t runs = on_gpu ? std::min<std::int64_t>(patches.items(), 1 << 17) : patches.items();
  const Kokkos::View<double*> partial(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), count * runs);
  Kokkos::parallel_for(label, light_launch(Range(0, runs)),
                       detail::SumRun<count, Terms>{terms, patches, runs, partial.data()});
  std::array<double, count> sums{};
  detail::add_runs(partial, sums);
  ranks.sum(sums);
  return sums;
}

}  // namespace karpos
