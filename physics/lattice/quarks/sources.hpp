#pragma once

#include "lattice/gauge/field.hpp"
#include "lattice/quarks/sites.hpp"

namespace karpos::lattice {

/// Unit vectors in colour, at a point or around it within its time slice.
struct SourceShape {
  Coordinates point;
  double gaussian = 0;  ///< If positive, the width w of a profile exp(-r^2 / w^2) in Coulomb gauge.
  int steps = 0;        ///< Of covariant smearing.
  double weight = 0;    ///< Of each neighbour in such a step.
};

/// The sources of any one spin, on all sites.
Buffer<ColourMatrix> make_sources(const Sites& sites, const GaugeField& field, const SourceShape& shape);

}  // namespace karpos::lattice
