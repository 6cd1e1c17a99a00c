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

/// Adds up a run of points in order: a row on a CPU, and part of a column on a GPU, where neighbouring
/// threads should read neighbouring values.
template <int count, class Terms>
struct SumRun {
  static constexpr int column_length = 256;
  Terms terms;
  int length, rows, runs_x, runs_y;
  Kokkos::View<double*> partial;

  KARPOS_INLINE void operator()(int run_x, int run_y, int k) const {
    double sums[count] = {};
    const int first = on_gpu ? run_y * column_length : 0,
              end = on_gpu ? min(first + column_length, rows) : length;
    for (int along = first; along < end; ++along) {
      const Kokkos::Array<double, count> values = on_gpu ? terms(run_x, along, k) : terms(along, run_y, k);
      KARPOS_UNROLL
      for (int index = 0; index < count; ++index) sums[index] += values[index];
    }
    const std::int64_t run = (std::int64_t{k} * runs_y + run_y) * runs_x + run_x;
    for (int index = 0; index < count; ++index) partial(run * count + index) = sums[index];
  }
};

}  // namespace detail

/// The sums of `terms(i, j, k)`, a `Kokkos::Array<double, count>`, over the boxes of all ranks.
template <int count, class Terms>
std::array<double, count> sum_over_box(const std::string& label, const Extent& extent,
                                       const Communicator& ranks, const Terms& terms) {
  using Kernel = detail::SumRun<count, Terms>;
  const Extent runs = on_gpu ? Extent{extent[0], divide_up(extent[1], Kernel::column_length), extent[2]}
                             : Extent{1, extent[1], extent[2]};
  const Kokkos::View<double*> partial(Kokkos::view_alloc(Kokkos::WithoutInitializing, label),
                                      count * volume(runs));
  for_each_point(label, runs, Kernel{terms, extent[0], extent[1], runs[0], runs[1], partial});
  const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), partial);
  std::array<long double, count> wide{};
  for (std::int64_t run = 0; run < volume(runs); ++run) {
    for (int index = 0; index < count; ++index) wide[index] += on_host(run * count + index);
  }
  std::array<double, count> sums{};
  std::copy(wide.begin(), wide.end(), sums.begin());
  ranks.sum(sums);
  return sums;
}

}  // namespace karpos
