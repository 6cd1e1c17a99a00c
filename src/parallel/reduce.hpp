#pragma once

// Reductions that repeat. Floating-point sums depend on the order in which threads finish, so partial sums,
// each formed in a fixed order, meet as 64-bit integers, whose sum does not.
#include <cmath>
#include <cstdint>
#include <limits>

#include "parallel/kokkos.hpp"

namespace karpos {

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

/// Threads that run in lockstep. On a CPU each thread is a warp of its own.
#if defined(KOKKOS_ENABLE_CUDA)
inline constexpr int warp_size = 32;
#elif defined(KOKKOS_ENABLE_HIP)
inline constexpr int warp_size = 64;
#else
inline constexpr int warp_size = 1;
#endif

/// The sum over each `width` threads of a warp, in a fixed order. The whole warp must call it.
template <int width = warp_size>
KARPOS_INLINE double warp_sum(double value) {
#if defined(__CUDA_ARCH__)
  for (int distance = width / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
#elif defined(__HIP_DEVICE_COMPILE__)
  for (int distance = width / 2; distance > 0; distance /= 2) value += __shfl_xor(value, distance);
#endif
  return value;
}

KARPOS_INLINE double warp_max(double value) {
#if defined(__CUDA_ARCH__)
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    value = ::fmax(value, __shfl_xor_sync(~0U, value, distance));
#elif defined(__HIP_DEVICE_COMPILE__)
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    value = ::fmax(value, __shfl_xor(value, distance));
#endif
  return value;
}

}  // namespace karpos
