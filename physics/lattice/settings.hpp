#pragma once

#include <complex>

#include "config/node.hpp"
#include "io/files.hpp"
#include "lattice/layout.hpp"

namespace karpos::lattice {

/// A propagator has a source for each spin and colour. They are solved in batches of one of these widths.
inline constexpr int all_sources = 12;
inline constexpr std::array batch_widths{all_sources, 4, 1};

struct MultigridSettings {
  static constexpr int most_vectors = 96;

  struct Level {
    Coordinates block;
    int vectors;
  };

  std::vector<Level> levels;  ///< One for each coarsening; none if the lattice has no blocks worth the name.
  int setup_rounds = 0, setup_steps = 0, smoothing = 0;
  double coarse_tolerance = 0;
};

/// Chooses what the `solver.multigrid` section leaves open.
MultigridSettings multigrid_settings(const Node& section, const Layout& layout);

/// Whether the `solver` section asks for multigrid, or leaves the choice open on a lattice where it can pay.
bool may_use_multigrid(const Node& solver, const Coordinates& extents);

/// An item of `quark.boundary_phases`.
std::complex<double> phase_of(const Node& given);

std::optional<Coordinates> coordinates_at(const Node& input, const std::string& key);

/// None for a field that is generated.
std::vector<Path> gauge_files(const Node& input);

/// From the input or the first file; where bad files are skipped, from most of them.
Coordinates extents_of(const Node& input);

}  // namespace karpos::lattice
