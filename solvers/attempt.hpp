#pragma once

#include "solvers/choices.hpp"
#include "solvers/krylov/iteration.hpp"
#include "solvers/problem.hpp"

namespace karpos::solvers {

/// A choice, built.
template <class Wide>
class Attempt {
 public:
  Attempt() = default;
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  virtual ~Attempt() = default;

  /// Throws a numerical error on every rank if the preconditioner cannot be built.
  static std::unique_ptr<Attempt> build(Problem<Wide>& problem, const Choice& choice, const Options& options);

  /// For this many right-hand sides at once. Its vectors are kept until that number changes.
  virtual Iteration<Wide>& iteration(int columns) = 0;

  Remarks remarks;
};

}  // namespace karpos::solvers
