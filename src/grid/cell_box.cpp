#include "grid/cell_box.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace karpos {

Key CellBox::key() {
  const auto check_lengths = [](const Node& mesh, Diagnostics& diagnostics) {
    const auto axes = std::ssize(mesh["cells"].children);
    for (const Node& values : mesh.children) {
      if (std::ssize(values.children) != axes) {
        diagnostics.error(values.location, text("'mesh.", values.key, "' needs ", counted(axes, "value"),
                                                ", as 'mesh.cells' has"));
      }
    }
  };
  return Key::section("mesh", "a box of equal cells",
                      {Key::integer("cells", "cells along each of 1, 2 or 3 axes")
                           .at_least(1)
                           .at_most(1e8)
                           .list(1, 3)
                           .required(),
                       Key::real("size", "length of each axis").above(0).list(1, 3).required(),
                       Key::real("origin", "the lower corner, 0 by default").list(1, 3)})
      .checked_by(check_lengths);
}

CellBox CellBox::of(const Node& mesh) {
  CellBox box{.dimensions = static_cast<int>(mesh["cells"].children.size()), .cells = mesh["cells"].counts()};
  if (mesh.has("origin")) box.origin = mesh["origin"].triple();
  for (int axis = 0; axis < box.dimensions; ++axis)
    box.spacing[axis] = mesh["size"].children[axis].real() / box.cells[axis];
  return box;
}

int CellBox::cell_at(int axis, double position) const {
  return static_cast<int>(
      std::clamp(std::floor((position - origin[axis]) / spacing[axis] + 1e-9), 0.0, cells[axis] - 1.0));
}

GridSnapshot CellBox::snapshot(std::vector<Array> cell_data) const {
  GridSnapshot made{.origin = origin, .spacing = spacing, .cell_data = std::move(cell_data)};
  std::copy_n(cells.begin(), dimensions, made.cells.begin());
  return made;
}

}  // namespace karpos
