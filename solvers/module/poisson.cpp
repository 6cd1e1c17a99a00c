#include "solvers/module/poisson.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "base/hash.hpp"
#include "parallel/backend.hpp"

namespace karpos::linear_system {
namespace {

/// A permutation that needs no table: a Feistel network, applied again until its result is in range.
class Shuffle {
 public:
  Shuffle(int count, std::uint64_t seed)
      : count_(count), half_bits_((std::bit_width(count_) + 1) / 2), seed_(seed) {}

  int operator()(int index, bool backward) const {
    constexpr int rounds = 4;
    unsigned bits = index;
    do {
      for (int step = 0; step < rounds; ++step) {
        const int round = backward ? rounds - 1 - step : step, shift = round % 2 * half_bits_;
        const unsigned mask = (1U << half_bits_) - 1, other = bits >> (half_bits_ - shift) & mask;
        bits ^= (hash_at(other, hash_at(round, seed_)) & mask) << shift;
      }
    } while (bits >= count_);
    return static_cast<int>(bits);
  }

 private:
  unsigned count_;
  int half_bits_;
  std::uint64_t seed_;
};

/// An expression of the input, which must be finite and above `floor` wherever it is used.
struct Formula {
  Expression expression;
  Location location;
  double floor = -HUGE_VAL;

  /// The input's checks have dealt with a constant.
  double constant = expression.is_constant() ? expression({}) : 0;

  double operator()(const std::array<int, 3>& index) const {
    return expression.is_constant() ? constant : at(index);
  }

  double at(const std::array<int, 3>& index) const {
    Point point{.spacing = {1, 1, 1}};
    for (int axis = 0; axis < 3; ++axis) point.position[axis] = point.index[axis] = index[axis];
    const double value = expression(point);
    if (!(value > floor) || !std::isfinite(value)) {
      refuse(location, text("this gives ", value, " at point (", join(index, ", "), ')'));
    }
    return value;
  }
};

/// Makes rows of the matrix, in rising order. One object serves one thread.
class RowMaker {
 public:
  RowMaker(const Node& matrix, std::uint64_t seed, int all_rows)
      : axes_(static_cast<int>(matrix["poisson"].children.size())),
        points_(matrix["poisson"].counts()),
        strides_{1, points_[0], points_[0] * points_[1]},
        is_shuffled_(matrix.has("shuffle") && matrix["shuffle"].flag()),
        shuffle_(all_rows, seed) {
    for (int axis = 0; axis < axes_; ++axis) {
      if (const Node* given = matrix.find(text("velocity.", axis)))
        velocity_[axis] = {given->expression(), given->location};
    }
    if (const Node* given = matrix.find("coefficient"))
      coefficient_ = {given->expression(), given->location, 0};
  }

  int length(int row) const {
    const auto index = index_of(point_of(row));
    int entries = 1;
    for (int axis = 0; axis < axes_; ++axis)
      entries += (index[axis] > 0 ? 1 : 0) + (index[axis] + 1 < points_[axis] ? 1 : 0);
    return entries;
  }

  void fill(int row, int* columns, double* values) {
    const int point = point_of(row);
    const auto index = index_of(point);
    const double own = coefficient_at(point);
    // The diagonal lies in the middle, and neighbours outside the grid have no column.
    std::array<std::pair<int, double>, 7> entries;
    entries.fill({-1, 0});
    entries[3].first = row;
    for (int axis = 0; axis < axes_; ++axis) {
      const double speed = velocity_[axis](index);
      for (const int side : {-1, 1}) {
        const bool is_inside = index[axis] + side >= 0 && index[axis] + side < points_[axis];
        const int neighbour = is_inside ? point + side * strides_[axis] : point;
        const double other = coefficient_at(neighbour);
        const double weight = (other == own ? own : 2 / (1 / own + 1 / other)) + std::max(0.0, -side * speed);
        entries[3].second += weight;
        if (is_inside)
          entries[3 + side * (axis + 1)] = {is_shuffled_ ? shuffle_(neighbour, false) : neighbour, -weight};
      }
    }
    if (is_shuffled_) std::ranges::sort(entries);
    for (const auto& [column, value] : entries) {
      if (column < 0) continue;
      *columns++ = column;
      *values++ = value;
    }
  }

 private:
  int point_of(int row) const { return is_shuffled_ ? shuffle_(row, true) : row; }
  std::array<int, 3> index_of(int point) const {
    return {point % points_[0], point / points_[0] % points_[1], point / strides_[2]};
  }

  /// In the grid's own order each is found once, for a window that moves along.
  double coefficient_at(int point) {
    if (coefficient_.expression.is_constant()) return coefficient_({});
    if (is_shuffled_) return coefficient_(index_of(point));
    if (recent_.empty()) {
      recent_.resize(std::bit_ceil(2U * strides_[axes_ - 1] + 1));
      next_unknown_ = std::max(0, point - strides_[axes_ - 1]);
    }
    for (; next_unknown_ <= point; ++next_unknown_)
      recent_[next_unknown_ & (recent_.size() - 1)] = coefficient_(index_of(next_unknown_));
    return recent_[point & (recent_.size() - 1)];
  }

  int axes_;
  std::array<int, 3> points_, strides_;
  bool is_shuffled_;
  Shuffle shuffle_;
  Formula coefficient_{Expression(1), {}, 0};
  std::array<Formula, 3> velocity_;
  std::vector<double> recent_;
  int next_unknown_ = 0;
};

}  // namespace

solvers::Csr<double> poisson(const Node& matrix, std::uint64_t seed, const solvers::Partition& rows) {
  if (std::int64_t{rows.own()} * (2 * std::ssize(matrix["poisson"].children) + 1) > INT_MAX)
    throw resource_error(text("a rank may hold at most ", INT_MAX, " entries; use more ranks"));
  const int tasks = std::clamp(rows.own() / 10'000, 1, Backend::threads());
  std::vector makers(tasks, RowMaker(matrix, seed, rows.total()));
  const auto for_each_row = [&](const auto& visit) {
    for_each_task(tasks, [&](int task) {
      const auto end = static_cast<int>(std::int64_t{rows.own()} * (task + 1) / tasks);
      for (auto row = static_cast<int>(std::int64_t{rows.own()} * task / tasks); row < end; ++row)
        visit(makers[task], row);
    });
  };
  solvers::Csr<double> made;
  made.offsets.resize(rows.own() + 1);
  for_each_row(
      [&](const RowMaker& maker, int row) { made.offsets[row + 1] = maker.length(rows.first() + row); });
  std::partial_sum(made.offsets.begin(), made.offsets.end(), made.offsets.begin());
  const auto make_room = [&](auto& entries) {
    reserve_huge(entries, made.offsets.back());
    entries.resize(made.offsets.back());
  };
  for_each_task(2, [&](int task) { task == 0 ? make_room(made.values) : make_room(made.columns); });
  for_each_row([&](RowMaker& maker, int row) {
    maker.fill(rows.first() + row, &made.columns[made.offsets[row]], &made.values[made.offsets[row]]);
  });
  return made;
}

}  // namespace karpos::linear_system
