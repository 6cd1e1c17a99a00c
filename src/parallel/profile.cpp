#include "parallel/profile.hpp"

#include <algorithm>
#include <utility>

#include "base/hash.hpp"
#include "base/stopwatch.hpp"
#include "parallel/gpu_runtime.hpp"

namespace karpos {
namespace {

/// Timing a launch holds up a GPU's queue a little, so there the gaps between timed ones grow to this.
constexpr std::uint64_t longest_gap = on_gpu ? 512 : 1;

#if KARPOS_GPU

/// Times a stretch of the device's queue, and waits for it only when asked for the result. Its events last as
/// long as the process.
class LaunchTimer {
 public:
  void start() {
    for (auto& event : events_) {
      if (event == nullptr) static_cast<void>(KARPOS_RUNTIME(EventCreate)(&event));
    }
    static_cast<void>(KARPOS_RUNTIME(EventRecord)(events_[0], device_stream()));
  }

  void stop() { static_cast<void>(KARPOS_RUNTIME(EventRecord)(events_[1], device_stream())); }

  double seconds() const {
    float milliseconds = 0;
    static_cast<void>(KARPOS_RUNTIME(EventSynchronize)(events_[1]));
    static_cast<void>(KARPOS_RUNTIME(EventElapsedTime)(&milliseconds, events_[0], events_[1]));
    return milliseconds / 1e3;
  }

 private:
  KARPOS_RUNTIME(Event_t) events_[2] = {};
};

#else

class LaunchTimer {
 public:
  void start() { watch_.lap(); }
  void stop() { seconds_ = watch_.seconds(); }
  double seconds() const { return seconds_; }

 private:
  Stopwatch watch_;
  double seconds_ = 0;
};

#endif

/// A timed launch stands for the untimed ones before it.
struct Launches {
  std::uint64_t count = 0, last_timed = 0, next_timed = 1;
  std::uint64_t unread = 0;  ///< The launches that the timer stands for, until it is read.
  LaunchTimer timer;
  KernelTime total;

  void read_timer() {
    if (unread > 0) total.seconds += timer.seconds() * static_cast<double>(std::exchange(unread, 0));
  }

  void cover_untimed() { unread += count - std::exchange(last_timed, count); }
};

struct Watcher {
  std::map<std::string, Launches, std::less<>> by_label;
  Launches* timed = nullptr;
  int depth = 0;  ///< Only the outermost of nested kernels and regions counts.

  void begin(std::string_view label) {
    if (depth++ > 0) return;
    auto found = by_label.find(label);
    if (found == by_label.end()) found = by_label.try_emplace(std::string(label)).first;
    if (++found->second.count < found->second.next_timed) return;
    timed = &found->second;
    timed->read_timer();
    timed->timer.start();
  }

  void end() {
    if (--depth > 0 || timed == nullptr) return;
    Launches& own = *std::exchange(timed, nullptr);
    own.timer.stop();
    own.cover_untimed();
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

void note_cost(std::string_view label, const Cost& cost) {
  if (const auto found = watcher.by_label.find(label); found != watcher.by_label.end() && watcher.depth == 0)
    found->second.total.cost = found->second.total.cost + cost;
}

void take_kernel_times(KernelTimes& times) {
  for (auto& [label, launches] : watcher.by_label) {
    launches.cover_untimed();
    launches.read_timer();
    if (const auto [seconds, cost] = std::exchange(launches.total, {}); seconds > 0)
      times[label] = {times[label].seconds + seconds, times[label].cost + cost};
  }
}

void forget_kernels() {
  for (auto& [label, launches] : watcher.by_label) launches = {.timer = launches.timer};
}

std::vector<std::pair<std::string, double>> largest_shares(const KernelTimes& times, double total) {
  constexpr std::size_t most = 10;
  // Timing lengthens a very short launch, so the estimates may add up to more than there was.
  double sum = 0;
  for (const auto& [label, time] : times) sum += time.seconds;
  total = std::max(total, sum);
  std::vector<std::pair<std::string, double>> shares;
  for (const auto& [label, time] : times) {
    if (time.seconds >= 0.005 * total) shares.emplace_back(label, time.seconds / total);
  }
  std::ranges::stable_sort(shares, std::greater(), [](const auto& share) { return share.second; });
  shares.resize(std::min(shares.size(), most));
  return shares;
}

}  // namespace karpos
