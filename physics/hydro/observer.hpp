#pragma once

#include <string>
#include <vector>

#include "hydro/scheme.hpp"

namespace karpos::hydro {

/// Looks at the gas through a scheme's primitive variables: single cells, snapshots, pictures and errors.
class Observer {
 public:
  Observer(Scheme& scheme, const Problem& problem, const Communicator& ranks)
      : scheme_(scheme), problem_(problem), ranks_(ranks) {}

  /// The density, the velocities that the problem has, the pressure and the tracers.
  std::vector<std::string> variable_names() const;

  /// Those variables in the cell with this global index, on every rank.
  std::vector<double> read_cell(const Extent& cell) const;

  /// "cell (i, j)", and its state.
  std::string describe_cell(std::int64_t index) const;

  /// The mean and the largest distance of the density or the pressure from an expression.
  std::array<double, 2> error(const Node& exact, double time) const;

  GridSnapshot snapshot() const;
  Figures figures(const Node* exact, double time) const;

  Extent indices_of(std::int64_t cell) const;

 private:
  int pressure_component() const { return 1 + scheme_.velocity_components(); }
  const Field<double>& all_primitives() const {
    return scheme_.primitives(Region::of(scheme_.cells().block));
  }

  Scheme& scheme_;
  const Problem& problem_;
  Communicator ranks_;
};

}  // namespace karpos::hydro
