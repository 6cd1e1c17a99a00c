#pragma once

#include "solvers/problem.hpp"

namespace karpos::solvers {

/// The b and x of a solve, scaled and numbered as the problem is.
template <class Wide>
class Sides {
 public:
  /// The problem must be sliced.
  Sides(const Problem<Wide>& problem, int columns);

  /// Columns past those given are zero. Returns false if a b is too small to survive the scaling.
  bool load(std::span<const Wide> given_b, std::span<const Wide> given_x);

  /// Hands one column over to the caller. `values` are those of x, or a later iterate's.
  void store(int column, const Wide* values, Wide* to) const;

  /// Rows that fix their unknown by a huge diagonal may make up nearly all of |b|, and so hide the error in
  /// the others. This then takes their part out of x and b, until `release`.
  void hold_pinned();
  bool is_holding() const { return static_cast<bool>(held_); }
  void release();

  OwnedVectors<Wide> b, x;

 private:
  const Problem<Wide>& problem_;
  OwnedVectors<Wide> held_, whole_b_;
};

}  // namespace karpos::solvers
