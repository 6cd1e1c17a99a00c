#include "hydro/problem.hpp"

#include "grid/axis_order.hpp"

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
  Problem problem{CellBox::of(input["mesh"]), input["scheme"].text == "cloverleaf",
                  input["gas.gamma"].real()};
  if (input.has("gravity")) problem.gravity = input["gravity"].triple();
  if (const Node* tracers = input.find("tracers")) {
    for (const Node& tracer : tracers->children) problem.tracers.push_back(tracer.key);
  }
  for (int axis = 0; axis < problem.dimensions; ++axis) {
    const Node& sides = input["boundaries"][axis_names[axis]];
    for (int side = 0; side < 2; ++side) {
      problem.boundaries[axis][side] =
          boundary_of(sides.is_list() ? sides.children[side] : sides, problem.tracers);
    }
  }
  return problem;
}

std::array<int, 3> Problem::axis_order() const {
  // Only the first two axes in memory are alike to the last bit, which is worth more than speed in a square
  // duct that is wide enough for a pattern.
  if (!is_cloverleaf && cells[0] == cells[1] && cells[0] >= 16) return {0, 1, 2};
  return long_axes_first(cells);
}

}  // namespace karpos::hydro
