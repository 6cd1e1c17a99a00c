#pragma once

#include "parallel/indexed.hpp"
#include "solvers/preconditioners/fill.hpp"

namespace karpos::solvers {

/// Rows that one thread takes in turn, from `first` on in the schedule's direction.
struct Run {
  int first, count;
};

namespace detail {

template <class Body>
struct Walk {
  Body body;
  const Run* runs;
  const int* level_starts;
  int direction, columns, first_level, end_level;

  KARPOS_INLINE int items(int level) const {
    return (level_starts[level + 1] - level_starts[level]) * columns;
  }

  KARPOS_INLINE void take(int level, int item) const {
    const Run run = runs[level_starts[level] + item / columns];
    const Body own = body;
    for (int step = 0; step < run.count; ++step) own(run.first + step * direction, item % columns);
  }

  KARPOS_INLINE void operator()(int item) const { take(first_level, item); }

  KARPOS_INLINE void operator()(const Team& team) const {
    for (int level = first_level; level < end_level; ++level) {
      for (int item = team.team_rank(); item < items(level); item += team.team_size()) take(level, item);
      team.team_barrier();
    }
  }
};

}  // namespace detail

/// An order for the rows of a triangle, in levels whose runs do not depend on each other. A run is one row
/// on a GPU; on a CPU it is a long stretch, since scattered rows would waste the caches.
class Schedule {
 public:
  Schedule() = default;

  /// `direction` is 1 for a lower triangle, and -1 for an upper one.
  Schedule(const PatternView& triangle, int direction);

  /// Calls `body(row, column)` for each row, after the rows that it depends on.
  template <class Body>
  void walk(const std::string& label, int columns, const Body& body) const {
    for (const auto& [first_level, end_level, runs] : launches_) {
      const detail::Walk<Body> kernel{body,        runs_.data(), level_starts_.data(), direction_, columns,
                                      first_level, end_level};
      if (runs > 0) {
        for_each_index(label, runs * columns, kernel);
      } else {
        using Teams = Kokkos::TeamPolicy<Device, Kokkos::LaunchBounds<team_size>>;
        Kokkos::parallel_for(label, light_launch(Teams(1, team_size)), kernel);
      }
    }
  }

 private:
  static constexpr int team_size = on_gpu ? 256 : 1;

  /// One level with that many runs; or, with none given, small levels that one team takes in turn.
  struct Launch {
    int first_level, end_level, runs;
  };

  int direction_ = 1;
  Buffer<Run> runs_;
  Buffer<int> level_starts_;
  std::vector<Launch> launches_;
};

}  // namespace karpos::solvers
