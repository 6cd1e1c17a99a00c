#pragma once

#include "md/files/record.hpp"
#include "md/model/force_field.hpp"

namespace karpos::md {

/// The commands of a parameter file that say how to read the coefficients, or that hold for all types.
struct Styles {
  /// By kind, with the pair style first; several under `hybrid`, and none until a command names one.
  std::array<std::vector<std::string>, kinds> names;
  double cutoff = 0;
  Mixing mixing = Mixing::geometric;

  bool is_spica() const { return names[atom_kind].front().starts_with("lj/spica"); }

  /// Returns false, and does nothing, for a command of another sort.
  bool read(Record command, ForceField& field);
};

/// "pair" for atoms, and otherwise the name of the kind.
std::string command_prefix(int kind);

}  // namespace karpos::md
