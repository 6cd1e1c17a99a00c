#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "grid/axis_order.hpp"
#include "parallel/communicator.hpp"
#include "parallel/loops.hpp"
#include "parallel/vector.hpp"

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

/// For each axis in memory, the input's axis that it stands for.
using AxisOrder = Vector<int>;

inline constexpr AxisOrder given_order{0, 1, 2};

/// This rank's box of a Cartesian grid, for any number of ranks. Its x, y and z are the axes in memory, as
/// fields and kernels know them. Files, expressions and messages keep to the input's.
struct Block {
  Axis x, y, z;
  AxisOrder order{0, 1, 2};

  /// Cuts the grid so that the largest box, counted with its halo, is as small as can be. The points and the
  /// edges are in the input's order.
  static Block of(const Extent& points, const std::array<Edge, 3>& edges, int rank, int ranks,
                  const std::array<int, 3>& order = {0, 1, 2});

  /// Cuts y or z alone, whichever is longer, so that rows stay whole.
  static Block slab(const Extent& points, const std::array<Edge, 3>& edges, int rank, int ranks,
                    const std::array<int, 3>& order = {0, 1, 2});

  /// The axis in memory that stands for one of the input's.
  KARPOS_INLINE int stored_axis(int given) const { return order.x == given ? 0 : order.y == given ? 1 : 2; }

  /// Values for the input's axes, in the order of memory.
  template <class Value>
  std::array<Value, 3> stored(const std::array<Value, 3>& given) const {
    return in_order(given, to_array(order));
  }

  /// Values for the axes in memory, in the input's order.
  template <class Value>
  KARPOS_INLINE Vector<Value> given(const Value& along_x, const Value& along_y, const Value& along_z) const {
    const auto along = [&](int axis) {
      return order.x == axis ? along_x : order.y == axis ? along_y : along_z;
    };
    return {along(0), along(1), along(2)};
  }

  /// The same box with its axes in the input's order.
  Block as_given() const {
    const auto axes = given(x, y, z);
    return {axes.x, axes.y, axes.z};
  }

  const Axis& operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  Extent extent() const { return {x.count, y.count, z.count}; }
  Extent global_extent() const { return {x.points, y.points, z.points}; }

  /// The rank that differs from this one only in its part along `axis`.
  int rank_at(int axis, int part) const;

  /// A point's place on the whole grid, with the input's x fastest, from its local indices.
  KARPOS_INLINE std::int64_t global_index(int i, int j, int k) const {
    const auto at = given(x.begin + i, y.begin + j, z.begin + k),
               points = given(x.points, y.points, z.points);
    return (std::int64_t{at.z} * points.y + at.y) * points.x + at.x;
  }

  /// "(i, j, k)" for a place on the whole grid.
  std::string describe(std::int64_t index) const;
};

}  // namespace karpos
