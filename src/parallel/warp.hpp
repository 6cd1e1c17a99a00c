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

/// The value of the next thread of the warp. All that still run must call it.
KARPOS_INLINE double from_next_thread(double value) {
#if defined(__CUDA_ARCH__)
  return __shfl_down_sync(~0U, value, 1);
#elif defined(__HIP_DEVICE_COMPILE__)
  return __shfl_down(value, 1);
#else
  return value;
#endif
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
