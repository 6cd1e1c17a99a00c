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

/// The lists are much of the memory, so an entry holds only the step from the cluster before, and its lanes.
template <int width>
struct RowEntry {
  static constexpr int longest_step = 0xffff;
  std::uint16_t step_bits, lane_bits;

  KARPOS_INLINE static RowEntry of(int step, std::uint32_t lanes) {
    return {static_cast<std::uint16_t>(step), static_cast<std::uint16_t>(lanes)};
  }
  KARPOS_INLINE int step() const { return step_bits; }
  KARPOS_INLINE std::uint32_t lanes() const { return lane_bits; }
};

template <>
struct RowEntry<1> {
  static constexpr int longest_step = 0x7fff;
  std::uint16_t bits;

  KARPOS_INLINE static RowEntry of(int step, std::uint32_t lanes) {
    return {static_cast<std::uint16_t>(2 * step + lanes)};
  }
  KARPOS_INLINE int step() const { return bits >> 1; }
  KARPOS_INLINE std::uint32_t lanes() const { return bits & 1U; }
};

/// An atom's neighbours, by rising cluster, to be written or read in order. Entries lie `warp_size` apart, so
/// that a warp reads its rows side by side.
template <int width>
struct Row {
  using Entry = RowEntry<width>;
  Entry* entries;
  int cluster;  ///< Of the last entry so far.

  KARPOS_INLINE Neighbours read(int at) {
    constexpr int entries_ahead = 8;
    if (on_gpu) prefetch(entries + (at + entries_ahead) * warp_size);
    const Entry& entry = entries[at * warp_size];
    cluster += entry.step();
    return {cluster, entry.lanes()};
  }

  KARPOS_INLINE void drop(int at, int lane) const {
    Entry& entry = entries[at * warp_size];
    entry = Entry::of(entry.step(), entry.lanes() & ~(1U << lane));
  }

  /// It counts on past the capacity, but then only writes over the last entry. A CPU writes an empty entry
  /// too, without counting it, which saves a branch.
  KARPOS_INLINE void append(int& length, int capacity, Neighbours found) {
    if (on_gpu && found.lanes == 0) return;
    for (; __builtin_expect(found.cluster - cluster > Entry::longest_step, 0); cluster += Entry::longest_step)
      entries[min(length++, capacity - 1) * warp_size] = Entry::of(Entry::longest_step, 0);
    const int step = found.cluster - cluster, is_kept = found.lanes != 0 ? 1 : 0;
    entries[min(length, capacity - 1) * warp_size] = Entry::of(step, found.lanes);
    length += is_kept;
    cluster += step & -is_kept;
  }
};

}  // namespace karpos::md
