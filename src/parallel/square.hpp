#pragma once

#include <utility>

#include "parallel/masks.hpp"

namespace karpos {

/// As many packs as a pack has lanes. On a GPU that is one number.
template <class Real>
struct Square {
  static constexpr int size = pack_width<Real>;
  Pack<Real> rows[size];

  KARPOS_INLINE Square transposed() const {
    Square result = *this;
#if !KARPOS_GPU
    result.swap_corners<size / 2>(std::make_integer_sequence<int, size>());
#endif
    return result;
  }

#if !KARPOS_GPU
 private:
  /// Swaps the two off-diagonal corners of each square of twice this side, and goes on to the smaller ones.
  template <int side, int... lane>
  KARPOS_INLINE void swap_corners(std::integer_sequence<int, lane...> lanes) {
    using Lanes = typename Native<Real>::Type;
    KARPOS_UNROLL
    for (int row = 0; row < size; ++row) {
      if ((row & side) != 0) continue;
      const auto upper = same_bits<Lanes>(rows[row]), lower = same_bits<Lanes>(rows[row | side]);
      rows[row] = same_bits<Pack<Real>>(
          __builtin_shufflevector(upper, lower, ((lane & side) == 0 ? lane : size + lane - side)...));
      rows[row | side] = same_bits<Pack<Real>>(
          __builtin_shufflevector(upper, lower, ((lane & side) == 0 ? lane + side : size + lane)...));
    }
    if constexpr (side > 1) swap_corners<side / 2>(lanes);
  }
#endif
};

/// `values` in the first `count` lanes, and zero in the others.
template <class T>
KARPOS_INLINE T first_lanes(T values, int count) {
  using Real = LaneOf<T>;
  Real numbers[width_of<T>];
  KARPOS_UNROLL
  for (int index = 0; index < width_of<T>; ++index) numbers[index] = static_cast<Real>(index);
  return select(load<T>(numbers) < T(static_cast<Real>(count)), values, T(0));
}

}  // namespace karpos
