#pragma once

#include <vector>

#include "micromagnetics/llg3d/step.hpp"
#include "parallel/tiling.hpp"
#include "parallel/warp.hpp"

namespace karpos::micromagnetics::llg3d {

/// The step on a GPU, in one launch and one pass over memory. A team marches along z through a tile and
/// its rim. Each thread keeps the columns of a few adjacent rows in registers and draws their noise once;
/// predictions reach its neighbours through team scratch.
template <class Real>
class TileMarch {
  // Two teams fill a multiprocessor's registers, and each works while the other waits at its barrier.
  static constexpr int rows = 2, resident_teams = 2, most_threads = std::is_same_v<Real, float> ? 256 : 192;

 public:
  static Layout layout(const Block& block) {
    const auto ghosts = [](const Axis& axis) { return axis.parts > 1 ? 2 : 0; };
    return Layout::of<Real>(block.extent(), 3, {ghosts(block.x), ghosts(block.y), ghosts(block.z)});
  }

  explicit TileMarch(const Block& block, int team_threads = most_threads)
      : tiling_(Tiling::for_teams(block.extent(), {1, 1, 1}, resident_teams * processor_count(), team_threads,
                                  rows)) {
    const Layout stored = layout(block);
    std::vector<Plane> planes;
    for (int k = -2; k < block.z.count + 3; ++k) {
      const int global = block.z.global(k);
      planes.push_back({stored_index(block.z, stored.ghosts_z, k) * stored.plane_stride, global,
                        trapezoid_weight(block.z, global)});
    }
    planes_ = to_device("llg3d::planes", planes);
  }

  template <bool general>
  void launch(const Step<Real>& step) const {
    if (tiling_.count() == 0) return;
    const int threads = round_up((tiling_.width() + 2) * divide_up(tiling_.height() + 2, rows), warp_size);
    Kokkos::TeamPolicy<Device, Kokkos::LaunchBounds<most_threads, resident_teams>> policy(tiling_.count(),
                                                                                          threads);
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes()));
    Kokkos::parallel_for("llg3d::step", light_launch(policy),
                         Kernel<general>{step, tiling_, planes_.data() + 2});
  }

  /// What the march needs to know of a plane, looked up because working it out would cost more.
  struct alignas(16) Plane {
    std::int64_t offset;
    int global;
    float weight;
  };

  template <bool general>
  struct Kernel {
    Step<Real> step;
    Tiling tiling;
    const Plane* planes;

    /// What a thread carries from plane to plane for one column. Plane k is predicted, and then
    /// plane k - 1, the "last" one, is corrected.
    struct Column {
      int place, global_j;
      Real weight;  ///< Zero on the rim.
      Vector<Real> last_m, m, older_predicted, last_predicted, last_deviates;
    };

    KARPOS_INLINE void operator()(const Team& team) const {
      const Block& block = step.block;
      const Tiling::Tile tile = tiling[team.league_rank()];
      const int thread = team.team_rank(), row_length = tiling.width() + 2, pitch = step.layout.pitch;
      // Spare threads repeat the rim's work rather than branch around it.
      const int i = min(tile.x.begin - 1 + thread % row_length, tile.x.end);
      const int first_j = tile.y.begin - 1 + thread / row_length * rows, global_i = block.x.global(i);
      const auto place = [&](int j) {
        return step.column(i) + static_cast<int>(step.row(min(j, tile.y.end + 1)));
      };
      const int west = step.column(i - 1) - step.column(i), east = step.column(i + 1) - step.column(i);
      const int south = place(first_j - 1), north = place(first_j + rows);
      const bool owns_a_column = tile.x.contains(i) && first_j < tile.y.end && first_j + rows > tile.y.begin;
      const int south_thread = first_j < tile.y.begin ? 0 : -row_length,
                north_thread = first_j + rows > tile.y.end ? 0 : row_length;
      const auto m_at = [&](const Real* at) { return load_vector<Real>(at, pitch); };
      auto* const scratch = static_cast<Real*>(team.team_shmem().get_shmem(scratch_bytes()));

      Column columns[rows];
      KARPOS_UNROLL
      for (int row = 0; row < rows; ++row) {
        const int j = first_j + row, global_j = block.y.global(j);
        const bool is_own = tile.x.contains(i) && tile.y.contains(j);
        columns[row] =
            Column{place(j), global_j,
                   is_own ? trapezoid_weight(block.x, global_i) * trapezoid_weight(block.y, global_j) : 0.0F,
                   m_at(step.before + planes[tile.z.begin - 2].offset + place(j)),
                   m_at(step.before + planes[tile.z.begin - 1].offset + place(j))};
      }

      Vector<double> sum{};
      Real *written = scratch + thread, *read = written + plane_size;
      Plane last{}, plane = planes[tile.z.begin - 1], next = planes[tile.z.begin];

      for (int k = tile.z.begin - 1; k <= tile.z.end; ++k) {
        const Plane after_next = planes[k + 2];
        const Real *here = opaque(step.before + plane.offset), *above = opaque(step.before + next.offset);
        Vector<Real> next_m[rows], deviates[rows], predicted[rows];
        KARPOS_UNROLL
        for (int row = 0; row < rows; ++row) {
          next_m[row] = m_at(above + columns[row].place);
          // Doubles leave too few threads to hide the wait for memory.
          KARPOS_UNROLL
          for (int axis = 0; std::is_same_v<Real, double> && axis < 3; ++axis)
            prefetch(step.before + after_next.offset + columns[row].place + axis * pitch);
        }
        KARPOS_UNROLL
        for (int row = 0; row < rows; ++row) {
          const Column& column = columns[row];
          const Real* centre = opaque(here + column.place);
          const Stencil<Real> m{column.m,
                                m_at(centre + west),
                                m_at(centre + east),
                                row == 0 ? m_at(here + south) : columns[row - 1].m,
                                row == rows - 1 ? m_at(here + north) : columns[row + 1].m,
                                column.last_m,
                                next_m[row]};
          deviates[row] = Vector<Real>{};
          if (!general || step.rates.noise != 0) {
            deviates[row] = normal_deviates(step.random_bits(global_i, column.global_j, plane.global))
                                .template as<Real>();
          }
          predicted[row] =
              column.m + step.rates.template change<general>(
                             0, m, deviates[row], step.local_field(0, plane.offset + column.place), pitch);
          store_vector(written + row * row_size, most_threads, predicted[row]);
        }

        if (owns_a_column && k > tile.z.begin) {
          const auto shared = [&](int row, int offset) {
            return load_vector<Real>(read + offset + row * row_size, most_threads);
          };
          Real* const corrected = opaque(step.after + last.offset);
          Vector<Real> own_sum{};
          int first_bad = rows;
          KARPOS_UNROLL
          for (int row = rows - 1; row >= 0; --row) {
            const Column& column = columns[row];
            const Stencil<Real> m{column.last_predicted,
                                  shared(row, -1),
                                  shared(row, 1),
                                  row == 0 ? shared(rows - 1, south_thread) : columns[row - 1].last_predicted,
                                  row == rows - 1 ? shared(0, north_thread) : columns[row + 1].last_predicted,
                                  column.older_predicted,
                                  predicted[row]};
            const auto change = step.rates.template change<general>(
                1, m, column.last_deviates, step.local_field(1, last.offset + column.place), pitch);
            const auto [unit, is_valid] = heun_result<Real>(column.last_m, column.last_predicted, change);
            if (column.weight == 0) continue;
            store_vector(corrected + column.place, pitch, unit);
            own_sum = own_sum + column.weight * unit;
            if (!is_valid) first_bad = row;
          }
          sum = sum + static_cast<double>(last.weight) * own_sum.template as<double>();
          if (first_bad < rows)
            keep_lowest(step.tally->first_bad, block.global_index(i, first_j + first_bad, k - 1));
        }
        team.team_barrier();

        KARPOS_UNROLL
        for (int row = 0; row < rows; ++row) {
          Column& column = columns[row];
          column = Column{column.place, column.global_j,       column.weight,  column.m,
                          next_m[row],  column.last_predicted, predicted[row], deviates[row]};
        }
        last = plane;
        plane = next;
        next = after_next;
        Real* const free = read;
        read = written;
        written = free;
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
    }
  };

 private:
  // Scratch holds two planes of predictions, so that one barrier a plane is enough.
  static constexpr int row_size = 3 * most_threads, plane_size = rows * row_size;
  KARPOS_INLINE static constexpr int scratch_bytes() { return 2 * plane_size * sizeof(Real); }

  Tiling tiling_;
  Kokkos::View<Plane*> planes_;
};

}  // namespace karpos::micromagnetics::llg3d
