#pragma once

#include "parallel/block.hpp"

namespace karpos {

/// A box cut into tiles of nearly equal size. A fused stencil recomputes a rim around each tile, so the
/// cut trades that waste against balance. It follows from sizes alone, never from timing.
struct Tiling {
  struct Tile {
    Interval x, y, z;
  };

  int extent_x = 0, extent_y = 0, extent_z = 0;
  int tiles_x = 1, tiles_y = 1, tiles_z = 1;

  KARPOS_INLINE int count() const {
    return extent_x > 0 && extent_y > 0 && extent_z > 0 ? tiles_x * tiles_y * tiles_z : 0;
  }

  /// The largest tile's size.
  KARPOS_INLINE int width() const { return divide_up(extent_x, tiles_x); }
  KARPOS_INLINE int height() const { return divide_up(extent_y, tiles_y); }

  KARPOS_INLINE Tile operator[](int index) const {
    return {Interval::share(extent_x, tiles_x, index % tiles_x),
            Interval::share(extent_y, tiles_y, index / tiles_x % tiles_y),
            Interval::share(extent_z, tiles_z, index / tiles_x / tiles_y)};
  }

  /// For CPU threads that each march through a tile along z. With its rim, one plane of a tile has at most
  /// `most_points` points, which is what stays in cache.
  static Tiling for_threads(const Extent& extent, const Extent& rim, int threads, int most_points);

  /// For GPU teams of `most_threads` at most, whose threads each take `rows` points of a tile's plane and
  /// rim. The device runs `resident_teams` of them at once.
  static Tiling for_teams(const Extent& extent, const Extent& rim, int resident_teams, int most_threads,
                          int rows);
};

}  // namespace karpos
