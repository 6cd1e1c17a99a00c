#pragma once

#include "md/space/atoms.hpp"

namespace karpos::md {

/// The planes that cut the box into one block for each rank.
struct Blocks {
  static constexpr int most_parts = 64;  ///< Along an axis.

  Vector<int> parts;
  const double*
      cuts;  ///< For each axis in turn, the fractions of the box at which its parts start, and then 1.

  KARPOS_INLINE const double* cuts_of(int axis) const {
    return cuts + (axis > 0 ? parts.x + 1 : 0) + (axis > 1 ? parts.y + 1 : 0);
  }
  KARPOS_INLINE int rank_of(const Vector<int>& part) const {
    return part.x + parts.x * (part.y + parts.y * part.z);
  }
  Vector<int> part_of(int rank) const {
    return {rank % parts.x, rank / parts.x % parts.y, rank / parts.x / parts.y};
  }

  KARPOS_INLINE int owner(const Vec& fractions) const {
    Vector<int> part{};
    KARPOS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      while (part[axis] + 1 < parts[axis] && cuts_of(axis)[part[axis] + 1] <= fractions[axis]) ++part[axis];
    }
    return rank_of(part);
  }

  /// Along each axis, a bit for each part within `reach` of some image of a point. Both are fractions of the
  /// box.
  KARPOS_INLINE Vector<std::uint64_t> parts_near(const Vec& fractions, const Vec& reach) const {
    Vector<std::uint64_t> near{};
    KARPOS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double* const edges = cuts_of(axis);
      for (int part = 0; part < parts[axis]; ++part) {
        const double from_middle = fractions[axis] - (edges[part] + edges[part + 1]) / 2;
        if (abs(from_middle - nearbyint(from_middle)) <= (edges[part + 1] - edges[part]) / 2 + reach[axis])
          near[axis] |= std::uint64_t{1} << part;
      }
    }
    return near;
  }
};

KARPOS_INLINE Vec fractions_of(const Vec& position, const Vec& lengths) {
  return position / lengths + same_on_all_axes(0.5);
}

/// Parts along each axis that leave the least surface, for halos of this depth.
Vector<int> choose_parts(const Vec& lengths, double reach, int ranks);

/// Cuts that leave as many anchors in each slice as in the next.
std::vector<double> balanced_cuts(const Vector<int>& parts, const Vec* anchors, int count, const Vec& lengths,
                                  const Communicator& ranks);

}  // namespace karpos::md
