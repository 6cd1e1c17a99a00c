#pragma once

// Domain walls across x: as a start, and as a fit to a profile.
#include <optional>
#include <vector>

#include "config/node.hpp"
#include "io/figures.hpp"

namespace karpos::micromagnetics {

/// The components of m for `count` walls that turn in the x-y plane. One wall goes from -x to +x in the
/// middle of `length`; two make a whole turn, at a quarter and three quarters of it.
std::vector<Node> wall_expressions(const Node& count, double length, double width);

/// mx = amplitude tanh((x - position) / width)
struct Wall {
  double amplitude, position, width;

  double operator()(double x) const;
  Curve curve(const std::vector<double>& x) const;
};

/// The least-squares wall, if the profile shows just one.
std::optional<Wall> fit_wall(const Curve& profile);

}  // namespace karpos::micromagnetics
