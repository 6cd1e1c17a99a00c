#include "hydro/cloverleaf/states.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace karpos::hydro::cloverleaf {
namespace {

/// The first node from -1 on that is at or past a position, or else one past the last ghost's.
int first_node_from(const Problem& problem, int axis, double position) {
  int node = std::max(problem.cell_at(axis, position) - 1, -1);
  while (node <= problem.cells[axis] + 1 && problem.node_position(axis, node) < position) ++node;
  return node;
}

/// Oddity: every bound is first nudged inwards by a hundredth of a cell, a circle's centre and a point too.
void place(PaintedState& state, const Node& item, const Problem& problem, int axis) {
  const double nudge = problem.spacing[axis] / 100;
  if (const Node* box = item.find("box")) {
    state.first[axis] = first_node_from(problem, axis, (*box)["lower"].triple()[axis] + nudge) - 1;
    state.last[axis] = first_node_from(problem, axis, (*box)["upper"].triple()[axis] - nudge) - 1;
  } else if (const Node* ball = item.find("ball")) {
    state.centre[axis] = (*ball)["center"].triple()[axis] + nudge;
    state.radius = (*ball)["radius"].real();
  } else {
    const double corner = item["point"].triple()[axis] + nudge;
    state.first[axis] = first_node_from(problem, axis, corner);
    state.last[axis] = state.first[axis] - (problem.node_position(axis, state.first[axis]) == corner ? 0 : 1);
  }
}

}  // namespace

bool PaintedState::paints(const Problem& problem) const {
  double nearest_squared = 0;
  for (int axis = 0; axis < problem.dimensions; ++axis) {
    if (std::max(first[axis], 0) > std::min(last[axis], problem.cells[axis] - 1)) return false;
    nearest_squared += std::pow(problem.centre(axis, problem.cell_at(axis, centre[axis])) - centre[axis], 2);
  }
  return std::sqrt(nearest_squared) <= radius;
}

std::vector<PaintedState> painted_states(const Node& states, const Problem& problem) {
  std::vector<PaintedState> all;
  for (const Node& item : states.children) {
    const Triple velocity = item.has("velocity") ? item["velocity"].triple() : Triple{};
    PaintedState state{.density = item["density"].real(),
                       .energy = item["energy"].real(),
                       .velocity = {velocity[0], velocity[1], velocity[2]},
                       .first = {-1, -1, -1},
                       .last = {problem.cells[0], problem.cells[1], problem.cells[2]},
                       .radius = INFINITY};
    for (int axis = 0; axis < problem.dimensions && !all.empty(); ++axis) place(state, item, problem, axis);
    all.push_back(state);
  }
  return all;
}

void check_states(const Node& states, const Problem& problem, Diagnostics& diagnostics) {
  const auto errors_before = diagnostics.error_count();
  for (const Node& item : states.children) {
    if (&item != &states.children.front() && !item.has("box") && !item.has("ball") && !item.has("point")) {
      diagnostics.error(item.location, "every state after the first needs a box, a ball or a point");
    }
  }
  if (diagnostics.error_count() > errors_before) return;

  const auto painted = painted_states(states, problem);
  for (std::size_t index = 0; index < painted.size(); ++index) {
    const PaintedState& state = painted[index];
    const Location& where = states.children[index].location;
    if (!state.paints(problem)) {
      diagnostics.warning(where, text("state ", index + 1, " paints no cell",
                                      states.children[index].has("point")
                                          ? "; a point must lie a hundredth of a cell below a node"
                                          : ""));
      continue;
    }
    for (int axis = 0; axis < problem.dimensions; ++axis) {
      const bool is_uniform = state.first[axis] <= 0 && state.last[axis] >= 1 && std::isinf(state.radius);
      if (problem.cells[axis] == 2 && (!is_uniform || state.velocity[axis] != 0)) {
        diagnostics.error(
            where,
            text("state ", index + 1, " varies or moves along ", axis_names[axis],
                 ", which has only 2 cells"),
            "the CloverLeaf scheme needs 3 cells or more along an axis on which anything happens");
      }
    }
  }
}

std::optional<double> expected_kinetic_energy(std::int64_t test_problem, int dimensions) {
  const std::vector<double> known = dimensions == 3
                                        ? std::vector{3.64560737191257}
                                        : std::vector{1.82280367310258, 1.19316898756307, 2.58984003503994,
                                                      0.307475452287895, 4.85350315783719};
  if (test_problem < 1 || test_problem > std::ssize(known)) return std::nullopt;
  return known[test_problem - 1];
}

}  // namespace karpos::hydro::cloverleaf
