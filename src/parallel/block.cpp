#include "parallel/block.hpp"

#include <limits>

#include "base/text.hpp"

namespace karpos {
namespace {

Extent choose_parts(const Extent& points, int ranks) {
  constexpr double halo_layers = 4;
  Extent best{};
  double least = std::numeric_limits<double>::infinity();
  // On a tie the first wins, which cuts z and keeps rows long.
  for (int along_x = 1; along_x <= ranks; ++along_x) {
    if (ranks % along_x != 0) continue;
    for (int along_y = 1; along_y <= ranks / along_x; ++along_y) {
      if (ranks / along_x % along_y != 0) continue;
      const Extent parts{along_x, along_y, ranks / along_x / along_y};
      double cost = 1;
      for (int axis = 0; axis < 3; ++axis) {
        cost *= divide_up(points[axis], parts[axis]) + (parts[axis] > 1 ? halo_layers : 0);
      }
      if (cost < least) {
        least = cost;
        best = parts;
      }
    }
  }
  return best;
}

Block cut_into(const Extent& parts, const Extent& points, const std::array<Edge, 3>& edges, int rank,
               const std::array<int, 3>& order) {
  std::array<Axis, 3> axes;
  for (int axis = 0; axis < 3; ++axis) {
    const int part = rank % parts[axis];
    rank /= parts[axis];
    const auto share = Interval::share(points[axis], parts[axis], part);
    axes[axis] = {points[axis], share.begin, share.size(), parts[axis], part, edges[order[axis]]};
  }
  return {axes[0], axes[1], axes[2], to_vector(order)};
}

}  // namespace

int Axis::owner(int index) const {
  const int size = points / parts, larger = points % parts;
  return index < larger * (size + 1) ? index / (size + 1) : (index - larger) / size;
}

Block Block::of(const Extent& points, const std::array<Edge, 3>& edges, int rank, int ranks,
                const std::array<int, 3>& order) {
  const Extent stored = in_order(points, order);
  return cut_into(choose_parts(stored, ranks), stored, edges, rank, order);
}

Block Block::slab(const Extent& points, const std::array<Edge, 3>& edges, int rank, int ranks,
                  const std::array<int, 3>& order) {
  const Extent stored = in_order(points, order);
  return cut_into(stored[1] > stored[2] ? Extent{1, ranks, 1} : Extent{1, 1, ranks}, stored, edges, rank,
                  order);
}

int Block::rank_at(int axis, int part) const {
  Extent place{x.part, y.part, z.part};
  place[axis] = part;
  return place[0] + x.parts * (place[1] + y.parts * place[2]);
}

std::string Block::describe(std::int64_t index) const {
  const Extent points = as_given().global_extent();
  return text('(', index % points[0], ", ", index / points[0] % points[1], ", ",
              index / points[0] / points[1], ')');
}

}  // namespace karpos
