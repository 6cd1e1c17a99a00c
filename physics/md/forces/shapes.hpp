#pragma once

// Terms that join a chain of atoms. Link n runs from atom n to atom n + 1. Each formula takes the links and
// its row of coefficients, sets `pulls` to minus the energy's gradient with each link, and returns the
// energy.
#include <numbers>

#include "md/forces/laws.hpp"
#include "parallel/vector.hpp"

namespace karpos::md {

inline constexpr std::uint32_t all_lanes = ~0U;

/// u = K (r - r0)^2.
struct Bond {
  static constexpr int atoms = 2, coefficients = 2;

  template <class T>
  KARPOS_INLINE T operator()(const Vector<T>* links, const T* row, Vector<T>* pulls) const {
    const T length = sqrt(dot(links[0], links[0])), stretch = length - row[1];
    pulls[0] = (T(-2) * row[0] * stretch / max(length, T(1e-15))) * links[0];
    return row[0] * stretch * stretch;
  }
};

/// A Lennard-Jones pair with its `PairNumber`s.
struct SpecialPair {
  static constexpr int atoms = 2, coefficients = pair_numbers;

  template <class T>
  KARPOS_INLINE T operator()(const Vector<T>* links, const T* row, Vector<T>* pulls) const {
    const T near = nearness<Forms::all>(dot(links[0], links[0]), row[squared_cutoff], all_lanes);
    const auto effect =
        lennard_jones<Forms::all>(near, [&](PairNumber which) KARPOS_INLINED { return row[which]; });
    pulls[0] = effect.strength * links[0];
    return effect.energy;
  }
};

/// A Coulomb pair with C q q' and its weight.
struct SpecialCharges {
  static constexpr int atoms = 2, coefficients = 2;
  OwnedScreening<double> owned;

  template <class T>
  KARPOS_INLINE T operator()(const Vector<T>* links, const T* row, Vector<T>* pulls) const {
    const Screening<double>& screening = owned.view;
    const T squared = max(dot(links[0], links[0]), T(1e-15));
    const auto effect = screening.between(
        squared, inverse_sqrt_below(squared, T(screening.squared_cutoff), all_lanes), row[0], row[1]);
    pulls[0] = effect.strength * links[0];
    return effect.energy;
  }
};

/// A `SpecialPair` between the ends, which is SPICA's repulsion, and then u = K (theta - theta0)^2.
struct Angle {
  static constexpr int atoms = 3, coefficients = pair_numbers + 2;

  template <class T>
  KARPOS_INLINE T operator()(const Vector<T>* links, const T* row, Vector<T>* pulls) const {
    const Vector<T> span = links[0] + links[1];
    Vector<T> repulsion;
    const T energy = SpecialPair()(&span, row, &repulsion);
    const T first = T(1) / dot(links[0], links[0]), second = T(1) / dot(links[1], links[1]),
            both = sqrt(first * second);
    const T cosine = min(max(-dot(links[0], links[1]) * both, T(-1)), T(1));
    const T bend = acos(cosine) - row[pair_numbers + 1];
    const T scale = T(-2) * row[pair_numbers] * bend / max(sqrt(T(1) - cosine * cosine), T(0.001));
    pulls[0] = repulsion + scale * (both * links[1] + (cosine * first) * links[0]);
    pulls[1] = repulsion + scale * (both * links[0] + (cosine * second) * links[1]);
    return energy + row[pair_numbers] * bend * bend;
  }
};

/// With K, n, phi0 and a flag: u = K [1 + cos(n phi - phi0)], or if it is set K (phi - phi0)^2. Trans is 180
/// degrees.
struct Dihedral {
  static constexpr int atoms = 4, coefficients = 4;

  template <class T>
  KARPOS_INLINE T operator()(const Vector<T>* links, const T* row, Vector<T>* pulls) const {
    const Vector<T> first = cross(links[0], links[1]), second = cross(links[1], links[2]);
    const T squared = max(dot(links[1], links[1]), T(1e-15)), length = sqrt(squared);
    // The small term gives atoms in a line an angle of 0.
    const T angle = atan2(length * dot(links[0], second), dot(first, second) + T(1e-30));
    const T turn(2 * std::numbers::pi), phase = row[1] * angle - row[2];
    const T twist = angle - row[2] - turn * nearbyint((angle - row[2]) / turn);
    const T slope = row[0] * select(row[3] > T(0), T(2) * twist, -row[1] * sin(phase));
    pulls[0] = (-slope * length / max(dot(first, first), T(1e-15))) * first;
    pulls[2] = (-slope * length / max(dot(second, second), T(1e-15))) * second;
    pulls[1] = (T(-1) / squared) * (dot(links[0], links[1]) * pulls[0] + dot(links[2], links[1]) * pulls[2]);
    return row[0] * select(row[3] > T(0), twist * twist, T(1) + cos(phase));
  }
};

}  // namespace karpos::md
