#include "solvers/preconditioners/fill.hpp"

#include <algorithm>
#include <queue>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace karpos::solvers {

FactorPatterns with_fill(const PatternView& lower, const PatternView& upper, int levels, double most_entries,
                         double most_work) {
  constexpr int unseen = -1;
  FactorPatterns filled;
  std::vector<int> level_of(lower.rows(), unseen), upper_levels, right;
  std::priority_queue<int, std::vector<int>, std::greater<>> left;
  double work = 0;
  for (int row = 0; row < lower.rows(); ++row) {
    const auto meet = [&](int column, int level) {
      if (column == row) return;
      if (level_of[column] == unseen) column < row ? left.push(column) : right.push_back(column);
      level_of[column] = level_of[column] == unseen ? level : std::min(level_of[column], level);
    };
    for (const int column : lower[row]) meet(column, 0);
    for (const int column : upper[row]) meet(column, 0);
    while (!left.empty()) {
      const int pivot = left.top(), level = level_of[pivot];
      left.pop();
      level_of[pivot] = unseen;
      filled.lower.columns.push_back(pivot);
      const int first = filled.upper.offsets[pivot], end = filled.upper.offsets[pivot + 1];
      for (int entry = first; entry < end && level < levels; ++entry) {
        if (upper_levels[entry] < levels - level)
          meet(filled.upper.columns[entry], level + upper_levels[entry] + 1);
      }
      work += end - first;
    }
    std::sort(right.begin(), right.end());
    for (const int column : right) {
      filled.upper.columns.push_back(column);
      upper_levels.push_back(level_of[column]);
      level_of[column] = unseen;
    }
    right.clear();
    if (static_cast<double>(filled.lower.columns.size() + filled.upper.columns.size()) > most_entries ||
        work > most_work) {
      throw numerical_error(text("the factors are too large by row ", row + 1, " of ", lower.rows()));
    }
    filled.lower.offsets.push_back(static_cast<int>(filled.lower.columns.size()));
    filled.upper.offsets.push_back(static_cast<int>(filled.upper.columns.size()));
  }
  return filled;
}

}  // namespace karpos::solvers
