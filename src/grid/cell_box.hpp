#pragma once

#include <array>

#include "config/key.hpp"
#include "io/vtkhdf.hpp"

namespace karpos {

/// A box of equal cells in 1, 2 or 3 dimensions. Axes that it lacks have one cell of unit width.
struct CellBox {
  int dimensions = 0;
  std::array<int, 3> cells{1, 1, 1};
  std::array<double, 3> origin{}, spacing{1, 1, 1};

  /// The section `mesh`, and the box that it describes.
  static Key key();
  static CellBox of(const Node& mesh);

  double cell_volume() const { return spacing[0] * spacing[1] * spacing[2]; }
  double cell_count() const { return 1.0 * cells[0] * cells[1] * cells[2]; }
  double node_position(int axis, int index) const { return origin[axis] + spacing[axis] * index; }
  double centre(int axis, int index) const {
    return (node_position(axis, index) + node_position(axis, index + 1)) / 2;
  }

  /// The cell that holds a position, or the nearest one. A face, rounding aside, is its upper cell's.
  int cell_at(int axis, double position) const;

  GridSnapshot snapshot(std::vector<Array> cell_data) const;
};

}  // namespace karpos
