#pragma once

// Kokkos as Karpos uses it. Differences between its versions and back ends end in this folder.
#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#define KARPOS_GPU 1
#else
#define KARPOS_GPU 0
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define KARPOS_COMPILING_FOR_GPU 1
#else
#define KARPOS_COMPILING_FOR_GPU 0
#endif

/// For formulas, which must dissolve into the loop that calls them if values are to stay in registers.
#define KARPOS_INLINE KOKKOS_FUNCTION inline __attribute__((always_inline))

/// The same for a lambda inside a formula; it goes after the parameters.
#if KARPOS_GPU
#define KARPOS_INLINED
#else
#define KARPOS_INLINED __attribute__((always_inline))
#endif

#if KARPOS_COMPILING_FOR_GPU
#define KARPOS_UNROLL _Pragma("unroll")
#elif KARPOS_GPU
#define KARPOS_UNROLL
#else
#define KARPOS_UNROLL _Pragma("GCC unroll 16")
#endif

namespace karpos {

using Device = Kokkos::DefaultExecutionSpace;
using Team = Kokkos::TeamPolicy<Device>::member_type;

inline constexpr bool on_gpu = KARPOS_GPU;

template <class Value>
using HostView = Kokkos::View<Value*, Kokkos::HostSpace>;

/// A CPU's threads, or a GPU's multiprocessors.
int processor_count();

inline void start_kokkos(int threads, int device) {
#if KOKKOS_VERSION >= 30700
  Kokkos::initialize(
      Kokkos::InitializationSettings().set_num_threads(threads).set_device_id(device).set_disable_warnings(
          true));
#else
  Kokkos::InitArguments arguments(threads, -1, device);
  arguments.disable_warnings = true;
  Kokkos::initialize(arguments);
#endif
}

/// Passes the kernel as a launch argument; Kokkos would otherwise wait on constant memory for a large one.
template <class Policy>
auto light_launch(const Policy& policy) {
  return Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

/// Hides how a pointer into device memory was formed. nvcc then just adds an offset to it, where it would
/// otherwise rebuild each address from its parts in twice the instructions.
template <class Value>
KARPOS_INLINE Value* opaque(Value* pointer) {
#if defined(__CUDA_ARCH__)
  asm("" : "+l"(pointer));
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
}

/// A device copy of host values.
template <class Values>
auto to_device(const std::string& label, const Values& values) {
  using Value = typename Values::value_type;
  Kokkos::View<Value*> copy(label, values.size());
  Kokkos::deep_copy(copy, HostView<const Value>(values.data(), values.size()));
  return copy;
}

}  // namespace karpos
