#pragma once

// A loop over the packs of a box that forms sums and maxima on the way.
#include "parallel/indexed.hpp"
#include "parallel/warp.hpp"

namespace karpos {

/// What one thread has met. Maxima start at zero, and may miss a NaN.
template <class Real, int sums, int maxima>
struct Subtotals {
  static constexpr int sum_count = sums, count = sums + maxima;
  Pack<double> sum[sums];
  Pack<Real> most[maxima];

  KARPOS_INLINE Subtotals() {
    KARPOS_UNROLL
    for (int index = 0; index < sums; ++index) sum[index] = Pack<double>(0.0);
    KARPOS_UNROLL
    for (int index = 0; index < maxima; ++index) most[index] = Pack<Real>(0);
  }

  KARPOS_INLINE void add(int index, Pack<Real> term) { accumulate(sum[index], term); }
  KARPOS_INLINE void meet(int index, Pack<Real> value) { most[index] = max(most[index], value); }

  /// Over the lanes of a pack or a warp. The maxima follow the sums.
  KARPOS_INLINE double total(int index) const {
    if (index < sums) return warp_sum(lane_sum(sum[index]));
    Real largest = 0;
    for (int at = 0; at < pack_width<Real>; ++at) largest = max(largest, lane(most[index - sums], at));
    return warp_max(largest);
  }
};

/// It allocates nothing in use, and the order is fixed for a given number of threads.
class Totals {
 public:
  static constexpr int most_values = 16;

  Totals(Communicator ranks, const Extent& extent);

  /// Calls `body(i, j, k, Body::Subtotals&)` at the first point of every `Pack<Real>`. If `is_wanted`,
  /// returns the sums and then the maxima over all ranks; if not, it does not wait for the device.
  template <class Real, class Body>
  std::vector<double> for_each_pack(const std::string& label, const Body& body, bool is_wanted = true) const {
    static_assert(Body::Subtotals::count <= most_values);
    const int across = divide_up(extent_[0], pack_width<Real>);
    const std::int64_t packs = volume({across, extent_[1], extent_[2]});
    // Fewer packs than these are not worth waking a CPU's thread for.
    const auto warps = static_cast<int>(
        std::min<std::int64_t>(most_warps_, divide_up<std::int64_t>(packs, on_gpu ? warp_size : 64)));
    for_each_index(label, warps * warp_size,
                   Kernel<Real, Body>{body, Divisor(across), Divisor(std::max(extent_[1], 1)), packs,
                                      extent_[0], extent_[1], warps, is_wanted ? partial_.data() : nullptr});
    if (!is_wanted) return {};
    return collect(warps, Body::Subtotals::sum_count, Body::Subtotals::count);
  }

  /// A CPU's thread takes a stretch of the packs, and a GPU's every so many.
  template <class Real, class Body>
  struct Kernel {
    Body body;
    Divisor across, down;
    std::int64_t packs;
    int length, rows, warps;
    double* partial;

    KARPOS_INLINE void operator()(int thread) const {
      typename Body::Subtotals subtotals;
      if constexpr (on_gpu) {
        for (std::int64_t pack = thread; pack < packs; pack += warps * warp_size) {
          std::int64_t rest = pack;
          const int i = across.split(rest), j = down.split(rest);
          body(i, j, static_cast<int>(rest), subtotals);
        }
      } else {
        const Body own = body;  // the compiler must reload the members after each store, but not a copy's
        [[maybe_unused]] const FlushSubnormals flush;
        std::int64_t rest = packs * thread / warps, left = packs * (thread + 1) / warps - rest;
        int i = across.split(rest) * pack_width<Real>, j = down.split(rest);
        for (auto k = static_cast<int>(rest); left > 0; j = 0, ++k) {
          for (; j < rows && left > 0; i = 0, ++j) {
            for (; i < length && left > 0; i += pack_width<Real>, --left) own(i, j, k, subtotals);
          }
        }
      }
      if (partial == nullptr) return;
      KARPOS_UNROLL
      for (int index = 0; index < Body::Subtotals::count; ++index) {
        const double total = subtotals.total(index);
        if (thread % warp_size == 0) partial[index * warps + thread / warp_size] = total;
      }
    }
  };

 private:
  std::vector<double> collect(int warps, int sums, int count) const;

  Communicator ranks_;
  Extent extent_;
  int most_warps_;
  Buffer<double> partial_, totals_;
};

}  // namespace karpos
