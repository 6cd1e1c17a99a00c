#pragma once

#include "config/node.hpp"
#include "md/model/ewald.hpp"
#include "md/model/force_field.hpp"
#include "md/model/units.hpp"

namespace karpos::md {

/// The neighbour lists hold every image within reach, so a box may not be far smaller than the cut-off.
inline constexpr double most_boxes_in_reach = 8;

/// All that the input says of the system, read and checked. Every rank holds it.
struct Model {
  Units units;
  System system;
  ForceField field;
  std::optional<Ewald> ewald;   ///< Absent without Coulomb forces or charges.
  double skin = 0, cutoff = 0;  ///< The longest cut-off.
  double total_mass = 0;
  std::int64_t lipids = 0;

  explicit Model(const Node& input);

  /// Lines for the log.
  std::vector<std::string> describe() const;

  /// With the dielectric constant; 0 if `ewald` is absent.
  double coulomb_constant() const { return ewald ? units.coulomb / field.dielectric : 0; }
  double step_length(const Node& stage) const { return stage.has("dt") ? stage["dt"].real() : units.dt; }
  int degrees_of_freedom() const { return std::max(1, 3 * system.size() - 3); }
};

/// Reads the files too, so that `karpos check` finds their mistakes.
void check_input(const Node& input, Diagnostics& diagnostics);

/// Bytes for the whole run, in one rank.
double memory(const Node& input);

}  // namespace karpos::md
