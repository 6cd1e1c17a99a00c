#pragma once

#include "lattice/quarks/transfer.hpp"

namespace karpos::lattice {

/// The matrices of a coarse operator.
struct Galerkin {
  /// All zero.
  Galerkin(const Sites& sites, int components);

  /// P^dagger M P.
  Galerkin(Stencil<float>& fine, const Transfer& transfer);

  int size, row_length;
  Buffer<Complex<double>> x;  ///< By site, column and row.
  Buffer<Narrow> y;           ///< The links as they act, by site, direction, row and column.
};

}  // namespace karpos::lattice
