#pragma once

// How the kernels of both schemes name their neighbours.
#include "parallel/field.hpp"

namespace karpos::hydro {

/// What a kernel computes with: a pack of cells along x on a CPU, and one cell on a GPU.
using Lanes = Pack<double>;

/// One quantity on the grid. A layer is a row in 2D and a plane in 3D. A slab is either a whole array,
/// or a ring of the few layers that a CPU thread has in hand.
struct Slab {
  double* origin = nullptr;
  int row_stride = 0, layer_stride = 0;
  int layer_mask = -1;

  template <int D>
  static Slab of(const Field<double>& field, int component) {
    return {field.at(0, 0, 0, component), static_cast<int>(field.row_stride),
            static_cast<int>(D == 2 ? field.row_stride : field.plane_stride)};
  }
};

/// A place on the grid, by local index. Face i and node i are on the lower side of cell i.
template <int D, class T = Lanes>
struct Cursor {
  int index[3];
  int shift[3]{};  ///< The part of the index that moves have added, which the compiler knows.

  KARPOS_INLINE Cursor moved(int axis, int steps) const {
    const int x = axis == 0 ? steps : 0, y = axis == 1 ? steps : 0, z = axis == 2 ? steps : 0;
    return {{index[0] + x, index[1] + y, index[2] + z}, {shift[0] + x, shift[1] + y, shift[2] + z}};
  }

  /// From a slab's origin.
  KARPOS_INLINE std::int64_t offset(const Slab& slab) const {
    const int layer = on_gpu ? index[D - 1] : index[D - 1] & slab.layer_mask;
    return std::int64_t{layer} * slab.layer_stride + (D == 3 ? index[1] * slab.row_stride : 0) + index[0];
  }

  /// `like` has the same strides. A GPU forms one address for a slab, and adds each shift to that.
  KARPOS_INLINE double* address(const Slab& slab, const Slab& like) const {
    if constexpr (!on_gpu) return slab.origin + offset(like);
    const Cursor start{{index[0] - shift[0], index[1] - shift[1], index[2] - shift[2]}},
        moves{{0, shift[1], shift[2]}};
    return opaque(slab.origin + start.offset(like)) + moves.offset(like) + shift[0];
  }

  KARPOS_INLINE double* address(const Slab& slab) const { return address(slab, slab); }

  KARPOS_INLINE T operator[](const Slab& slab) const { return load<T>(address(slab)); }
  KARPOS_INLINE void set(const Slab& slab, T value) const { store(address(slab), value); }

  /// The sum of `term(cursor)` over this place and those `step` away along any of the axes but `fixed`:
  /// the corners of a face for a step of 1, or the cells around a node for -1. A `fixed` of D frees all.
  template <int fixed, int step, int axis = 0, class Term>
  KARPOS_INLINE T sum_over_corners(const Term& term) const {
    if constexpr (axis == D) {
      return term(*this);
    } else if constexpr (axis == fixed) {
      return sum_over_corners<fixed, step, axis + 1>(term);
    } else {
      return sum_over_corners<fixed, step, axis + 1>(term) +
             moved(axis, step).template sum_over_corners<fixed, step, axis + 1>(term);
    }
  }

  template <int fixed, int step>
  KARPOS_INLINE T mean_over_corners(const Slab& slab) const {
    constexpr double corners = 1 << (fixed == D ? D : D - 1);
    return T(1 / corners) *
           sum_over_corners<fixed, step>([&](const Cursor& corner) KARPOS_INLINED { return corner[slab]; });
  }
};

template <int number>
struct Constant {
  static constexpr int value = number;
  KARPOS_INLINE constexpr operator int() const { return number; }
};

/// Calls `body` with each of the constants 0 to count - 1, so that axes can be template arguments.
template <int count, int next = 0, class Body>
KARPOS_INLINE void for_constant(const Body& body) {
  if constexpr (next < count) {
    body(Constant<next>{});
    for_constant<count, next + 1>(body);
  }
}

}  // namespace karpos::hydro
