#pragma once

#include <algorithm>
#include <cstdint>

#include "base/text.hpp"
#include "grid/cell_box.hpp"
#include "micromagnetics/triple.hpp"
#include "parallel/backend.hpp"

namespace karpos::micromagnetics::cells {

/// The mesh as the host sees it, and a box of its cells, which are numbered with x fastest.
struct Grid : CellBox {
  using Counts = std::array<int, 3>;

  std::array<bool, 3> periodic{};
  Counts first{}, count{};

  /// The box is the whole mesh. Unlike `CellBox::key`, this `mesh` has three axes, and may give a spacing.
  static Grid of(const Node& mesh) {
    Grid grid{{.dimensions = 3, .cells = mesh["cells"].counts(), .origin = mesh["origin"].triple()}};
    grid.count = grid.cells;
    for (int axis = 0; axis < 3; ++axis) {
      grid.periodic[axis] = mesh["periodic"].children[axis].flag();
      grid.spacing[axis] = mesh.has("size")            ? mesh["size"].triple()[axis] / grid.cells[axis]
                           : mesh["spacing"].is_list() ? mesh["spacing"].triple()[axis]
                                                       : mesh["spacing"].real();
    }
    return grid;
  }

  double edge(int axis) const { return cells[axis] * spacing[axis]; }
  double middle(int axis) const { return origin[axis] + edge(axis) / 2; }
  std::int64_t size() const { return stride(2) * count[2]; }
  std::int64_t stride(int axis) const {
    return axis == 0 ? 1 : axis == 1 ? count[0] : std::int64_t{count[0]} * count[1];
  }

  /// One layer on each side, along the axes on which a cell has neighbours.
  int ghosts(int axis) const { return cells[axis] > 1 ? 1 : 0; }
  Grid with_ghosts() const {
    Grid wider = *this;
    for (int axis = 0; axis < 3; ++axis) {
      wider.first[axis] -= ghosts(axis);
      wider.count[axis] += 2 * ghosts(axis);
    }
    return wider;
  }

  /// The number in the box of a cell of the mesh.
  std::int64_t place_of(const Point& cell) const {
    std::int64_t place = 0;
    for (int axis = 0; axis < 3; ++axis)
      place += (static_cast<int>(cell.index[axis]) - first[axis]) * stride(axis);
    return place;
  }

  /// Calls `work(place, point)` on the host's threads, each with its own copy. A ghost is the cell that it
  /// stands for, and is left out if there is none.
  template <class Work>
  void for_each_cell(const Work& work) const {
    const std::int64_t rows = std::int64_t{count[1]} * count[2];
    const int tasks = static_cast<int>(std::clamp<std::int64_t>(size() >> 16, 1, 64));
    for_each_task(tasks, [&](int task) {
      const Work own = work;  // NOLINT(performance-unnecessary-copy-initialization): expressions have state
      Point point{.spacing = spacing};
      const auto move_to = [&](int axis, std::int64_t local) {
        const std::int64_t index = first[axis] + local;
        const bool is_inside = index >= 0 && index < cells[axis];
        point.index[axis] = static_cast<double>(is_inside ? index : (index + cells[axis]) % cells[axis]);
        point.position[axis] = origin[axis] + (point.index[axis] + 0.5) * spacing[axis];
        return is_inside || periodic[axis];
      };
      for (std::int64_t row = rows * task / tasks; row < rows * (task + 1) / tasks; ++row) {
        if (!move_to(1, row % count[1]) || !move_to(2, row / count[1])) continue;
        for (int i = 0; i < count[0]; ++i) {
          if (move_to(0, i)) own(row * count[0] + i, point);
        }
      }
    });
  }
};

inline std::string in_cell(const Point& point) { return text(" in cell (", join(point.index, ", "), ')'); }

/// 0, 1 or 2 for the choice x, y or z.
inline int axis_of(const Node& choice) { return choice.text[0] - 'x'; }

}  // namespace karpos::micromagnetics::cells
