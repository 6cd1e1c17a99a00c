#pragma once

#include "parallel/indexed.hpp"
#include "parallel/masks.hpp"
#include "parallel/warp.hpp"

namespace karpos::md {

/// Some atoms of a cluster; there may be none.
struct Neighbours {
  int cluster;
  std::uint32_t lanes;
};

/// An atom's neighbours, by rising cluster, to be written or read in order. The lists are much of the memory,
/// so an entry holds only the step from the cluster before, and its lanes.
template <int width>
struct Row {
  struct Bundle {
    std::uint16_t step, lanes;
  };

  /// Entries in a `Bundle`, which is read or written at once.
  static constexpr int bundled = 1;
  static constexpr int longest_step = 0xffff;

  Bundle* bundles;
  int cluster;  ///< Of the last entry so far.

  KARPOS_INLINE void read(int at, Neighbours* found) {
    cluster += bundles[at].step;
    *found = {cluster, bundles[at].lanes};
  }

  KARPOS_INLINE void drop(int at, int /*entry*/, int lane) const { bundles[at].lanes &= ~(1U << lane); }

  /// It counts on past the capacity, but then only writes over the last bundle.
  KARPOS_INLINE void append(int& length, int capacity, Neighbours found) {
    for (; __builtin_expect(found.cluster - cluster > longest_step, 0); cluster += longest_step)
      bundles[min(length++, capacity - 1)] = {longest_step, 0};
    bundles[min(length++, capacity - 1)] = {static_cast<std::uint16_t>(found.cluster - cluster),
                                            static_cast<std::uint16_t>(found.lanes)};
    cluster = found.cluster;
  }

  KARPOS_INLINE void close(int& /*length*/, int /*capacity*/) {}
};

/// A row of single atoms. An entry is 15 bits of step and one lane. Bundles lie `warp_size` apart, so that a
/// warp reads its rows side by side.
template <>
struct Row<1> {
  struct alignas(16) Bundle {
    std::uint32_t words[4];
  };

  static constexpr int bundled = 8;
  static constexpr int longest_step = 0x7fff;

  Bundle* bundles;
  int cluster;
  Bundle filling{};  ///< Entries are shifted in from the top.
  int filled = 0;

  KARPOS_INLINE Bundle bundle(int at) const {
    if (on_gpu) prefetch(bundles + (at + 2) * warp_size);
    return bundles[at * warp_size];
  }

  KARPOS_INLINE void read(int at, Neighbours* found) { unpack(bundle(at), found); }

  KARPOS_INLINE void unpack(const Bundle packed, Neighbours* found) {
    KARPOS_UNROLL
    for (int entry = 0; entry < bundled; ++entry) {
      const std::uint32_t bits = packed.words[entry / 2] >> entry % 2 * 16;
      cluster += static_cast<int>(bits & longest_step);
      found[entry] = {cluster, bits >> 15 & 1};
    }
  }

  KARPOS_INLINE void drop(int at, int entry, int /*lane*/) const {
    bundles[at * warp_size].words[entry / 2] &= ~(0x8000U << entry % 2 * 16);
  }

  KARPOS_INLINE void append(int& length, int capacity, Neighbours found) {
    for (; __builtin_expect(found.cluster - cluster > longest_step, 0); cluster += longest_step)
      push(length, capacity, longest_step);
    push(length, capacity, found.cluster - cluster + (found.lanes << 15));
    cluster = found.cluster;
  }

  /// Fills the last bundle with empty entries.
  KARPOS_INLINE void close(int& length, int capacity) {
    while (filled > 0) push(length, capacity, 0);
  }

 private:
  KARPOS_INLINE void push(int& length, int capacity, std::uint32_t bits) {
    KARPOS_UNROLL
    for (int word = 0; word < 4; ++word)
      filling.words[word] = filling.words[word] >> 16 | (word < 3 ? filling.words[(word + 1) % 4] : bits)
                                                            << 16;
    if (++filled < bundled) return;
    bundles[min(length++, capacity - 1) * warp_size] = filling;
    filled = 0;
  }
};

}  // namespace karpos::md
