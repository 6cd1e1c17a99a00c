#pragma once

#include <numbers>
#include <optional>

#include "md/model/system.hpp"

namespace karpos::md {

inline constexpr double degree = std::numbers::pi / 180;

/// u = A epsilon [(sigma/r)^n - (sigma/r)^m] inside the cut-off, where A makes the least value -epsilon.
struct PairLaw {
  int n = 12, m = 6;
  double epsilon = 0, sigma = 0, cutoff = 0;

  /// Where u is least.
  double well() const;
  double energy_at(double distance) const;

  /// Every form as one sum, -r du/dr = sum of c_k r^-k, with c_k in the order of `powers`.
  static constexpr std::array powers{12, 9, 6, 4, 5};
  std::array<double, powers.size()> coefficients() const;

  friend bool operator==(const PairLaw&, const PairLaw&) = default;
};

/// A bond, u = K (r - rest)^2, or an angle, u = K (theta - rest)^2.
struct Spring {
  double stiffness = 0, rest = 0;
  bool is_spica = false;
};

/// u = K [1 + cos(n phi - phase)], or K (phi - phase)^2.
struct Torsion {
  double stiffness = 0, multiplicity = 0, phase = 0;
  bool is_quadratic = false;
};

enum class Mixing { none, geometric, arithmetic, sixthpower };

/// For atoms one, two and three bonds apart.
using Weights = std::array<double, 3>;

/// Parameters by type. All that the system uses are given.
struct ForceField {
  std::vector<double> masses;
  std::vector<std::string> names;  ///< Of the atom types; a number where there is none.

  std::vector<PairLaw> laws;
  /// Places in `laws`, or -1. Row i starts at the pair (i, i), and ends with the last pair that is given.
  std::vector<std::vector<int>> law_of_pair;
  Mixing mixing = Mixing::none;
  bool is_shifted = false, has_tail = false;

  double coulomb_cutoff = 0;  ///< 0 without Coulomb forces.
  double dielectric = 1;

  Weights pair_weights{}, coulomb_weights{};
  bool trims_by_angles = false;  ///< `angle yes`

  std::vector<std::optional<Spring>> bonds, angles;
  std::vector<std::optional<Torsion>> dihedrals;
  std::array<bool, kinds> is_hybrid{};  ///< Files then name the style of each type.
  bool angles_repel = false;            ///< The ends of SPICA angles.

  /// As given, or mixed.
  std::optional<PairLaw> pair(int type, int other) const;
};

/// What pairs beyond the cut-off add to the energy and to each diagonal element of the virial, times the
/// volume.
struct Tail {
  double energy = 0, virial = 0;
};

Tail tail_of(const ForceField& field, const std::vector<std::int64_t>& atoms_of_each_type);

}  // namespace karpos::md
