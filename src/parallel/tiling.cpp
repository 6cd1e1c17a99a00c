#include "parallel/tiling.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "parallel/warp.hpp"

namespace karpos {
namespace {

/// Tile counts worth trying along an axis: for each tile size up to `largest`, the fewest that reach it.
std::vector<int> useful_counts(int extent, int largest) {
  std::vector<int> counts;
  for (int count = divide_up(extent, std::max(1, largest)); count <= extent;) {
    counts.push_back(count);
    const int size = divide_up(extent, count);
    if (size == 1) break;
    count = divide_up(extent, size - 1);
  }
  return counts;
}

/// The cut with the least time: rounds of `workers` tiles, times `tile_cost(width, height, depth)`.
/// The height, rim included, is rounded up to a multiple of `rows`.
template <class Cost>
Tiling cheapest(const Extent& extent, const Extent& rim, int workers, int most_points, int rows,
                Cost tile_cost) {
  Tiling best{extent[0], extent[1], extent[2]};
  if (volume(extent) == 0) return best;
  double least = std::numeric_limits<double>::infinity();
  const auto counts_z = useful_counts(extent[2], extent[2]);
  for (const int tiles_x :
       useful_counts(extent[0], most_points / round_up(1 + 2 * rim[1], rows) - 2 * rim[0])) {
    const int width = divide_up(extent[0], tiles_x) + 2 * rim[0];
    for (const int tiles_y : useful_counts(extent[1], most_points / width / rows * rows - 2 * rim[1])) {
      const int height = round_up(divide_up(extent[1], tiles_y) + 2 * rim[1], rows);
      for (const int tiles_z : counts_z) {
        const std::int64_t tiles = volume({tiles_x, tiles_y, tiles_z});
        const double cost = static_cast<double>(divide_up<std::int64_t>(tiles, workers)) *
                            tile_cost(width, height, divide_up(extent[2], tiles_z) + 2 * rim[2]);
        if (cost < least && tiles <= std::numeric_limits<int>::max()) {
          least = cost;
          best = {extent[0], extent[1], extent[2], tiles_x, tiles_y, tiles_z};
        }
      }
    }
  }
  return best;
}

}  // namespace

Tiling Tiling::for_threads(const Extent& extent, const Extent& rim, int threads, int most_points) {
  constexpr double row_overhead = 1;  // starting a row costs about one more point
  return cheapest(extent, rim, threads, most_points, 1,
                  [](int width, int height, int depth) { return (width + row_overhead) * height * depth; });
}

Tiling Tiling::for_teams(const Extent& extent, const Extent& rim, int resident_teams, int most_threads,
                         int rows) {
  // Latency, not arithmetic, sets the pace of a small team; short rows waste memory transactions; and a
  // team's start and end cost about one more plane.
  constexpr double latency_share = 0.5, row_overhead = 2, team_overhead = 1;
  return cheapest(extent, rim, resident_teams, most_threads * rows, rows,
                  [=](int width, int height, int depth) {
                    const int threads = round_up(width * height / rows, warp_size);
                    return (latency_share * most_threads + threads + row_overhead * height / rows) *
                           (depth + team_overhead);
                  });
}

}  // namespace karpos
