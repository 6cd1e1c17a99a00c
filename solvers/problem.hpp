#pragma once

#include <optional>

#include "solvers/amg/aggregation.hpp"
#include "solvers/options.hpp"
#include "solvers/sparse/renumbering.hpp"
#include "solvers/sparse/sliced_matrix.hpp"
#include "solvers/survey.hpp"

namespace karpos::solvers {

/// The caller's matrix, checked, sorted, scaled and perhaps renumbered, with what all attempts on it share.
template <class Wide>
class Problem {
 public:
  /// `take_values` must follow.
  Problem(const Communicator& ranks, const CsrView<Wide>& own, const Options& options);

  /// Throws on every rank unless each has a value for each of the entries that it gave.
  void check_values(std::span<const Wide> values) const;
  void set_values(std::span<const Wide> values);

  /// Looks at the values that were given last.
  void take_values(const Options& options);

  void slice();

  Partition rows;
  Matrix<Wide> matrix;
  Survey survey;     ///< Its rows have the caller's numbers.
  double scale = 1;  ///< Plus or minus a power of two, which A and b are multiplied by.
  std::optional<Renumbering<Wide>> renumbering;  ///< With one, the matrix's rows are not sorted.
  std::vector<Aggregates> aggregates;            ///< They outlast a change of the values.

  // `slice` makes these after the first preconditioner, whose set-up needs the most memory.
  std::unique_ptr<SlicedMatrix<Wide>> sliced;
  std::optional<Space> space;

 private:
  Matrix<Wide> given_;  ///< It has no values if `matrix` holds them in another order.
  bool is_sorted_ = true;
};

/// Multiplies values on the device. A factor of zero also clears those that are not finite.
template <class Wide>
void rescale(Wide* values, int count, double factor);

}  // namespace karpos::solvers
