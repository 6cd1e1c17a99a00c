#include "hydro/problem.hpp"

#include <algorithm>
#include <cmath>

namespace karpos::hydro {
namespace {

Boundary boundary_of(const Node& side, const std::vector<std::string>& tracers) {
  using Kind = Boundary::Kind;
  if (side.is_scalar())
    return {side.text == "wall" ? Kind::wall : side.text == "periodic" ? Kind::periodic : Kind::outflow};
  const Node& gas = side["inflow"];
  Boundary inflow{Kind::inflow, gas["density"].real(), gas["pressure"].real(), gas["velocity"].triple()};
  for (const std::string& name : tracers) {
    const Node* share = gas.find("tracers." + name);
    inflow.tracers.push_back(share == nullptr ? 0 : share->real());
  }
  return inflow;
}

}  // namespace

Problem Problem::of(const Node& input) {
  Problem problem{.dimensions = static_cast<int>(input["mesh.cells"].children.size()),
                  .is_cloverleaf = input["scheme"].text == "cloverleaf",
                  .gamma = input["gas.gamma"].real()};
  if (input.has("mesh.origin")) problem.origin = input["mesh.origin"].triple();
  if (input.has("gravity")) problem.gravity = input["gravity"].triple();
  if (const Node* tracers = input.find("tracers")) {
    for (const Node& tracer : tracers->children) problem.tracers.push_back(tracer.key);
  }
  for (int axis = 0; axis < problem.dimensions; ++axis) {
    problem.cells[axis] = static_cast<int>(input["mesh.cells"].children[axis].integer());
    problem.spacing[axis] = input["mesh.size"].children[axis].real() / problem.cells[axis];
    const Node& sides = input["boundaries"][axis_names[axis]];
    for (int side = 0; side < 2; ++side) {
      problem.boundaries[axis][side] =
          boundary_of(sides.is_list() ? sides.children[side] : sides, problem.tracers);
    }
  }
  return problem;
}

int Problem::cell_at(int axis, double position) const {
  return static_cast<int>(
      std::clamp(std::floor((position - origin[axis]) / spacing[axis] + 1e-9), 0.0, cells[axis] - 1.0));
}

}  // namespace karpos::hydro
