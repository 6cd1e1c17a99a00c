#pragma once

#include "lattice/quarks/transfer.hpp"

namespace karpos::lattice {

/// The Galerkin operator P^dagger M P, as X (1 + Hhat). Each site keeps the preconditioned links Yhat = Y / X
/// of its eight directions as they act, so a link down is the conjugate transpose of the usual backward one,
/// and links need no ghosts. They are stored in 16 bits, on one scale that a first pass over the products
/// finds.
class Coarse final : public Stencil<float> {
 public:
  Coarse(Stencil<float>& fine, const Transfer& transfer);

  void hop(const Hop<float>& task) override;

  /// The largest real or imaginary part in any link of any rank.
  double largest() const { return largest_; }

  /// By site, direction, row and column, with `row_length` columns; an element is two parts, of `largest` /
  /// 32767 each.
  const Buffer<std::int16_t>& links() const { return links_; }
  int row_length() const { return round_up(components(), 8); }

 private:
  void precondition(const Buffer<Narrow>& columns);

  double largest_ = 0;
  Buffer<std::int16_t> links_;
};

}  // namespace karpos::lattice
