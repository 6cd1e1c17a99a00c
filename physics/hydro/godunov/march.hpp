#pragma once

// The step on a GPU, in one pass over memory. A thread marches along the last axis and keeps what the next
// layer needs in registers. Along x it trades with its neighbours in the warp, of which the two at each end
// only serve. In 3D a team has rows of such threads along y, which trade through scratch; its first and last
// only serve.
#include "hydro/godunov/step.hpp"
#include "hydro/region.hpp"
#include "parallel/teams.hpp"

namespace karpos::hydro::godunov {

template <int D>
struct March : Step<D> {
  static constexpr int lanes = 32, columns = lanes - 4;
  static constexpr int most_rows = D == 2 ? 4 : 12, resident_rows = D == 2 ? 16 : 12;
  static constexpr int most_threads = most_rows * lanes,
                       scratch_values = D == 2 ? 0 : 2 * (D + 2) * most_threads;

  bool is_line = false;  ///< Nothing crosses y.
  bool has_tracers = false;
  Interval x{}, across{}, march{};
  int rows = most_rows, teams_x = 1, teams_y = 1, layers = 1;

  void walk(const std::string& label, const Region& region) const {
    if (volume(region.extent()) == 0) return;
    March kernel = *this;
    kernel.x = region[0];
    kernel.across = region[D == 2 ? 2 : 1];
    kernel.march = region[D - 1];
    const int stacks = kernel.cut();
    Kokkos::TeamPolicy<Device, Kokkos::LaunchBounds<most_threads, resident_rows / most_rows>> policy(
        kernel.teams_x * kernel.teams_y * stacks, kernel.rows * lanes);
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_values * sizeof(double)));
    Kokkos::parallel_for(label, light_launch(policy), kernel);
  }

  KARPOS_INLINE void operator()(const Team& team) const {
    const int lane = team.team_rank() % lanes, row = team.team_rank() / lanes, number = team.league_rank();
    const int tile_x = number % teams_x, tile_y = number / teams_x % teams_y;
    const int i = x.begin + (D == 2 ? tile_x * rows + row : tile_x) * columns + lane - 2;
    const int j = D == 2 ? 0 : across.begin + tile_y * (rows - 2) + row - 1;
    const int first = march.begin + number / teams_x / teams_y * layers, end = min(first + layers, march.end);
    const bool is_own_row = D == 2 || (row > 0 && row < rows - 1 && j < across.end);
    const bool is_own = is_own_row && lane >= 2 && lane < lanes - 2 && i < x.end;
    const bool keeps =
        has_tracers && lane > 0 && lane < lanes - 1 && i <= x.end && (D == 2 || j <= across.end);
    double* const scratch =
        D == 2
            ? nullptr
            : in_scratch(static_cast<double*>(team.team_shmem().get_shmem(scratch_values * sizeof(double)))) +
                  team.team_rank();

    // Threads past the edge repeat the last ghost.
    Cursor<D> cell{{min(i, x.end + 1), min(j, across.end), 0}};
    const int start = is_line ? first : first - 1;
    cell.index[D - 1] = start;
    Variables<D> own = this->primitive(cell), behind = this->primitive(cell.moved(D - 1, -1)),
                 last_face = own, last_flux = own;
    Balance<D> balance{};
    for (int layer = start; layer < (is_line ? end : end + 1); ++layer) {
      cell.index[D - 1] = layer;
      const auto ahead = this->primitive(cell.moved(D - 1, 1));
      if (layer < end) prefetch_cell(cell.moved(D - 1, 2));
      Variables<D> slopes[D];
      slopes[0] = half_slopes(of_neighbour<-1>(own), own, of_neighbour<1>(own));
      if constexpr (D == 3)
        slopes[1] = half_slopes(this->primitive(cell.moved(1, -1)), own, this->primitive(cell.moved(1, 1)));
      slopes[D - 1] = half_slopes(behind, own, ahead);
      const auto centre = this->predicted(cell, own, [&](auto axis) { return slopes[axis]; });
      if (keeps) this->halfway.set(cell, centre);
      behind = own;
      own = ahead;

      const auto upper_face = [&](int axis) { return this->template on_face<1>(cell, centre, slopes[axis]); };
      const auto flux_from = [&](auto axis, const Variables<D>& left) {
        const auto flux = this->template flux<decltype(axis)::value>(
            cell, left, this->template on_face<-1>(cell, centre, slopes[axis]));
        if (keeps && lane > 1) cell.set(this->fluxes[axis].slabs[0], flux[0]);
        return flux;
      };
      if (is_own_row && !is_line) {
        if (layer >= first) {
          const auto flux = flux_from(Constant<D - 1>{}, last_face);
          this->template count<D - 1>(balance, last_flux, flux);
          if (layer > first && is_own) this->update(cell.moved(D - 1, -1), balance);
          last_flux = flux;
        }
        last_face = upper_face(D - 1);
      }
      if (layer < first || layer == end) continue;
      if constexpr (D == 3) put(scratch, upper_face(1));
      if (is_own_row) {
        const auto flux = flux_from(Constant<0>{}, of_neighbour<-1>(upper_face(0)));
        this->template count<0>(balance, flux, of_neighbour<1>(flux));
      }
      if constexpr (D == 3) {
        double* const fluxes = scratch + scratch_values / 2;
        team.team_barrier();
        if (row > 0) put(fluxes, flux_from(Constant<1>{}, get(scratch - lanes)));
        team.team_barrier();
        if (is_own_row) this->template count<1>(balance, get(fluxes), get(fluxes + lanes));
      }
    }
    if (is_line && is_own) this->update(cell, balance);
  }

 private:
  /// Sets the shape of the teams, and returns their number along the march: the one with the least time, if
  /// a stack's ends cost one more layer.
  int cut() {
    if (D == 3) {
      teams_y = divide_up(across.size(), most_rows - 2);
      rows = 2 + divide_up(across.size(), teams_y);
    }
    teams_x = divide_up(x.size(), D == 2 ? rows * columns : columns);
    const auto cost = [&](int depth) {
      const std::int64_t teams = std::int64_t{teams_x} * teams_y * divide_up(march.size(), depth);
      return divide_up<std::int64_t>(teams, processor_count() * (resident_rows / rows)) * (depth + 1);
    };
    for (int depth = 2; depth <= std::min(march.size(), 64); ++depth)
      layers = cost(depth) < cost(layers) ? depth : layers;
    return divide_up(march.size(), layers);
  }

  template <int side>
  KARPOS_INLINE static Variables<D> of_neighbour(const Variables<D>& own) {
    return Variables<D>::each([&](int index) { return from_neighbour<side>(own[index]); });
  }

  KARPOS_INLINE static void put(double* to, const Variables<D>& values) {
    for_constant<D + 2>([&](auto index) { to[index * most_threads] = values[index]; });
  }

  KARPOS_INLINE static Variables<D> get(const double* from) {
    return Variables<D>::each([&](int index) { return from[index * most_threads]; });
  }

  KARPOS_INLINE void prefetch_cell(const Cursor<D>& cell) const {
    for_constant<D + 2>(
        [&](auto index) { prefetch(cell.address(this->before.slabs[index], this->before.slabs[0])); });
  }
};

}  // namespace karpos::hydro::godunov
