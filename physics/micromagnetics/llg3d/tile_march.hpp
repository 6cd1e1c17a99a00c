#pragma once

#include "micromagnetics/llg3d/step.hpp"
#include "parallel/tiling.hpp"

namespace karpos::micromagnetics::llg3d {

/// The step on a GPU, in one launch and one pass over memory. A team marches along z through a tile with
/// a thread for each column of the tile and its rim. A thread keeps its own column in registers and draws
/// each node's noise once; predictions reach its four neighbours through team scratch.
template <class Real>
class TileMarch {
 public:
  /// As many threads as fit the registers of a multiprocessor, in teams whose barriers overlap.
#ifndef TUNE_TS
#define TUNE_TS 512
#define TUNE_NS 2
#define TUNE_TD 512
#define TUNE_ND 1
#endif
  static constexpr int most_threads = std::is_same_v<Real, float> ? TUNE_TS : TUNE_TD;
  static constexpr int resident_teams = std::is_same_v<Real, float> ? TUNE_NS : TUNE_ND;

  static Layout layout(const Block& block) {
    const auto ghosts = [](const Axis& axis) { return axis.parts > 1 ? 2 : 0; };
    return Layout::of<Real>(block.extent(), 3, {ghosts(block.x), ghosts(block.y), ghosts(block.z)});
  }

  explicit TileMarch(const Block& block, int team_threads = most_threads)
      : tiling_(
            Tiling::for_teams(block.extent(), {1, 1, 1}, resident_teams * processor_count(), team_threads)) {}

  template <bool general>
  void launch(const Step<Real>& step) const {
    if (tiling_.count() == 0) return;
    const int threads = round_up((tiling_.width() + 2) * (tiling_.height() + 2), warp_size);
    Kokkos::TeamPolicy<Device, Kokkos::LaunchBounds<most_threads, resident_teams>> policy(tiling_.count(),
                                                                                          threads);
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes));
    Kokkos::parallel_for("llg3d::step", light_launch(policy), Kernel<general>{step, tiling_});
  }

  template <bool general>
  struct Kernel {
    Step<Real> step;
    Tiling tiling;

    KARPOS_INLINE void operator()(const Team& team) const {
      const Block& block = step.block;
      const Tiling::Tile tile = tiling[team.league_rank()];
      const int thread = team.team_rank(), row_length = tiling.width() + 2, pitch = step.layout.pitch;
      // Spare threads repeat the rim's work rather than branch around it.
      const int i = min(tile.x.begin - 1 + thread % row_length, tile.x.end);
      const int j = min(tile.y.begin - 1 + thread / row_length, tile.y.end);
      const bool owns_column = tile.x.contains(i) && tile.y.contains(j);
      const int global_i = block.x.global(i), global_j = block.y.global(j);
      const Real column_weight = trapezoid_weight(block.x, global_i) * trapezoid_weight(block.y, global_j);
      const auto place = [&](int column, int row) {
        return step.column(column) + static_cast<int>(step.row(row));
      };
      const int centre = place(i, j), west = place(i - 1, j), east = place(i + 1, j), south = place(i, j - 1),
                north = place(i, j + 1);
      const auto m_at = [&](std::int64_t plane, int at) {
        return load_vector<Real>(step.before + plane + at, pitch);
      };
      auto* const scratch = static_cast<Real*>(team.team_shmem().get_shmem(scratch_bytes));

      // Plane k is predicted, and then plane k - 1, the "last" one, is corrected.
      std::int64_t last_plane = step.plane(tile.z.begin - 2), plane = step.plane(tile.z.begin - 1);
      Vector<Real> last_m = m_at(last_plane, centre), m = m_at(plane, centre);
      Vector<Real> older_predicted{}, last_predicted{}, last_deviates{};
      Vector<double> sum{};
      for (int k = tile.z.begin - 1; k <= tile.z.end; ++k) {
        const std::int64_t next_plane = step.plane(k + 1);
        const Stencil<Real> here{m,
                                 {m_at(plane, west), m_at(plane, east)},
                                 {m_at(plane, south), m_at(plane, north)},
                                 {last_m, m_at(next_plane, centre)}};
        Vector<Real> deviates{};
        if (step.rates.noise != 0)
          deviates = step.noise(global_i, global_j, block.z.global(k)).template as<Real>();
        const Vector<Real> predicted = m + step.rates.template change<general>(
                                               0, here, deviates, step.local_field(0, plane + centre), pitch);
        store_vector(scratch + (k & 1) * plane_size + thread, most_threads, predicted);

        if (owns_column && k > tile.z.begin) {
          const Real* shared = scratch + (~k & 1) * plane_size + thread;
          const auto beside = [&](int offset) { return load_vector<Real>(shared + offset, most_threads); };
          const Stencil<Real> last{last_predicted,
                                   {beside(-1), beside(1)},
                                   {beside(-row_length), beside(row_length)},
                                   {older_predicted, predicted}};
          const auto change = step.rates.template change<general>(
              1, last, last_deviates, step.local_field(1, last_plane + centre), pitch);
          const auto [unit, is_valid] = heun_result<Real>(last_m, last_predicted, change);
          store_vector(step.after + last_plane + centre, pitch, unit);
          const Real weight =
              column_weight * static_cast<Real>(trapezoid_weight(block.z, block.z.begin + k - 1));
          sum = sum + static_cast<double>(weight) * unit.template as<double>();
          if (!is_valid) keep_lowest(step.tally->first_bad, block.global_index(i, j, k - 1));
        }
        team.team_barrier();

        last_plane = plane;
        plane = next_plane;
        last_m = m;
        m = here.z.upper;
        older_predicted = last_predicted;
        last_predicted = predicted;
        last_deviates = deviates;
      }
      add_team_sum(team, sum, reinterpret_cast<double*>(scratch));
    }

    KARPOS_INLINE void add_team_sum(const Team& team, const Vector<double>& own, double* by_warp) const {
      const int thread = team.team_rank(), warps = team.team_size() / warp_size;
      const Vector<double> total{warp_sum(own.x), warp_sum(own.y), warp_sum(own.z)};
      if (thread % warp_size == 0) store_vector(by_warp + thread / warp_size, warps, total);
      team.team_barrier();
      if (thread < 3) {
        double component = 0;
        for (int warp = 0; warp < warps; ++warp) component += by_warp[thread * warps + warp];
        step.sums.add(step.tally->sum[thread], component);
      }
      team.team_barrier();
    }
  };

 private:
  // Two planes of predictions, so that one barrier a plane is enough.
  static constexpr int plane_size = 3 * most_threads;
  static constexpr int scratch_bytes = 2 * plane_size * sizeof(Real);

  Tiling tiling_;
};

}  // namespace karpos::micromagnetics::llg3d
