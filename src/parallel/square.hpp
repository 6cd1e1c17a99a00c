#pragma once

#include <utility>

#include "parallel/masks.hpp"

namespace karpos {

/// A copy that passes through one register. GCC moves a structure of packs in halves of registers, which the
/// next load of a whole one has to wait for.
template <class T>
KARPOS_INLINE T copied(const T& values) {
  if constexpr (Scalar<T>) {
    return values;
  } else {
    return values.data;
  }
}

/// As many packs as a pack has lanes. On a GPU that is one number.
template <class Real>
struct Square {
  static constexpr int size = pack_width<Real>;
  Pack<Real> rows[size];

  KARPOS_INLINE void transpose() {
#if !KARPOS_GPU
    swap_corners<size / 2>(std::make_integer_sequence<int, size>());
#endif
  }

#if !KARPOS_GPU
 private:
  /// Swaps the two off-diagonal corners of each square of twice this side, and goes on to the smaller ones.
  template <int side, int... lane>
  KARPOS_INLINE void swap_corners(std::integer_sequence<int, lane...> lanes) {
    KARPOS_UNROLL
    for (int row = 0; row < size; ++row) {
      if ((row & side) != 0) continue;
      // A pack's register is a vector type of the compiler's, which has the shuffles that xsimd 8 lacks.
      const auto upper = rows[row].data, lower = rows[row | side].data;
      rows[row].data =
          __builtin_shufflevector(upper, lower, ((lane & side) == 0 ? lane : size + lane - side)...);
      rows[row | side].data =
          __builtin_shufflevector(upper, lower, ((lane & side) == 0 ? lane + side : size + lane)...);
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
