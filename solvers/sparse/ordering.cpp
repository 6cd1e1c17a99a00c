#include "solvers/sparse/ordering.hpp"

#include <cstdint>

namespace karpos::solvers {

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
