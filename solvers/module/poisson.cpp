#include "solvers/module/poisson.hpp"

#include <bit>
#include <cmath>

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

}  // namespace

solvers::Csr<double> poisson(const Node& matrix, std::uint64_t seed, const solvers::Partition& rows) {
  const auto axes = static_cast<int>(matrix["poisson"].children.size());
  const std::array points = matrix["poisson"].counts();
  Formula coefficient{Expression(1), {}, 0};
  std::array<Formula, 3> velocity;
  for (int axis = 0; axis < axes; ++axis) {
    if (const Node* given = matrix.find(text("velocity.", axis)))
      velocity[axis] = {given->expression(), given->location};
  }
  if (const Node* given = matrix.find("coefficient")) coefficient = {given->expression(), given->location, 0};
  const std::array strides{1, points[0], points[0] * points[1]};
  const auto index_of = [&](int point) {
    return std::array{point % points[0], point / points[0] % points[1], point / strides[2]};
  };
  const bool is_shuffled = matrix.has("shuffle") && matrix["shuffle"].flag();
  const Shuffle shuffle(rows.total(), seed);

  // In the grid's own order each coefficient is found once, for a window that moves along.
  const int reach = strides[axes - 1], window = static_cast<int>(std::bit_ceil(2U * reach + 1));
  std::vector<double> recent(is_shuffled || coefficient.expression.is_constant() ? 0 : window);
  std::int64_t next_unknown = std::max(0, rows.first() - reach);
  const auto coefficient_at = [&](int point) {
    if (coefficient.expression.is_constant()) return coefficient({});
    if (is_shuffled) return coefficient(index_of(point));
    for (; next_unknown <= point; ++next_unknown)
      recent[next_unknown & (window - 1)] = coefficient(index_of(static_cast<int>(next_unknown)));
    return recent[point & (window - 1)];
  };

  const std::size_t most_entries = std::size_t{1} * rows.own() * (2 * axes + 1);
  if (most_entries > INT_MAX)
    throw resource_error(text("a rank may hold at most ", INT_MAX, " entries; use more ranks"));
  solvers::Csr<double> made;
  reserve_huge(made.columns, most_entries);
  reserve_huge(made.values, most_entries);
  for (int row = rows.first(); row < rows.first() + rows.own(); ++row) {
    const int point = is_shuffled ? shuffle(row, true) : row;
    const auto index = index_of(point);
    const double own = coefficient_at(point);
    // The diagonal lies in the middle, and neighbours outside the grid have no column.
    std::array<std::pair<int, double>, 7> entries;
    entries.fill({-1, 0});
    entries[3].first = row;
    for (int axis = 0; axis < axes; ++axis) {
      const double speed = velocity[axis](index);
      for (const int side : {-1, 1}) {
        const bool is_inside = index[axis] + side >= 0 && index[axis] + side < points[axis];
        const int neighbour = is_inside ? point + side * strides[axis] : point;
        const double other = coefficient_at(neighbour);
        const double weight = (other == own ? own : 2 / (1 / own + 1 / other)) + std::max(0.0, -side * speed);
        entries[3].second += weight;
        if (is_inside)
          entries[3 + side * (axis + 1)] = {is_shuffled ? shuffle(neighbour, false) : neighbour, -weight};
      }
    }
    if (is_shuffled) std::ranges::sort(entries);
    for (const auto& [column, value] : entries) {
      if (column >= 0) made.add(column, value);
    }
    made.end_row();
  }
  return made;
}

}  // namespace karpos::linear_system
