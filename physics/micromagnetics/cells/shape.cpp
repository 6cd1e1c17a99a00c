#include "micromagnetics/cells/shape.hpp"

namespace karpos::micromagnetics::cells {
namespace {

/// A centre that lies on a surface counts as inside, however its position was rounded.
constexpr double surface_margin = 1e-9;

}  // namespace

Shape::Shape(const Node& settings, const Grid& grid) : spacing_(grid.spacing) {
  if (const Node* formula = settings.is_scalar() ? &settings : settings.find("where")) {
    formula_ = formula->expression();
    formula_location_ = formula->location;
  }
  const auto centre_of = [&](const Node& solid) {
    return solid.has("center") ? solid["center"].triple()
                               : Triple{grid.middle(0), grid.middle(1), grid.middle(2)};
  };
  if (const Node* box = settings.find("box")) {
    for (int axis = 0; axis < 3; ++axis)
      confine(axis, (*box)["min"].triple()[axis], (*box)["max"].triple()[axis]);
  }
  if (const Node* layers = settings.find("layers")) {
    const auto height = [&](const char* end, double above) {
      return grid.origin[2] + (static_cast<double>((*layers)[end].integer()) + above) * grid.spacing[2];
    };
    confine(2, height("0", 0), height("1", 1));
  }
  if (const Node* ellipsoid = settings.find("ellipsoid"))
    rounds_.push_back({centre_of(*ellipsoid), (*ellipsoid)["radii"].triple()});
  if (const Node* cylinder = settings.find("cylinder")) {
    const double radius = (*cylinder)["radius"].real();
    const double half_height = cylinder->has("height") ? (*cylinder)["height"].real() / 2 : HUGE_VAL;
    const int axis = axis_of((*cylinder)["axis"]);
    Round round{centre_of(*cylinder), {radius, radius, radius}};
    round.radii[axis] = HUGE_VAL;
    rounds_.push_back(round);
    confine(axis, round.centre[axis] - half_height, round.centre[axis] + half_height);
  }
}

void Shape::confine(int axis, double lowest, double highest) {
  lowest_[axis] = std::max(lowest_[axis], lowest - surface_margin * spacing_[axis]);
  highest_[axis] = std::min(highest_[axis], highest + surface_margin * spacing_[axis]);
}

bool Shape::contains(const Point& cell) const {
  for (int axis = 0; axis < 3; ++axis) {
    if (cell.position[axis] < lowest_[axis] || cell.position[axis] > highest_[axis]) return false;
  }
  for (const auto& [centre, radii] : rounds_) {
    Triple offset{};
    for (int axis = 0; axis < 3; ++axis) offset[axis] = (cell.position[axis] - centre[axis]) / radii[axis];
    if (inner(offset, offset) > 1 + surface_margin) return false;
  }
  const double value = formula_(cell);
  if (std::isnan(value)) refuse(formula_location_, "the shape's expression is not a number" + in_cell(cell));
  return value != 0;
}

}  // namespace karpos::micromagnetics::cells
