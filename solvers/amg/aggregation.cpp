#include "solvers/amg/aggregation.hpp"

namespace karpos::solvers {
namespace {

/// A row is a root, is too near to one, or still competes with its priority, which lies between the two.
using Key = std::uint32_t;
constexpr Key root = UINT32_MAX, no_root = 0;

/// Scrambles the numbers below 2^31, one to one.
KARPOS_INLINE Key priority(int row) {
  constexpr Key mask = INT_MAX;
  Key bits = static_cast<Key>(row) * 0x9e3779b1U & mask;
  bits = (bits ^ bits >> 15) * 0x85ebca6bU & mask;
  return (bits ^ bits >> 13) + 1;
}

struct Contest {
  const int *offsets, *columns;
  const std::uint8_t* strengths;
  Key* keys;
  Key* best;     ///< The highest key among a row and its neighbours.
  int* leaders;  ///< The local index of that root, where it is one.

  template <class Visit>
  KARPOS_INLINE void each_neighbour(int row, const Visit& visit) const {
    for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
      if (strengths[entry] != 0) visit(columns[entry], strengths[entry]);
    }
  }

  KARPOS_INLINE void enter(int row, int global) const {
    bool has_neighbours = false;
    for (int entry = offsets[row]; entry < offsets[row + 1] && !has_neighbours; ++entry)
      has_neighbours = strengths[entry] != 0;
    keys[row] = has_neighbours ? priority(global) : no_root;
    best[row] = has_neighbours ? 1 : no_root;
  }

  /// A CPU thread takes its rows in order, which is quicker than the contest and packs roots closer.
  /// It leaves the rows that have a neighbour elsewhere.
  KARPOS_INLINE void take_in_order(int first, int end) const {
    for (int row = first; row < end; ++row) {
      if (keys[row] == no_root) continue;
      bool is_near = best[row] == root, is_inside = true;
      for (int entry = offsets[row]; entry < offsets[row + 1] && !is_near; ++entry) {
        if (strengths[entry] == 0) continue;
        const bool is_own = columns[entry] >= first && columns[entry] < end;
        is_inside &= is_own;
        is_near = is_own && best[columns[entry]] == root;
      }
      if (is_near) keys[row] = no_root;
      if (is_near || !is_inside) continue;
      const auto join = [&](int member, int /*strength*/) {
        best[member] = root;
        leaders[member] = row;
      };
      keys[row] = root;
      join(row, 0);
      each_neighbour(row, join);
    }
  }

  KARPOS_INLINE void look_around(int row) const {
    if (best[row] == root || best[row] == no_root) return;
    Key highest = keys[row];
    int leader = row;
    each_neighbour(row, [&](int neighbour, int /*strength*/) {
      leader = keys[neighbour] > highest ? neighbour : leader;
      highest = max(highest, keys[neighbour]);
    });
    best[row] = highest;
    leaders[row] = leader;
  }

  /// Returns whether the row competed in this round.
  KARPOS_INLINE bool decide(int row) const {
    if (keys[row] == root || keys[row] == no_root) return false;
    Key highest = best[row];
    each_neighbour(row, [&](int neighbour, int /*strength*/) { highest = max(highest, best[neighbour]); });
    if (highest == keys[row]) keys[row] = root;
    if (highest == root) keys[row] = no_root;
    return true;
  }
};

void hold(const Contest& contest, const Partition& rows, const Ghosts& ghosts) {
  const int count = rows.own(), first = rows.first();
  for_each_index(
      "amg::enter", count, KOKKOS_LAMBDA(int row) { contest.enter(row, first + row); });
  const int parts = on_gpu ? 0 : std::clamp(count / 20'000, 1, processor_count());
  for_each_index(
      "amg::take_in_order", parts, KOKKOS_LAMBDA(int part) {
        contest.take_in_order(part_start(count, part, parts), part_start(count, part + 1, parts));
      });
  for (std::array<std::int64_t, 1> competing{1}; competing[0] > 0; rows.ranks.sum(competing)) {
    ghosts.fill(contest.keys, contest.keys + count);
    for_each_index(
        "amg::look_around", count, KOKKOS_LAMBDA(int row) { contest.look_around(row); });
    ghosts.fill(contest.best, contest.best + count);
    Kokkos::parallel_reduce(
        "amg::decide", Indices(0, count),
        KOKKOS_LAMBDA(int row, std::int64_t& sum) { sum += contest.decide(row) ? 1 : 0; }, competing[0]);
  }
}

/// Numbers the roots, then their neighbours; each other row joins its strongest neighbour among those.
Aggregates gather_round_roots(const Contest& contest, const Partition& rows, const Ghosts& ghosts) {
  const int count = rows.own();
  const auto roots = indices_where(
      "amg::roots", count, KOKKOS_LAMBDA(int row) { return contest.keys[row] == root; });
  const Partition partition = Partition::of_counts(rows.ranks, roots.extent_int(0));
  const auto numbers = allocate<int>("amg::aggregates", count + ghosts.count());
  const int first = partition.first();
  for_each_index(
      "amg::number_roots", roots.extent_int(0),
      KOKKOS_LAMBDA(int index) { numbers(roots(index)) = first + index; });
  ghosts.fill(numbers);
  for_each_index(
      "amg::first_ring", count, KOKKOS_LAMBDA(int row) {
        if (contest.keys[row] != root)
          numbers(row) = contest.best[row] == root ? numbers(contest.leaders[row]) : -1;
      });
  ghosts.fill(numbers);
  for_each_index(
      "amg::second_ring", count, KOKKOS_LAMBDA(int row) {
        if (contest.best[row] == root) return;
        int strongest = 0;
        contest.each_neighbour(row, [&](int neighbour, int strength) {
          if (contest.best[neighbour] != root || strength <= strongest) return;
          strongest = strength;
          numbers(row) = numbers(neighbour);
        });
      });
  return {partition, numbers};
}

template <class Wide>
struct RateConnections {
  Rows<Wide> rows;
  const float* weights;  ///< 1 / sqrt|a_ii|
  std::uint8_t* strengths;
  double threshold;
  bool is_hermitian;

  /// |a_ji|, if this rank holds it and can find it quickly.
  KARPOS_INLINE double mirror(int row, int column) const {
    constexpr int longest = 128;
    const Row<Wide> other = column < rows.count ? rows[column] : Row<Wide>{};
    for (int entry = 0; entry < min(other.length, int{longest}); ++entry) {
      if (other.columns[entry] == row) return magnitude(other.values[entry]);
    }
    return 0;
  }

  /// Counts the rows with a strong connection, and those with any.
  KARPOS_INLINE void operator()(int row, double* counts) const {
    const Row<Wide> own = rows[row];
    std::uint8_t* const rated = strengths + rows.offsets[row];
    const double own_weight = weights[row];
    bool has_strong = false;
    for (int entry = 0; entry < own.length; ++entry) {
      const int column = own.columns[entry];
      const double weight = column == row ? 0 : own_weight * weights[column];
      double strength = weight * magnitude(own.values[entry]);
      if (!is_hermitian && weight > 0 && strength <= threshold) strength = weight * mirror(row, column);
      rated[entry] = strength > threshold ? 1 + static_cast<int>(254 * min(strength, 1.0)) : 0;
      has_strong |= strength > threshold;
    }
    counts[0] += has_strong ? 1 : 0;
    counts[1] += own.length > 1 ? 1 : 0;
  }
};

}  // namespace

template <class Wide>
Strengths strengths_of(const Matrix<Wide>& matrix, const Scaling<Wide>& scaling, double threshold,
                       bool is_hermitian) {
  const auto weights = allocate<float>("amg::weights", matrix.local_columns());
  const Wide* const inverse = scaling.inverse.data();
  for_each_index(
      "amg::weights", matrix.count(),
      KOKKOS_LAMBDA(int row) { weights(row) = static_cast<float>(sqrt(magnitude(inverse[row]))); });
  matrix.ghosts.fill(weights);
  auto strengths = allocate<std::uint8_t>("amg::strengths", matrix.entries());
  for (;; threshold /= 2) {
    const auto [with_strong, with_any] = sum_over_indices<2>(
        "amg::strengths", matrix.count(), matrix.ranks(),
        RateConnections<Wide>{matrix.rows(), weights.data(), strengths.data(), threshold, is_hermitian});
    if (with_strong >= 0.75 * with_any || threshold < 2e-3) return strengths;
  }
}

template <class Wide>
Aggregates aggregate(const Matrix<Wide>& matrix, const Strengths& strengths) {
  const auto keys = allocate<Key>("amg::keys", matrix.local_columns()),
             best = allocate<Key>("amg::best", matrix.local_columns());
  const auto leaders = allocate<int>("amg::leaders", matrix.count());
  const Contest contest{matrix.offsets.data(), matrix.columns.data(), strengths.data(),
                        keys.data(),           best.data(),           leaders.data()};
  hold(contest, matrix.row_partition, matrix.ghosts);
  return gather_round_roots(contest, matrix.row_partition, matrix.ghosts);
}

#define KARPOS_INSTANTIATE(Wide)                                                            \
  template Strengths strengths_of(const Matrix<Wide>&, const Scaling<Wide>&, double, bool); \
  template Aggregates aggregate(const Matrix<Wide>&, const Strengths&);
KARPOS_FOR_WIDE_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
