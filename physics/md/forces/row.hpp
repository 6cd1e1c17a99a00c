#pragma once

#include "parallel/indexed.hpp"
#include "parallel/masks.hpp"
#include "parallel/reduce.hpp"

namespace karpos::md {

/// Some atoms of a cluster; there may be none.
struct Neighbours {
  int cluster;
  std::uint32_t lanes;
};

/// An atom's neighbours, by rising cluster, to be written or read in order. `append` counts on past the
/// capacity, but then only writes over the last entry.
template <int width>
struct Row {
  using Entry = Neighbours;
  Entry* entries;
  int start;  ///< No cluster of the row is lower.

  KARPOS_INLINE Neighbours read(int at) const { return entries[at]; }
  KARPOS_INLINE void drop(int at, int lane) const { entries[at].lanes &= ~(1U << lane); }

  /// An empty entry is written, but not counted, which saves a branch.
  KARPOS_INLINE void append(int& length, int capacity, Neighbours found) const {
    entries[min(length, capacity - 1)] = found;
    length += found.lanes != 0 ? 1 : 0;
  }
};

/// With clusters of one, the lists are most of the memory. An entry is then the step from the one before, and
/// a bit for its lane. Entries lie `warp_size` apart, so that a warp reads its rows side by side.
template <>
struct Row<1> {
  using Entry = std::uint16_t;
  static constexpr int longest_step = 0x7fff, entries_ahead = 8;
  Entry* entries;
  int start;

  KARPOS_INLINE Neighbours read(int at) {
    if (on_gpu) prefetch(entries + (at + entries_ahead) * warp_size);
    const unsigned entry = entries[at * warp_size];
    start += static_cast<int>(entry >> 1);
    return {start, entry & 1};
  }

  KARPOS_INLINE void drop(int at, int /*lane*/) const { entries[at * warp_size] &= ~1U; }

  KARPOS_INLINE void append(int& length, int capacity, Neighbours found) {
    for (bool is_due = found.lanes != 0; is_due; ++length) {
      const int step = min(found.cluster - start, int{longest_step});
      start += step;
      is_due = start < found.cluster;
      entries[min(length, capacity - 1) * warp_size] = static_cast<Entry>(2 * step + (is_due ? 0 : 1));
    }
  }
};

}  // namespace karpos::md
