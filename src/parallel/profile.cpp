#include "parallel/profile.hpp"

#include <algorithm>
#include <utility>

#include "base/hash.hpp"
#include "base/stopwatch.hpp"
#include "parallel/kokkos.hpp"

namespace karpos {
namespace {

/// Timing a launch makes the host wait for a GPU, so there the gaps between timed ones grow to this.
constexpr std::uint64_t longest_gap = on_gpu ? 512 : 1;

/// A timed launch stands for the untimed ones before it.
struct Launches {
  std::uint64_t count = 0, last_timed = 0, next_timed = 1;
  double seconds = 0, last_seconds = 0;
};

struct Watcher {
  std::map<std::string, Launches, std::less<>> by_label;
  Launches* timed = nullptr;
  Stopwatch watch;
  int depth = 0;  ///< Only the outermost of nested kernels and regions counts.

  void begin(std::string_view label) {
    if (depth++ > 0) return;
    auto found = by_label.find(label);
    if (found == by_label.end()) found = by_label.emplace(label, Launches()).first;
    if (++found->second.count < found->second.next_timed) return;
    timed = &found->second;
    if (on_gpu) Device().fence();
    watch.lap();
  }

  void end() {
    if (--depth > 0 || timed == nullptr) return;
    if (on_gpu) Device().fence();
    Launches& own = *std::exchange(timed, nullptr);
    own.last_seconds = watch.seconds();
    own.seconds += own.last_seconds * static_cast<double>(own.count - own.last_timed);
    own.last_timed = own.count;
    // The gaps are irregular, so as not to keep step with a cycle of launches.
    own.next_timed = own.count + 1 + hash_at(0, own.count) % std::min(1 + own.count / 4, longest_gap);
  }
};

/// Only that of the thread that started Kokkos is read.
thread_local Watcher watcher;

}  // namespace

ProfiledRegion::ProfiledRegion(const std::string& label) { Kokkos::Profiling::pushRegion(label); }
ProfiledRegion::~ProfiledRegion() { Kokkos::Profiling::popRegion(); }

void watch_kernels() {
  namespace tools = Kokkos::Tools::Experimental;
  const auto begin = [](const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
    watcher.begin(label);
  };
  const auto end = [](std::uint64_t /*id*/) { watcher.end(); };
  tools::set_begin_parallel_for_callback(begin);
  tools::set_begin_parallel_reduce_callback(begin);
  tools::set_begin_parallel_scan_callback(begin);
  tools::set_end_parallel_for_callback(end);
  tools::set_end_parallel_reduce_callback(end);
  tools::set_end_parallel_scan_callback(end);
  tools::set_push_region_callback([](const char* label) { watcher.begin(label); });
  tools::set_pop_region_callback([] { watcher.end(); });
#if KOKKOS_VERSION >= 30700
  tools::set_request_tool_settings_callback([](std::uint32_t /*count*/, tools::ToolSettings* settings) {
    settings->requires_global_fencing = false;
  });
#endif
}

void take_kernel_times(KernelTimes& times) {
  for (auto& [label, launches] : watcher.by_label) {
    const auto untimed =
        static_cast<double>(launches.count - std::exchange(launches.last_timed, launches.count));
    if (const double seconds = std::exchange(launches.seconds, 0) + untimed * launches.last_seconds;
        seconds > 0)
      times[label] += seconds;
  }
}

void forget_kernels() { watcher = {}; }

std::vector<std::pair<std::string, double>> largest_shares(const KernelTimes& times, double total) {
  constexpr std::size_t most = 10;
  std::vector<std::pair<std::string, double>> shares;
  for (const auto& [label, seconds] : times) {
    if (seconds >= 0.005 * total) shares.emplace_back(label, seconds / total);
  }
  std::ranges::stable_sort(shares, std::greater(), [](const auto& share) { return share.second; });
  shares.resize(std::min(shares.size(), most));
  return shares;
}

}  // namespace karpos
