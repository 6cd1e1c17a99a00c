#pragma once

#include "parallel/kokkos.hpp"

namespace karpos {

/// Threads that run in lockstep. On a CPU each thread is a warp of its own.
#if defined(KOKKOS_ENABLE_CUDA)
inline constexpr int warp_size = 32;
#elif defined(KOKKOS_ENABLE_HIP)
inline constexpr int warp_size = 64;
#else
inline constexpr int warp_size = 1;
#endif

/// Joins the values of each `width` threads of a warp, in a fixed order. The whole warp must call it.
template <int width = warp_size, class Value, class Join>
KARPOS_INLINE Value warp_join(Value value, [[maybe_unused]] const Join& join) {
#if defined(__CUDA_ARCH__)
  for (int distance = width / 2; distance > 0; distance /= 2)
    value = join(value, __shfl_xor_sync(~0U, value, distance));
#elif defined(__HIP_DEVICE_COMPILE__)
  for (int distance = width / 2; distance > 0; distance /= 2)
    value = join(value, __shfl_xor(value, distance));
#endif
  return value;
}

template <int width = warp_size>
KARPOS_INLINE double warp_sum(double value) {
  return warp_join<width>(value, [](double own, double other) { return own + other; });
}

KARPOS_INLINE double warp_max(double value) {
  return warp_join(value, [](double own, double other) { return ::fmax(own, other); });
}

/// The value of the next (1) or the previous (-1) thread of the warp; at its end, the thread's own. The whole
/// warp must call it.
template <int side>
KARPOS_INLINE double from_neighbour(double value) {
#if defined(__CUDA_ARCH__)
  return side > 0 ? __shfl_down_sync(~0U, value, 1) : __shfl_up_sync(~0U, value, 1);
#elif defined(__HIP_DEVICE_COMPILE__)
  return side > 0 ? __shfl_down(value, 1) : __shfl_up(value, 1);
#else
  return value;
#endif
}

}  // namespace karpos
