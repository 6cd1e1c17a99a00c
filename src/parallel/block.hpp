#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "parallel/communicator.hpp"
#include "parallel/loops.hpp"

namespace karpos {

/// What lies past the ends of an axis.
enum class Edge {
  periodic,  ///< Point n is point 0.
  mirror,    ///< Point -1 is point 1: a reflection about the end point.
  open,      ///< Nothing: the module fills those ghosts itself.
};

/// The indices from `begin` up to, but not including, `end`.
struct Interval {
  int begin = 0, end = 0;

  KARPOS_INLINE int size() const { return end - begin; }
  KARPOS_INLINE bool contains(int index) const { return index >= begin && index < end; }

  /// Part number `part` of `count` indices dealt into `parts` runs whose sizes differ by at most one.
  KARPOS_INLINE static Interval share(int count, int parts, int part) {
    const int size = count / parts, larger = count - size * parts;
    return {part * size + min(part, larger), (part + 1) * size + min(part + 1, larger)};
  }
};

/// One axis of a rank's block. Local indices start at 0 on the block's first point.
struct Axis {
  int points = 1;            ///< On the whole grid.
  int begin = 0, count = 1;  ///< This rank's share; it may be empty.
  int parts = 1, part = 0;
  Edge edge = Edge::mirror;

  /// The point of the grid that a global index stands for, once wrapped or reflected.
  KARPOS_INLINE int fold(int index) const {
    if (points == 1) return 0;
    while (index < 0 || index >= points) {
      if (edge == Edge::periodic) {
        index += index < 0 ? points : -points;
      } else {
        index = index < 0 ? -index : 2 * (points - 1) - index;
      }
    }
    return index;
  }

  KARPOS_INLINE int global(int local) const { return fold(begin + local); }

  KARPOS_INLINE bool is_on_grid(int local) const { return begin + local >= 0 && begin + local < points; }

  /// The part that holds a point of the grid.
  int owner(int index) const;
};

/// This rank's box of a Cartesian grid, for any number of ranks.
struct Block {
  Axis x, y, z;

  /// Cuts the grid so that the largest box, counted with its halo, is as small as can be.
  static Block of(const Extent& points, const std::array<Edge, 3>& edges, int rank, int ranks);

  /// Cuts y or z alone, whichever is longer, so that rows stay whole.
  static Block slab(const Extent& points, const std::array<Edge, 3>& edges, int rank, int ranks);

  const Axis& operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  Extent extent() const { return {x.count, y.count, z.count}; }
  Extent global_extent() const { return {x.points, y.points, z.points}; }

  /// The rank that differs from this one only in its part along `axis`.
  int rank_at(int axis, int part) const;

  /// A point's place on the whole grid, x fastest, from its local indices.
  KARPOS_INLINE std::int64_t global_index(int i, int j, int k) const {
    return (std::int64_t{z.begin + k} * y.points + y.begin + j) * x.points + x.begin + i;
  }

  /// "(i, j, k)" for a place on the whole grid.
  std::string describe(std::int64_t index) const;
};

}  // namespace karpos
