#pragma once

#include "md/model/force_field.hpp"

namespace karpos::md {

/// The places of a pair's numbers: the five of `PairLaw::coefficients`, and two more.
enum PairNumber { power_12, power_9, power_6, power_4, power_5, squared_cutoff, energy_shift, pair_numbers };

/// Which of those a kernel must heed: powers 12 and 6, also 9 and 4, or all and a cut-off for each pair.
enum class Forms { plain, spica, all };

/// Pair laws by class. Types in use whose laws are all alike share a class.
struct PairTable {
  std::vector<int> class_of_type;
  int classes = 0;
  std::vector<std::array<double, pair_numbers>> numbers;  ///< A square table.
  Forms forms = Forms::plain;
  double cutoff = 0;  ///< The longest.

  /// The least sigma and the greatest epsilon among like pairs; 1 where there is none.
  double length_scale = 1, energy_scale = 1;
};

/// Terms that join a fixed number of atoms. `forces/shapes.hpp` says what the coefficients are.
struct TermTable {
  std::vector<int> atoms;
  std::vector<int> rows;             ///< For each term.
  std::vector<double> coefficients;  ///< Row after row.
};

/// A system and its force field in the form that the kernels take.
struct Interactions {
  PairTable pairs;
  TermTable bonds, angles, dihedrals;

  /// Special pairs are left out of the neighbour lists, and come back as terms with their weights.
  Lists pair_exclusions, coulomb_exclusions;
  TermTable special_pairs, special_charges;
};

/// The Coulomb constant is 0 for no Coulomb forces.
Interactions interactions_of(const System& system, const ForceField& field, double coulomb_constant);

}  // namespace karpos::md
