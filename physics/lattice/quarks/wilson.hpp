#pragma once

#include <memory>

#include "lattice/gauge/field.hpp"
#include "lattice/quarks/stencil.hpp"

namespace karpos::lattice {

struct Quark {
  double kappa, clover;
  std::array<Wide, 4> phases;  ///< What a field gains around each axis.
};

/// The Wilson-clover operator in the mass normalisation. A component is 3 spin + colour.
template <class Real>
std::unique_ptr<Stencil<Real>> make_wilson(const Sites& sites, const GaugeField& field, const Quark& quark,
                                           int width);

}  // namespace karpos::lattice
