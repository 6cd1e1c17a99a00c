#pragma once

// Loops in which neighbouring threads of a GPU work together. On a CPU each thread works alone.
#include "parallel/indexed.hpp"
#include "parallel/warp.hpp"

namespace karpos {

/// Threads that share one task, as rows of lanes; by default one thread. Unlike the teams of a `Workforce` it
/// has no work area, so a CPU runs it in a plain loop.
struct Crew {
  const Team* team = nullptr;
  int row = 0, rows = 1, lane = 0, lanes = 1;

  KARPOS_INLINE bool leads() const { return row == 0 && lane == 0; }
  KARPOS_INLINE void wait() const {
    if (team != nullptr) team->team_barrier();
  }
};

namespace detail {

template <int threads, class Body>
struct IndexInTeam {
  Body body;
  int count;

  KARPOS_INLINE void operator()(const Team& team) const {
    if (const int index = team.league_rank() * threads + team.team_rank(); index < count) body(index);
  }
};

template <int threads, class Body>
struct TaskOfCrew {
  Body body;

  KARPOS_INLINE void operator()(int task) const { body(Crew{}, task); }
  KARPOS_INLINE void operator()(const Team& team) const {
    const int rank = team.team_rank();
    body(Crew{&team, rank / warp_size, threads / warp_size, rank % warp_size, warp_size}, team.league_rank());
  }
};

}  // namespace detail

/// As `for_each_index`. On a GPU each `threads` indices run on one multiprocessor, whose cache they share,
/// and they get few enough registers for `resident` such teams to run there.
template <int threads, int resident, class Body>
void for_each_index_in_teams(const std::string& label, int count, const Body& body) {
  if constexpr (on_gpu) {
    using Teams = Kokkos::TeamPolicy<Device, Kokkos::LaunchBounds<threads, resident>>;
    if (count > 0)
      Kokkos::parallel_for(label, light_launch(Teams(divide_up(count, threads), threads)),
                           detail::IndexInTeam<threads, Body>{body, count});
  } else {
    for_each_index(label, count, body);
  }
}

/// Calls `body(crew, task)` for each task below `count`, on a GPU with so many threads.
template <int threads, class Body>
void for_each_with_crew(const std::string& label, int count, const Body& body) {
  const detail::TaskOfCrew<threads, Body> kernel{body};
  if constexpr (on_gpu) {
    using Teams = Kokkos::TeamPolicy<Device, Kokkos::LaunchBounds<threads>>;
    if (count > 0) Kokkos::parallel_for(label, light_launch(Teams(count, threads)), kernel);
  } else {
    for_each_index(label, count, kernel);
  }
}

}  // namespace karpos
