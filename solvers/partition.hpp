#pragma once

#include <algorithm>
#include <climits>
#include <numeric>
#include <vector>

#include "base/text.hpp"
#include "parallel/communicator.hpp"

namespace karpos::solvers {

/// Which rank owns each index. The ranks own stretches, in order; some may be empty.
struct Partition {
  Communicator ranks;
  std::vector<int> starts;  ///< One more than the ranks.

  /// From the number that each rank owns.
  static Partition of_counts(const Communicator& ranks, std::int64_t own) {
    std::vector<std::int64_t> starts(ranks.size() + 1);
    starts[ranks.rank() + 1] = own;
    ranks.sum(starts);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    if (starts.back() > most_rows) throw input_error(text("a matrix may have at most ", most_rows, " rows"));
    return {ranks, {starts.begin(), starts.end()}};
  }

  /// Nearly equal stretches, cut at multiples of `block`.
  static Partition even(const Communicator& ranks, int total, int block = 1) {
    std::vector<int> starts(ranks.size() + 1, total);
    for (int rank = 0; rank < ranks.size(); ++rank) {
      starts[rank] = static_cast<int>(std::int64_t{total / block} * rank / ranks.size()) * block;
    }
    return {ranks, starts};
  }

  static constexpr int most_rows = 2'000'000'000;

  int first() const { return starts[ranks.rank()]; }
  int own() const { return starts[ranks.rank() + 1] - first(); }
  int total() const { return starts.back(); }
  bool owns(int index) const { return index >= first() && index - first() < own(); }
  int owner(int index) const {
    return static_cast<int>(std::upper_bound(starts.begin(), starts.end(), index) - starts.begin()) - 1;
  }
};

}  // namespace karpos::solvers
