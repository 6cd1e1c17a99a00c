#pragma once

#include "lattice/gauge/colour.hpp"
#include "lattice/quarks/sites.hpp"

namespace karpos::lattice {

/// A meson's correlator at zero momentum, from the time `first_slice` on.
std::vector<double> correlator(const std::string& meson, const Sites& sites, const Buffer<Wide>& propagator,
                               int first_slice);

}  // namespace karpos::lattice
