#pragma once

#include "parallel/gpu_runtime.hpp"
#include "parallel/indexed.hpp"
#include "parallel/warp.hpp"

namespace karpos {
namespace detail {

/// A warp adds up its share of the indices: a stretch on a CPU, and every so many on a GPU.
template <int terms, class Body>
struct TallyWarp {
  Body body;
  int count, warps, stride;
  Kokkos::Array<int, terms> places;
  double* partial;

  KARPOS_INLINE void operator()(int thread) const {
    // The compiler must reload the members after each store, but not a copy's.
    const Body own = body;
    double sums[terms] = {};
    const int first = on_gpu ? thread : part_start(count, thread, warps),
              end = on_gpu ? count : part_start(count, thread + 1, warps);
    for (int index = first; index < end; index += on_gpu ? warps * warp_size : 1) own(index, sums);
    KARPOS_UNROLL
    for (int term = 0; term < terms; ++term) {
      const double sum = warp_sum(sums[term]);
      if (thread % warp_size == 0) partial[places[term] * stride + thread / warp_size] += sum;
    }
  }
};

}  // namespace detail

/// Numbered sums to which several kernels add, read with one wait for the device and one message. It
/// allocates nothing in use, and the order is fixed for a given number of threads.
class Tally {
 public:
  Tally(Communicator ranks, int sums);

  /// Calls `body(index, double* values)` for each index, and adds what it adds to value n to sum `places[n]`.
  template <std::size_t terms, class Body>
  void add(const std::string& label, int count, const std::array<int, terms>& places, const Body& body) {
    const int warps = std::min(most_warps_, divide_up(count, warp_size));
    detail::TallyWarp<terms, Body> kernel{body, count, warps, most_warps_, {}, partial_.data()};
    std::copy(places.begin(), places.end(), kernel.places.data());
    used_warps_ = std::max(used_warps_, warps);
    if constexpr (on_gpu) {
      // Told that it may use many registers, the compiler starts more loads at once.
      using Threads = Kokkos::RangePolicy<Device, Kokkos::IndexType<int>, Kokkos::LaunchBounds<128, 4>>;
      if (count > 0) Kokkos::parallel_for(label, light_launch(Threads(0, warps * warp_size)), kernel);
    } else {
      for_each_index(label, warps, kernel);
    }
  }

  /// The sums over all ranks. They then start again from zero.
  std::vector<double> collect();

 private:
  Communicator ranks_;
  int most_warps_, used_warps_ = 0;
  Buffer<double> partial_;
  Kokkos::View<double*, PinnedSpace> totals_;
};

}  // namespace karpos
