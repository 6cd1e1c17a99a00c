#pragma once

#include <climits>
#include <limits>

namespace karpos::solvers {

struct IluPlan {
  static constexpr int all_levels = INT_MAX;

  int levels = 0;
  bool may_shift = true, permutes = false;
  bool needs_positive_pivots = false, must_sort = false;
  bool is_whole = false;  ///< Factor the whole matrix on the root, rather than each rank's diagonal block.
  double most_entries = INT_MAX, most_work = std::numeric_limits<double>::infinity();
};

}  // namespace karpos::solvers
