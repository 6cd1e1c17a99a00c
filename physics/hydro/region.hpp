#pragma once

#include <algorithm>
#include <array>

#include "hydro/cursor.hpp"
#include "parallel/profile.hpp"

namespace karpos::hydro {

/// A box of local indices.
struct Region : std::array<Interval, 3> {
  static Region of(const Block& block) {
    return {{{{0, block.x.count}, {0, block.y.count}, {0, block.z.count}}}};
  }

  Extent extent() const {
    return {std::max((*this)[0].size(), 0), std::max((*this)[1].size(), 0), std::max((*this)[2].size(), 0)};
  }

  Region with(int axis, const Interval& indices) const {
    Region changed = *this;
    changed[axis] = indices;
    return changed;
  }

  Region grown(int axis, int below, int above) const {
    return with(axis, {(*this)[axis].begin - below, (*this)[axis].end + above});
  }

  /// Along each of the first D axes.
  template <int D>
  Region grown(int below, int above) const {
    const Region flat = grown(0, below, above).grown(1, below, above);
    return D == 2 ? flat : flat.grown(2, below, above);
  }

  /// The smallest box that holds both.
  friend Region operator|(Region a, const Region& b) {
    for (int axis = 0; axis < 3; ++axis)
      a[axis] = {std::min(a[axis].begin, b[axis].begin), std::max(a[axis].end, b[axis].end)};
    return a;
  }

  friend Region operator&(Region a, const Region& b) {
    for (int axis = 0; axis < 3; ++axis)
      a[axis] = {std::max(a[axis].begin, b[axis].begin), std::min(a[axis].end, b[axis].end)};
    return a;
  }
};

/// A kernel's name, and for each cell the doubles that it reads and writes, and its operations.
struct Labelled {
  std::string label;
  double values, flops;

  void note_cost(const Region& region) const {
    karpos::note_cost(label, Cost::of<double>(values, flops) * static_cast<double>(volume(region.extent())));
  }
};

/// Of a GPU's blocks of 128 threads. With more registers, a stencil gains less than it loses in threads.
inline constexpr int resident_blocks = 8;

/// Turns a loop's indices, which start at zero, into a cursor in a region.
template <int D, class T, class Kernel>
struct InRegion {
  Kernel kernel;
  int first_i, first_j, first_k;

  InRegion(const Region& region, const Kernel& body)
      : kernel(body), first_i(region[0].begin), first_j(region[1].begin), first_k(region[2].begin) {}

  KARPOS_INLINE auto operator()(int i, int j, int k) const {
    return kernel(Cursor<D, T>{{first_i + i, first_j + j, first_k + k}});
  }
};

/// Calls `kernel(cursor)` for each single cell of a region, on all threads.
template <int D, class Kernel>
void for_each_cell(const std::string& label, const Region& region, const Kernel& kernel) {
  for_each_point(label, region.extent(), InRegion<D, double, Kernel>(region, kernel));
}

}  // namespace karpos::hydro
