#pragma once

#include <optional>

#include "solvers/amg/aggregation.hpp"
#include "solvers/choices.hpp"
#include "solvers/krylov/iteration.hpp"
#include "solvers/sparse/sliced_matrix.hpp"

namespace karpos::solvers {

/// A matrix, with what all attempts on it share.
template <class Wide>
struct Problem {
  Matrix<Wide> matrix;
  bool is_sorted = true;
  Survey survey;                       ///< Its rows have the caller's numbers.
  std::vector<Aggregates> aggregates;  ///< They outlast a change of the values.

  // These are made after the first preconditioner, whose set-up needs the most memory.
  std::unique_ptr<SlicedMatrix<Wide>> sliced;
  std::optional<Space> space;

  void slice() {
    if (sliced) return;
    sliced = std::make_unique<SlicedMatrix<Wide>>(matrix);
    space.emplace(matrix.ranks(), matrix.count(), sliced->spare());
  }
};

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
