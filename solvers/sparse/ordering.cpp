#include "solvers/sparse/ordering.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace karpos::solvers {
namespace {

/// A graph that cuts take rows out of.
class Dissection {
 public:
  explicit Dissection(const std::vector<std::vector<int>>& neighbours)
      : neighbours_(neighbours), level_(neighbours.size(), unmet) {}

  void take(int row) {
    level_[row] = taken;
    order.push_back(row);
  }

  bool has(int row) const { return level_[row] != taken; }

  /// Cuts the piece that holds this row at the middle level of a search from its far end.
  void cut(int row) {
    const std::vector<int> first_search = search(row);
    forget(first_search);
    const std::vector<int> piece = search(first_search.back());
    const int middle = level_[piece[piece.size() / 2]];
    const bool is_last = middle == level_[piece.back()];
    for (const int member : piece) {
      if (level_[member] != middle) continue;
      if (is_last ||
          std::ranges::any_of(neighbours_[member], [&](int other) { return level_[other] > middle; }))
        take(member);
    }
    forget(piece);
  }

  std::vector<int> order;  ///< The first cut first.

 private:
  static constexpr int unmet = -1, taken = -2;

  std::vector<int> search(int start) {
    std::vector<int> met{start};
    level_[start] = 0;
    for (std::size_t next = 0; next < met.size(); ++next) {
      for (const int other : neighbours_[met[next]]) {
        if (level_[other] != unmet) continue;
        level_[other] = level_[met[next]] + 1;
        met.push_back(other);
      }
    }
    return met;
  }

  void forget(const std::vector<int>& rows) {
    for (const int row : rows) level_[row] = std::min(level_[row], unmet);
  }

  const std::vector<std::vector<int>>& neighbours_;
  std::vector<int> level_;
};

}  // namespace

std::vector<int> dissection_order(const std::vector<std::vector<int>>& neighbours) {
  const int rows = static_cast<int>(neighbours.size());
  Dissection graph(neighbours);
  for (int row = 0; row < rows; ++row) {
    if (static_cast<double>(neighbours[row].size()) > 20 * std::sqrt(rows)) graph.take(row);
  }
  for (int row = 0; row < rows; ++row) {
    while (graph.has(row)) graph.cut(row);
  }
  return {graph.order.rbegin(), graph.order.rend()};
}

std::vector<int> breadth_first_order(std::span<const int> offsets, std::span<const int> columns) {
  // A row that touches everything would bring all rows into one level.
  constexpr int longest_followed = 1000, lookahead = 12;
  const int rows = static_cast<int>(offsets.size()) - 1;
  std::vector<int> order(rows + 1);
  std::vector<std::uint8_t> is_met(rows);
  const auto length = [&](int row) { return offsets[row + 1] - offsets[row]; };
  int met = 0;
  const auto meet = [&](int row) {
    order[met] = row;
    met += 1 - is_met[row];
    is_met[row] = 1;
  };

  // The row with the fewest neighbours tends to lie in a corner, from where the levels are narrowest.
  int start = 0;
  for (int row = 1; row < rows; ++row) {
    if (length(start) <= 1 || (length(row) > 1 && length(row) < length(start))) start = row;
  }
  if (rows > 0) meet(start);
  for (int next = 0, unmet = 0; next < rows; ++next) {
    while (met == next) meet(unmet++);
    if (next + 2 * lookahead < met) {
      __builtin_prefetch(&offsets[order[next + 2 * lookahead]]);
      __builtin_prefetch(columns.data() + offsets[order[next + lookahead]]);
    }
    const int row = order[next];
    if (length(row) > longest_followed) continue;
    for (const int column : columns.subspan(offsets[row], length(row))) meet(column);
  }
  order.pop_back();
  return order;
}

}  // namespace karpos::solvers
