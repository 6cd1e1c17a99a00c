// The assignment of rows to columns with the least sum of log(row's largest / |a_ij|), by shortest augmenting
// paths.
#include "solvers/preconditioners/matching.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>
#include <utility>

namespace karpos::solvers {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr int nobody = -1;

/// Rows and columns have prices, so that no cost less its two prices is negative, and an assigned one is
/// zero.
class Assignment {
 public:
  explicit Assignment(const Csr<double>& sizes)
      : rows_(sizes),
        costs_(sizes.values.size()),
        row_price_(sizes.rows()),
        column_price_(sizes.rows()),
        distance_(sizes.rows(), infinity),
        row_of_(sizes.rows(), nobody),
        column_of_(row_of_),
        reached_from_(row_of_),
        is_settled_(sizes.rows()) {
    for (int row = 0; row < rows_.rows(); ++row) {
      double largest = 0;
      for (int entry = first(row); entry < first(row + 1); ++entry)
        largest = std::max(largest, sizes.values[entry]);
      for (int entry = first(row); entry < first(row + 1); ++entry) {
        costs_[entry] =
            sizes.values[entry] > 0 ? std::log(largest) - std::log(sizes.values[entry]) : infinity;
        if (rows_.columns[entry] == row && costs_[entry] == 0) row_of_[row] = column_of_[row] = row;
      }
    }
  }

  std::vector<int> solve() {
    std::vector<int> left_over;
    for (int row = 0; row < rows_.rows(); ++row) {
      if (column_of_[row] == nobody && !augment(row)) left_over.push_back(row);
    }
    auto next = left_over.begin();
    for (int& row : row_of_) {
      if (row == nobody) row = *next++;
    }
    return row_of_;
  }

 private:
  using Candidate = std::pair<double, int>;

  int first(int row) const { return rows_.offsets[row]; }

  /// Dijkstra's search from a row to the nearest free column.
  bool augment(int start) {
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
    std::vector<int> touched;
    Candidate free{infinity, nobody};
    for (Candidate at{0, start}; at.second != nobody;) {
      const auto [length, row] = std::exchange(at, {0, nobody});
      for (int entry = first(row); entry < first(row + 1); ++entry) {
        const int column = rows_.columns[entry];
        const double further =
            length + std::max(0.0, costs_[entry] - row_price_[row] - column_price_[column]);
        if (is_settled_[column] || further >= std::min(distance_[column], free.first)) continue;
        if (std::exchange(distance_[column], further) == infinity) touched.push_back(column);
        reached_from_[column] = row;
        if (row_of_[column] == nobody) {
          free = {further, column};
        } else {
          queue.emplace(further, column);
        }
      }
      for (; at.second == nobody && !queue.empty() && queue.top().first < free.first; queue.pop()) {
        const auto [nearest, column] = queue.top();
        if (!is_settled_[column]) at = {nearest, row_of_[column]};
        is_settled_[column] = true;
      }
    }
    // Columns from which no free one can be reached stay settled, so that no later search walks them again.
    if (free.second == nobody) return false;

    row_price_[start] += free.first;
    for (const int column : touched) {
      const double gain = is_settled_[column] ? free.first - distance_[column] : 0;
      if (is_settled_[column]) row_price_[row_of_[column]] += gain;
      column_price_[column] -= gain;
      distance_[column] = infinity;
      is_settled_[column] = false;
    }
    for (int column = free.second; column != nobody;) {
      const int row = row_of_[column] = reached_from_[column];
      column = std::exchange(column_of_[row], column);
    }
    return true;
  }

  const Csr<double>& rows_;
  std::vector<double> costs_, row_price_, column_price_, distance_;
  std::vector<int> row_of_, column_of_, reached_from_;
  std::vector<bool> is_settled_;
};

}  // namespace

std::vector<int> heaviest_diagonal_order(const Csr<double>& sizes) { return Assignment(sizes).solve(); }

}  // namespace karpos::solvers
