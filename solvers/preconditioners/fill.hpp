#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace karpos::solvers {

/// Where a strict triangle has entries. Each row's columns rise.
struct PatternView {
  std::span<const int> offsets, columns;

  int rows() const { return static_cast<int>(offsets.size()) - 1; }
  std::span<const int> operator[](int row) const {
    return columns.subspan(offsets[row], offsets[row + 1] - offsets[row]);
  }
};

struct Pattern {
  std::vector<int> offsets{0}, columns;
};

struct FactorPatterns {
  Pattern lower, upper;
};

/// The patterns of ILU(levels). Past `most_entries` or `most_work` steps, it throws a numerical error.
FactorPatterns with_fill(const PatternView& lower, const PatternView& upper, int levels, double most_entries,
                         double most_work);

}  // namespace karpos::solvers
