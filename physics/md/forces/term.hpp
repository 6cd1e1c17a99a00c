#pragma once

#include <memory>

#include "md/space/atoms.hpp"
#include "parallel/tally.hpp"

namespace karpos::md {

/// Places in a `Tally`. A tensor's go xx, yy, zz, xy, xz, yz.
enum Sum {
  vdw_energy,
  real_energy,
  mesh_energy,
  bond_energy,
  angle_energy,
  dihedral_energy,
  virial_sum,
  kinetic_sum = virial_sum + 6,
  momentum_sum = kinetic_sum + 6,
  spare_sum = momentum_sum + 3,
  all_sums = spare_sum + 4
};

template <std::size_t count>
constexpr std::array<int, count> sums_from(int first) {
  std::array<int, count> places{};
  for (int& place : places) place = first++;
  return places;
}

enum class Wanted {
  forces,
  pressure,     ///< Also the diagonal of the virial.
  measurement,  ///< The energies and the whole virial. The forces are left alone, so measuring changes no
                ///< run.
};

/// An energy and then a virial.
inline constexpr int detail_count = 7;

/// An atom's even share of each term that it is in.
struct Details {
  double values[detail_count];
};

inline std::array<int, detail_count> detail_sums(Sum energy) {
  auto places = sums_from<detail_count>(virial_sum - 1);
  places[0] = energy;
  return places;
}

/// Adds the virial of a force that acts across `apart` to the six values.
template <class T>
KARPOS_INLINE void add_virial(T* virial, const Vector<T>& apart, const Vector<T>& force) {
  const T products[] = {apart.x * force.x, apart.y * force.y, apart.z * force.z,
                        apart.x * force.y, apart.x * force.z, apart.y * force.z};
  KARPOS_UNROLL
  for (int part = 0; part < 6; ++part) virial[part] += products[part];
}

/// What a term may know of its rank when the lists are built.
struct Surroundings {
  Region block;
  double density, skin;
  const int* places;  ///< `Domain::places`
};

/// One part of the potential.
class Term {
 public:
  Term() = default;
  Term(const Term&) = delete;
  Term& operator=(const Term&) = delete;
  virtual ~Term() = default;

  /// Makes its lists from the anchors. Returns false if it needs visitors from further away.
  virtual bool rebuild(const Atoms& atoms, const Surroundings& around) = 0;

  /// Adds to the forces or, in a measurement, to `details` if that is not null.
  virtual void add(const Atoms& atoms, Wanted wanted, Details* details, Tally& tally) = 0;
};

}  // namespace karpos::md
