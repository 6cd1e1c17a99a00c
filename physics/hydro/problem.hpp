#pragma once

#include <array>
#include <string>
#include <vector>

#include "grid/cell_box.hpp"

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

/// The mesh, the gas and the boundaries of an input.
struct Problem : CellBox {
  bool is_cloverleaf = false;
  double gamma = 0;
  Triple gravity{};
  std::vector<std::string> tracers;
  std::array<std::array<Boundary, 2>, 3> boundaries{};  ///< The lower and the upper side of each axis.

  static Problem of(const Node& input);

  /// Of the axes in memory.
  std::array<int, 3> axis_order() const;
};

inline const std::array<std::string, 3> axis_names{"x", "y", "z"};

}  // namespace karpos::hydro
