#pragma once

#include "md/model/system.hpp"
#include "parallel/indexed.hpp"
#include "parallel/vector.hpp"

namespace karpos::md {

using Vec = Vector<double>;

/// What never changes, on the device. An atom's index is its place in the order of the ids.
struct Species {
  Buffer<int> type;  ///< By index, as is the charge.
  Buffer<double> charge, mass_of_type;
};

/// All that an atom takes with it to another rank or into a checkpoint.
struct Traveller {
  Vec position, anchor, velocity;
  Vector<float> descent;
  Vector<int> image;
  int index;
};

/// A rank's own atoms, followed by visitors: those of other ranks that are within reach. Positions count from
/// the centre of the box, which stays fixed, and are wrapped only when the lists are built.
struct Atoms {
  int own = 0, count = 0;
  Vec lengths{}, anchor_lengths{};

  Buffer<int> index;
  Buffer<Vec> position;
  Buffer<Vec> anchor;  ///< The position at the last build of the lists, in the box of that time.

  // For its own atoms alone.
  Buffer<Vec> velocity, force;
  Buffer<Vector<float>> descent;  ///< The minimiser's velocity.
  Buffer<Vector<int>> image;
  Buffer<double> mass;

  KARPOS_INLINE Traveller get(int atom) const {
    return {position(atom), anchor(atom), velocity(atom), descent(atom), image(atom), index(atom)};
  }

  KARPOS_INLINE void put(int atom, const Traveller& traveller) const {
    position(atom) = traveller.position;
    anchor(atom) = traveller.anchor;
    velocity(atom) = traveller.velocity;
    descent(atom) = traveller.descent;
    image(atom) = traveller.image;
    index(atom) = traveller.index;
  }
};

struct Region {
  Vec low, high;
};

KARPOS_INLINE Vec same_on_all_axes(double value) { return {value, value, value}; }
inline double volume(const Vec& lengths) { return lengths.x * lengths.y * lengths.z; }
inline double least(const Vec& values) { return std::min({values.x, values.y, values.z}); }

}  // namespace karpos::md
