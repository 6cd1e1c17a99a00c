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
  double skin = 0, cutoff = 0;  ///< The longest cut-off.

  // These are of all the copies that `system.replicate` asks for.
  Triple lengths{};
  double total_mass = 0, charge = 0, squared_charges = 0;
  std::int64_t lipids = 0;
  std::optional<Ewald> ewald;  ///< Absent without Coulomb forces or charges.

  /// With one copy of the system, for checks and forecasts. It is built once for an input, and lasts until
  /// the next call of either function.
  static const Model& preview(const Node& input);

  /// The same with all the copies, for the run.
  static Model take(const Node& input);

  /// Lines for the log, in a box of these lengths.
  std::vector<std::string> describe(const Triple& present_lengths) const;

  /// With the dielectric constant; 0 if `ewald` is absent.
  double coulomb_constant() const { return ewald ? units.coulomb / field.dielectric : 0; }
  int degrees_of_freedom() const { return std::max(1, 3 * system.size() - 3); }
  double step_length(const Node& stage) const { return stage.has("dt") ? stage["dt"].real() : units.dt; }
};

/// The atoms, bonds, angles and dihedrals of all copies of a `system` section, without making them.
std::array<double, kinds> sizes_of(const Node& system);

/// A large built system is not made until it is known to fit.
bool is_quick_to_load(const Node& system);

}  // namespace karpos::md
