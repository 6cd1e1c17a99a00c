#pragma once

#include "solvers/krylov/space.hpp"

namespace karpos::solvers {

/// A matrix or a preconditioner, as a Krylov method sees it.
template <class Number>
class Operator {
 public:
  Operator() = default;
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;
  virtual ~Operator() = default;

  /// y = A x, column by column. It leaves y's padding zero, and may write in x's spare room.
  virtual void apply(const Vectors<Number>& x, const Vectors<Number>& y) = 0;

  /// Also forms the sums (with, y) and (y, y) in `space`. Override it to save a pass over y.
  virtual void apply_and_dot(const Vectors<Number>& x, const Vectors<Number>& y, const Vectors<Number>& with,
                             Space& space) {
    apply(x, y);
    space.dot(with, y);
  }

  /// If the operator is diagonal, its padded entries; a method then applies it within its own passes.
  virtual const Number* diagonal() const { return nullptr; }

  /// Whether it is not quite linear, as one in lower precision or with an iteration inside.
  virtual bool varies() const { return false; }
};

}  // namespace karpos::solvers
