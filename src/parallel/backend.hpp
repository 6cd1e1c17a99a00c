#pragma once

#include <string>

#include "parallel/communicator.hpp"

namespace karpos {

/// Starts Kokkos, and tells host-only code about it.
class Backend {
 public:
  /// Each rank takes its own GPU, or its share of the machine's cores unless OMP_NUM_THREADS is set.
  explicit Backend(const Communicator& ranks);
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend();

  /// "serial", "openmp", "cuda" or "hip".
  static std::string name();
  static std::string kokkos_version();

  static bool is_gpu();

  /// Bits in a vector register that the kernels use; 0 on a GPU.
  static int vector_bits();

  // The rest need a live Backend.

  /// The processor's or the GPU's name.
  static std::string device();
  static int threads();

  /// Whether MPI takes messages where the kernels leave them. If not, they pass through the host.
  static bool sends_from_device();

  /// Bytes that arrays can still take on this device.
  static double free_memory();
};

/// Calls `task(0)` to `task(count - 1)` on the host's threads. If some throw, so does this, as the first.
void for_each_task(int count, const std::function<void(int)>& task);

/// Waits for the device, then copies. Either end may be on the host or the device.
void copy_bytes(void* to, const void* from, std::size_t bytes);

/// Asks the system for large pages under fresh host memory; the first touch is then several times faster.
void prefer_huge_pages(void* memory, std::size_t bytes);

template <class Value>
void reserve_huge(std::vector<Value>& values, std::size_t count) {
  values.reserve(count);
  prefer_huge_pages(values.data(), count * sizeof(Value));
}

}  // namespace karpos
