#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "config/node.hpp"

namespace karpos::hydro {

using Triple = std::array<double, 3>;

struct Boundary {
  enum class Kind { wall, outflow, periodic, inflow };
  Kind kind = Kind::outflow;

  /// The gas that flows in.
  double density = 0, pressure = 0;
  Triple velocity{};
  std::vector<double> tracers;
};

/// The mesh, the gas and the boundaries of an input. Axes that it leaves out have one cell of unit width.
struct Problem {
  int dimensions = 0;
  bool is_cloverleaf = false;
  std::array<int, 3> cells{1, 1, 1};
  Triple origin{}, spacing{1, 1, 1};
  double gamma = 0;
  Triple gravity{};
  std::vector<std::string> tracers;
  std::array<std::array<Boundary, 2>, 3> boundaries{};  ///< The lower and the upper side of each axis.

  static Problem of(const Node& input);

  double cell_volume() const { return spacing[0] * spacing[1] * spacing[2]; }
  double cell_count() const { return 1.0 * cells[0] * cells[1] * cells[2]; }
  double node_position(int axis, int index) const { return origin[axis] + spacing[axis] * index; }
  double centre(int axis, int index) const {
    return (node_position(axis, index) + node_position(axis, index + 1)) / 2;
  }

  /// The cell that holds a position, or the nearest one. A face, rounding aside, is its upper cell's.
  int cell_at(int axis, double position) const;
};

inline const std::array<std::string, 3> axis_names{"x", "y", "z"};

}  // namespace karpos::hydro
