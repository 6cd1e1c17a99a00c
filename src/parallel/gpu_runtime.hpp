#pragma once

// The few things that Kokkos leaves to CUDA's or HIP's own runtime.
#include "parallel/kokkos.hpp"

#if defined(KOKKOS_ENABLE_CUDA)
#define KARPOS_RUNTIME(name) cuda##name
#elif defined(KOKKOS_ENABLE_HIP)
#define KARPOS_RUNTIME(name) hip##name
#endif

namespace karpos {

#if defined(KOKKOS_ENABLE_CUDA)
inline constexpr bool is_nvidia = true;
using DeviceProperties = cudaDeviceProp;
inline auto device_stream() { return Device().cuda_stream(); }
#else
inline constexpr bool is_nvidia = false;
#endif

#if defined(KOKKOS_ENABLE_HIP)
using DeviceProperties = hipDeviceProp_t;
inline auto device_stream() { return Device().hip_stream(); }
#endif

/// Host memory that kernels can write to.
#if defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_HIP) && KOKKOS_VERSION < 40000
using PinnedSpace = Kokkos::Experimental::HIPHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_HIP)
using PinnedSpace = Kokkos::HIPHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

}  // namespace karpos
