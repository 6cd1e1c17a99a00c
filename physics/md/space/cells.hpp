#pragma once

#include "md/space/atoms.hpp"

namespace karpos::md {

/// Something to be sorted into cells.
struct CellKey {
  float height;
  int index, cell, item;
};

/// Columns along z, each cut into low cells. Points outside count as in the nearest cell.
struct Cells {
  Vec low, size, inverse_size;
  Vector<int> counts;

  /// Columns in which `stack` atoms at this density fill a cube. There are at most 16 cells for each item.
  static Cells over(const Region& region, double density, int stack, int items);

  KARPOS_INLINE int along(int axis, double coordinate) const {
    return static_cast<int>(min(max((coordinate - low[axis]) * inverse_size[axis], 0.0), counts[axis] - 1.0));
  }

  /// Each column ends in a spare cell, for padding.
  KARPOS_INLINE int first_of(int x, int y) const { return (x * counts.y + y) * (counts.z + 1); }
  int total() const { return first_of(counts.x, 0); }

  KARPOS_INLINE CellKey key(const Vec& position, int index) const {
    return {static_cast<float>(position.z), index,
            first_of(along(0, position.x), along(1, position.y)) + along(2, position.z), 0};
  }
};

/// Orders items by column and then by height. The order depends on the keys alone, not on threads.
class CellSort {
 public:
  /// Where the caller puts the keys of the next sort.
  CellKey* keys(int items);

  /// Returns the number of places, with each column padded to a multiple of `multiple`.
  int count(const Cells& cells, int items, int multiple);

  /// Finds the order, after `count`.
  void arrange(int items);

  /// The first place of each cell.
  const int* offsets() const { return offsets_.data(); }

  /// The item at each place; -1 for padding.
  const int* order() const { return order_.data(); }

 private:
  Buffer<CellKey> keys_, binned_;
  Buffer<int> offsets_, order_;
  int places_ = 0;
};

}  // namespace karpos::md
