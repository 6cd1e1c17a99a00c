#pragma once

#include "lattice/gauge/field.hpp"
#include "lattice/quarks/sites.hpp"

namespace karpos::lattice {

/// Unit vectors in spin and colour at a site, spread by `steps` covariant steps of this weight within its
/// time slice.
Buffer<Wide> make_sources(const Sites& sites, const GaugeField& field, const Coordinates& point, int steps,
                          double weight);

/// A meson's correlator at zero momentum, from the time `first_slice` on.
std::vector<double> correlator(const std::string& meson, const Sites& sites, const Buffer<Wide>& propagator,
                               int first_slice);

}  // namespace karpos::lattice
