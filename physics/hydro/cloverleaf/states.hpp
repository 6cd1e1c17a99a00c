#pragma once

#include <optional>
#include <vector>

#include "hydro/problem.hpp"

namespace karpos::hydro::cloverleaf {

/// One item of `initial.states`, worked out on the mesh as CloverLeaf does. It holds no array, so that a
/// kernel can read it.
struct PaintedState {
  double density, energy, velocity[3];

  /// A cell is a member if its indices lie from `first` to `last`, and its centre within `radius` of
  /// `centre`. The ghost cells -1 and n can be members too.
  int first[3], last[3];
  double centre[3], radius;

  /// Whether it paints any cell of the mesh.
  bool paints(const Problem& problem) const;
};

/// The first state fills the mesh; the others are painted over it in order.
std::vector<PaintedState> painted_states(const Node& states, const Problem& problem);

void check_states(const Node& states, const Problem& problem, Diagnostics& diagnostics);

/// The kinetic energy that CloverLeaf expects at the end of a test problem, if it has one of that number.
std::optional<double> expected_kinetic_energy(std::int64_t test_problem, int dimensions);

}  // namespace karpos::hydro::cloverleaf
