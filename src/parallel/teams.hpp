#pragma once

// Work done by teams of threads that share a work area: many threads on a GPU, and one on a CPU.
#include <bit>

#include "parallel/indexed.hpp"
#include "parallel/warp.hpp"

namespace karpos {

/// Deals the points of a box among the threads of a team, the first axis fastest. The length of the last axis
/// is given with each loop.
template <int axes>
class Shares {
 public:
  using Index = Kokkos::Array<int, axes>;

  Shares() = default;
  explicit Shares(const std::array<int, axes - 1>& counts) {
    for (int axis = 0; axis < axes - 1; ++axis) {
      const auto count = static_cast<std::uint32_t>(counts[axis]);
      counts_[axis] = counts[axis];
      shifts_[axis] = 31 + static_cast<int>(std::bit_width(count - 1));
      inverses_[axis] = static_cast<std::uint32_t>(((std::uint64_t{1} << shifts_[axis]) + count - 1) / count);
      layer_ *= counts[axis];
    }
  }

  KARPOS_INLINE int count(int axis) const { return counts_[axis]; }

  /// Calls `body(index)` at this thread's points, and waits for the team.
  template <class Body>
  KARPOS_INLINE void for_each(const Team& team, int layers, const Body& body) const {
    const int threads = team.team_size();
    if constexpr (on_gpu) {
      for (int item = team.team_rank(); item < layer_ * layers; item += threads) body(locate(item));
    } else {
      const Shares own = *this;  // the compiler must reload the members after each store, but not a copy's
      for (Index at{team.team_rank()}; own.carry(at) < layers;) {
        for (; at[0] < own.counts_[0]; at[0] += threads) body(at);
      }
    }
    team.team_barrier();
  }

  /// The same for `put(index, get(index))`. A GPU thread gets several values before it waits for the first.
  template <class Get, class Put>
  KARPOS_INLINE void copy(const Team& team, int layers, const Get& get, const Put& put) const {
    if constexpr (on_gpu) {
      constexpr int batch = 8;
      const int threads = team.team_size(), items = layer_ * layers;
      for (int first = team.team_rank(); first < items; first += batch * threads) {
        decltype(get(Index{})) values[batch];
        KARPOS_UNROLL
        for (int turn = 0; turn < batch; ++turn)
          values[turn] = get(locate(min(first + turn * threads, items - 1)));
        KARPOS_UNROLL
        for (int turn = 0; turn < batch; ++turn) {
          if (first + turn * threads < items) put(locate(first + turn * threads), values[turn]);
        }
      }
      team.team_barrier();
    } else {
      for_each(team, layers, [&](const Index& at) KARPOS_INLINED { put(at, get(at)); });
    }
  }

 private:
  /// Divides by multiplying, exactly below 2^31. A `Divisor` would take a 128-bit product in the inner loop.
  KARPOS_INLINE Index locate(std::uint32_t item) const {
    Index at;
    KARPOS_UNROLL
    for (int axis = 0; axis < axes - 1; ++axis) {
      const auto rest = static_cast<std::uint32_t>(std::uint64_t{item} * inverses_[axis] >> shifts_[axis]);
      at[axis] = static_cast<int>(item - rest * counts_[axis]);
      item = rest;
    }
    at[axes - 1] = static_cast<int>(item);
    return at;
  }

  /// Brings an index that has run past the first axis back into the box, and returns its layer.
  KARPOS_INLINE int carry(Index& at) const {
    while (at[0] >= counts_[0]) {
      at[0] -= counts_[0];
      ++at[1];
      KARPOS_UNROLL
      for (int axis = 1; axis < axes - 1; ++axis) {
        if (at[axis] < counts_[axis]) break;
        at[axis] = 0;
        ++at[axis + 1];
      }
    }
    return at[axes - 1];
  }

  int counts_[axes - 1]{}, shifts_[axes - 1]{}, layer_ = 1;
  std::uint32_t inverses_[axes - 1]{};
};

template <class Value>
KARPOS_INLINE Value* in_scratch(Value* pointer) {
#if defined(__CUDA_ARCH__)
  __builtin_assume(__isShared(pointer));
#endif
  return pointer;
}

/// A CPU asks for values as it passes earlier ones, since it loses track of many short streams.
template <int count = 1, class Value>
KARPOS_INLINE void prefetch_in_passing([[maybe_unused]] const Value* value) {
#if !KARPOS_GPU
  KARPOS_UNROLL
  for (std::size_t at = 0; at < count * sizeof(Value); at += 64)
    __builtin_prefetch(reinterpret_cast<const std::byte*>(value) + at, 0, 2);
#endif
}

/// A GPU's team asks at once for a stretch of memory that it will soon read.
KARPOS_INLINE void prefetch_together(const Team& team, const void* start, std::size_t bytes) {
  constexpr std::size_t line = 128;
  for (std::size_t at = team.team_rank() * line; on_gpu && at < bytes; at += team.team_size() * line)
    prefetch(static_cast<const std::byte*>(start) + at);
}

/// What a team may use. Tests change it to run a GPU's shapes on a CPU.
struct TeamLimits {
  int threads = on_gpu ? 384 : 1;
  /// Of fast memory: the 48 KiB of scratch that Kokkos grants less its own part, or most of a first cache.
  std::size_t fast_bytes = on_gpu ? 44 << 10 : 32 << 10;
};

/// Teams that work through numbered tasks. Each has a fast area, in scratch if that holds it, and a slow one.
class Workforce {
 public:
  Workforce() = default;

  /// `width` is the number of threads that a task can keep busy.
  Workforce(int tasks, int width, std::size_t fast_bytes, std::size_t slow_bytes, const TeamLimits& limits)
      : tasks_(tasks),
        threads_(std::min(limits.threads, round_up(width, warp_size))),
        scratch_bytes_(on_gpu && fast_bytes <= limits.fast_bytes ? fast_bytes + alignment : 0),
        slow_bytes_(round_up<std::size_t>(slow_bytes, 128)),
        bytes_each_(slow_bytes_ + (scratch_bytes_ > 0 ? 0 : round_up<std::size_t>(fast_bytes, 128))) {
    const int resident = on_gpu ? processor_count() * (2 * limits.threads / threads_)
                                : std::max(1, processor_count() / threads_);
    teams_ = on_gpu && bytes_each_ == 0 ? tasks : std::min(tasks, resident);
    memory_ = allocate<std::byte>("teams::areas", teams_ * bytes_each_);
  }

  /// Calls `work(team, task, fast, slow)` for every task. Its loops must end with a barrier, as Shares' do.
  template <class Bounds, class Work>
  void run(const std::string& label, const Work& work) const {
    if (teams_ == 0) return;
    Kokkos::TeamPolicy<Device, Bounds> policy(teams_, threads_);
    const auto launch = [&](auto kernel) { Kokkos::parallel_for(label, light_launch(policy), kernel); };
    if (scratch_bytes_ == 0)
      return launch(Kernel<Work, false>{work, memory_.data(), bytes_each_, slow_bytes_, 0, tasks_});
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes_));
    launch(Kernel<Work, on_gpu>{work, memory_.data(), bytes_each_, slow_bytes_, scratch_bytes_, tasks_});
  }

  /// Scratch is quicker to reach when the compiler knows that it is scratch.
  template <class Work, bool uses_scratch>
  struct Kernel {
    Work work;
    std::byte* memory;
    std::size_t bytes_each, slow_bytes, scratch_bytes;
    int tasks;

    KARPOS_INLINE void operator()(const Team& team) const {
      const int own = team.league_rank(), teams = team.league_size();
      std::byte *const slow = memory + own * bytes_each, *fast = slow + slow_bytes;
      if constexpr (uses_scratch) {
        fast = static_cast<std::byte*>(team.team_shmem().get_shmem(scratch_bytes));
        fast = in_scratch(fast + -reinterpret_cast<std::uintptr_t>(fast) % alignment);
      }
      // A CPU's thread keeps to its own stretch of memory; a GPU's teams sweep through it side by side.
      const int end = on_gpu ? tasks : part_start(tasks, own + 1, teams);
      for (int task = on_gpu ? own : part_start(tasks, own, teams); task < end; task += on_gpu ? teams : 1)
        work(team, task, fast, slow);
    }
  };

 private:
  static constexpr std::size_t alignment = 16;

  int tasks_ = 0, teams_ = 0, threads_ = 1;
  std::size_t scratch_bytes_ = 0, slow_bytes_ = 0, bytes_each_ = 0;
  Buffer<std::byte> memory_;
};

}  // namespace karpos
