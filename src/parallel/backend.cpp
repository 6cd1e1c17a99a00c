#include "parallel/backend.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <thread>

#include "base/text.hpp"
#include "parallel/gpu_runtime.hpp"
#include "parallel/loops.hpp"
#include "parallel/memory_limit.hpp"
#include "parallel/profile.hpp"

namespace karpos {
namespace {

#if KARPOS_GPU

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
#else
  if (cpu_set_t cores; on_gpu && sched_getaffinity(0, sizeof cores, &cores) == 0) allowed = CPU_COUNT(&cores);
#endif
  return std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / ranks.local_size(), 1, allowed);
}

using Host = Kokkos::DefaultHostExecutionSpace;

/// A GPU's Kokkos may have no threads on the host.
#if defined(KOKKOS_ENABLE_OPENMP)
constexpr bool starts_own_threads = false;
#else
constexpr bool starts_own_threads = on_gpu;
#endif

int host_threads = 1;

}  // namespace

Backend::Backend(const Communicator& ranks) {
  watch_kernels();
  host_threads = choose_threads(ranks);
  start_kokkos(starts_own_threads ? 1 : host_threads, choose_device(ranks));
}

Backend::~Backend() { Kokkos::finalize(); }

std::string Backend::name() { return lower_case(Device::name()); }

std::string Backend::kokkos_version() {
  return text(KOKKOS_VERSION / 10000, '.', KOKKOS_VERSION / 100 % 100, '.', KOKKOS_VERSION % 100);
}

bool Backend::is_gpu() { return on_gpu; }

int Backend::vector_bits() { return on_gpu ? 0 : 64 * pack_width<double>; }

int Backend::threads() { return starts_own_threads ? host_threads : Host().concurrency(); }

bool Backend::sends_from_device() {
  static const bool answer = MpiSession::takes_device_memory(is_nvidia);
  return !on_gpu || answer;
}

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

double Backend::free_memory() { return free_host_memory(); }

int processor_count() { return Device().concurrency(); }

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  Kokkos::deep_copy(HostView<char>(static_cast<char*>(to), bytes),
                    HostView<const char>(static_cast<const char*>(from), bytes));
}

#endif

void for_each_task(int count, const std::function<void(int)>& task) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<int> next = 0;
  const auto work = [&](int /*thread*/) {
    for (int index = next++; index < count; index = next++) {
      try {
        task(index);
      } catch (const std::exception&) {
        failures[index] = std::current_exception();
      }
    }
  };
  if constexpr (starts_own_threads) {
    const ProfiledRegion region("host::tasks");
    std::vector<std::jthread> others;
    for (int thread = 1; thread < std::min(count, host_threads); ++thread) others.emplace_back(work, thread);
    work(0);
  } else {
    Kokkos::parallel_for("host::tasks", Kokkos::RangePolicy<Host>(0, Backend::threads()), work);
  }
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
