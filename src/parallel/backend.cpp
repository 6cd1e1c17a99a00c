#include "parallel/backend.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <thread>

#include "base/text.hpp"
#include "parallel/loops.hpp"
#include "parallel/memory_limit.hpp"
#include "parallel/profile.hpp"

namespace karpos {
namespace {

#if KARPOS_GPU

#if defined(KOKKOS_ENABLE_CUDA)
#define KARPOS_RUNTIME(name) cuda##name
using DeviceProperties = cudaDeviceProp;
#else
#define KARPOS_RUNTIME(name) hip##name
using DeviceProperties = hipDeviceProp_t;
#endif

int choose_device(const Communicator& ranks) {
  int count = 0;
  const auto status = KARPOS_RUNTIME(GetDeviceCount)(&count);
  if (status != KARPOS_RUNTIME(Success) || count == 0) {
    throw resource_error(text("this karpos was built for ", Backend::name(),
                              ", but finds no usable GPU: ", KARPOS_RUNTIME(GetErrorString)(status)));
  }
  return ranks.local_rank() % count;
}

#else

int choose_device(const Communicator& /*ranks*/) { return 0; }

/// The value of the first "name: value" line of a file under /proc.
std::string system_fact(const std::string& file, const std::string& name) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(name)) return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return {};
}

#endif

/// More threads than cores would make every barrier wait for the scheduler.
int choose_threads(const Communicator& ranks) {
  if (const char* asked = std::getenv("OMP_NUM_THREADS")) return std::max(1, std::atoi(asked));
  int allowed = 1;
#if defined(KOKKOS_ENABLE_OPENMP)
  allowed = omp_get_num_procs();
#endif
  return std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / ranks.local_size(), 1, allowed);
}

}  // namespace

Backend::Backend(const Communicator& ranks) {
  watch_kernels();
  start_kokkos(choose_threads(ranks), choose_device(ranks));
}

Backend::~Backend() { Kokkos::finalize(); }

std::string Backend::name() { return lower_case(Device::name()); }

std::string Backend::kokkos_version() {
  return text(KOKKOS_VERSION / 10000, '.', KOKKOS_VERSION / 100 % 100, '.', KOKKOS_VERSION % 100);
}

bool Backend::is_gpu() { return on_gpu; }

int Backend::vector_bits() { return on_gpu ? 0 : 64 * pack_width<double>; }

int Backend::threads() { return Kokkos::DefaultHostExecutionSpace().concurrency(); }

#if KARPOS_GPU

namespace {

DeviceProperties device_properties() {
  int number = 0;
  DeviceProperties properties{};
  static_cast<void>(KARPOS_RUNTIME(GetDevice)(&number));
  static_cast<void>(KARPOS_RUNTIME(GetDeviceProperties)(&properties, number));
  return properties;
}

}  // namespace

std::string Backend::device() { return device_properties().name; }

double Backend::free_memory() {
  std::size_t free = 0, total = 0;
  static_cast<void>(KARPOS_RUNTIME(MemGetInfo)(&free, &total));
  return static_cast<double>(free);
}

int processor_count() {
  static const int count = device_properties().multiProcessorCount;
  return count;
}

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  Device().fence();
  const auto status = KARPOS_RUNTIME(Memcpy)(to, from, bytes, KARPOS_RUNTIME(MemcpyDefault));
  if (status != KARPOS_RUNTIME(Success)) throw resource_error(KARPOS_RUNTIME(GetErrorString)(status));
  Kokkos::fence();
}

#else

std::string Backend::device() { return system_fact("/proc/cpuinfo", "model name"); }

double Backend::free_memory() {
  const auto kibibytes = parse_real(split(system_fact("/proc/meminfo", "MemAvailable"), ' ').front());
  return std::min(1024 * kibibytes.value_or(std::numeric_limits<double>::infinity()), memory_left_in_job());
}

int processor_count() { return Device().concurrency(); }

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  Kokkos::deep_copy(HostView<char>(static_cast<char*>(to), bytes),
                    HostView<const char>(static_cast<const char*>(from), bytes));
}

#endif

void for_each_task(int count, const std::function<void(int)>& task) {
  using Tasks = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>>;
  std::vector<std::exception_ptr> failures(count);
  Kokkos::parallel_for("host::tasks", Tasks(Tasks::execution_space(), 0, count).set_chunk_size(1),
                       [&](int index) {
                         try {
                           task(index);
                         } catch (const std::exception&) {
                           failures[index] = std::current_exception();
                         }
                       });
  for (const auto& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = 2 << 20;
  if (bytes >= huge_page && std::align(getpagesize(), 1, memory, bytes) != nullptr)
    madvise(memory, bytes, MADV_HUGEPAGE);
}

}  // namespace karpos
