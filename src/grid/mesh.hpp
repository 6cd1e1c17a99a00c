#pragma once

#include <array>
#include <cstdint>

#include "grid/cell_box.hpp"
#include "parallel/block.hpp"

namespace karpos {

/// A uniform grid in space, and this rank's block of it. The origin and the spacing are in the input's order.
struct Mesh {
  Block block;
  std::array<double, 3> origin{};  ///< Where point (0, 0, 0) is.
  std::array<double, 3> spacing{};

  static Mesh of_centres(const CellBox& box, const Block& cells) {
    return {cells, {box.centre(0, 0), box.centre(1, 0), box.centre(2, 0)}, box.spacing};
  }

  double position(int axis, std::int64_t global_index) const {
    return origin[axis] + static_cast<double>(global_index) * spacing[axis];
  }
};

}  // namespace karpos
