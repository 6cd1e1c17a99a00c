// Incomplete factors L D U, where L and U have unit diagonals.
#include "solvers/preconditioners/ilu.hpp"

#include "solvers/preconditioners/matching.hpp"
#include "solvers/preconditioners/on_root.hpp"
#include "solvers/preconditioners/schedule.hpp"
#include "solvers/sparse/library.hpp"
#include "solvers/sparse/ordering.hpp"

namespace karpos::solvers {
namespace {

/// The square block to factor, with its rows in a new order if one is given.
template <class Wide>
struct Block {
  Rows<Wide> rows;
  const int* order;

  KARPOS_INLINE int source(int row) const { return order == nullptr ? row : order[row]; }
};

template <class Number>
struct Factors {
  Rows<Number> lower, upper;
  Number* inverse_pivots;
};

/// Counts, or lists, the columns on one side of the diagonal.
template <class Wide>
struct SideOfDiagonal {
  Block<Wide> block;
  bool is_lower;
  int *offsets, *columns;

  KARPOS_INLINE void operator()(int row) const {
    const Row<Wide> own = block.rows[block.source(row)];
    int count = 0;
    for (int entry = 0; entry < own.length; ++entry) {
      const int column = own.columns[entry];
      if (is_lower ? column >= row : column <= row || column >= block.rows.count) continue;
      if (columns != nullptr) columns[offsets[row] + count] = column;
      ++count;
    }
    if (columns == nullptr) offsets[row] = count;
  }
};

template <class Number>
struct FactorRow {
  using Wide = WideOf<Number>;
  Block<Wide> block;
  Factors<Number> factors;
  double shift;
  bool needs_positive_pivots;
  int* first_bad_row;

  /// to -= factor from, in the columns that both have. It leaps, since one of the two may be far longer.
  KARPOS_INLINE static void subtract(const Row<Number>& to, int here, Number factor, const Row<Number>& from,
                                     int there) {
    const auto leap = [](const Row<Number>& row, int place, int column) {
      constexpr int near = 8;
      if (place + near < row.length && row.columns[place + near] < column)
        return lower_bound(row.columns, place + near, row.length, column);
      return place + 1;
    };
    while (here < to.length && there < from.length) {
      if (to.columns[here] < from.columns[there]) {
        here = leap(to, here, from.columns[there]);
      } else if (to.columns[here] > from.columns[there]) {
        there = leap(from, there, to.columns[here]);
      } else {
        to.values[here++] -= factor * from.values[there++];
      }
    }
  }

  KARPOS_INLINE void operator()(int row, int /*column*/) const {
    const Row<Wide> given = block.rows[block.source(row)];
    const Row<Number> lower = factors.lower[row], upper = factors.upper[row];
    for (int entry = 0; entry < lower.length; ++entry) lower.values[entry] = 0;
    for (int entry = 0; entry < upper.length; ++entry) upper.values[entry] = 0;
    Wide diagonal = 0;
    double largest = 0;
    for (int entry = 0, left = 0, right = 0; entry < given.length; ++entry) {
      const int column = given.columns[entry];
      largest = max(largest, magnitude(given.values[entry]));
      if (column == row) diagonal = given.values[entry];
      if (column == row || column >= block.rows.count) continue;
      const Row<Number>& side = column < row ? lower : upper;
      int& place = column < row ? left : right;
      while (side.columns[place] != column) ++place;
      side.values[place] = static_cast<Number>(given.values[entry]);
    }
    // An empty row stands for the equation x = 0.
    auto pivot = static_cast<Number>(
        largest == 0 ? Wide(1) : diagonal + shift * (diagonal == Wide(0) ? Wide(largest) : diagonal));
    for (int entry = 0; entry < lower.length; ++entry) {
      const Number factor = lower.values[entry];
      const Row<Number> above = factors.upper[lower.columns[entry]];
      int split = lower_bound(above.columns, 0, above.length, row);
      if (split > 0) subtract(lower, entry + 1, factor, above, 0);
      if (split < above.length && above.columns[split] == row) pivot -= factor * above.values[split++];
      subtract(upper, 0, factor, above, split);
      lower.values[entry] = factor * factors.inverse_pivots[lower.columns[entry]];
    }
    const double size =
        needs_positive_pivots ? real_part(static_cast<Wide>(pivot)) : magnitude(static_cast<Wide>(pivot));
    constexpr double least_share = std::is_same_v<Number, Wide> ? 1e-12 : 1e-6;
    if (!(size > least_share * largest) || !is_finite(size)) Kokkos::atomic_fetch_min(first_bad_row, row);
    const Number inverse = factors.inverse_pivots[row] = static_cast<Number>(1.0 / static_cast<Wide>(pivot));
    for (int entry = 0; entry < upper.length; ++entry) upper.values[entry] *= inverse;
  }
};

template <class Number>
struct Forward {
  Rows<Number> lower;
  const int* order;
  Vectors<Number> x, y;

  KARPOS_INLINE void operator()(int row, int column) const {
    Number* const solved = y.column(column);
    Number rest = x.column(column)[order == nullptr ? row : order[row]];
    const Row<Number> own = lower[row];
    for (int entry = 0; entry < own.length; ++entry) rest -= own.values[entry] * solved[own.columns[entry]];
    solved[row] = rest;
  }
};

template <class Number>
struct Backward {
  Factors<Number> factors;
  Vectors<Number> y;

  KARPOS_INLINE void operator()(int row, int column) const {
    Number* const solved = y.column(column);
    Number rest = solved[row] * factors.inverse_pivots[row];
    const Row<Number> own = factors.upper[row];
    // The nearest column comes last, since it was found last.
    for (int entry = own.length - 1; entry >= 0; --entry)
      rest -= own.values[entry] * solved[own.columns[entry]];
    solved[row] = rest;
  }
};

template <class Wide>
Buffer<int> heaviest_order(const LocalRows<Wide>& rows) {
  const auto offsets = on_host(rows.offsets), columns = on_host(rows.columns);
  const auto values = on_host(rows.values);
  Csr<double> sizes;
  for (int row = 0; row < rows.count(); ++row) {
    for (int entry = offsets(row); entry < offsets(row + 1); ++entry) {
      if (columns(entry) < rows.count()) sizes.add(columns(entry), magnitude(values(entry)));
    }
    sizes.end_row();
  }
  const auto order = heaviest_diagonal_order(sizes);
  return copy_of("ilu::order", order.data(), order.size());
}

/// Renumbers a whole matrix's columns so that its factors stay sparse, and changes the `order` of its rows to
/// match. Returns the new place of each column.
template <class Wide>
Buffer<int> dissect(LocalRows<Wide>& rows, Buffer<int>& order) {
  const int count = rows.count();
  const auto offsets = to_host(rows.offsets), sources = to_host(order);
  auto columns = to_host(rows.columns);
  const auto source = [&](int row) { return sources.empty() ? row : sources[row]; };
  std::vector<std::vector<int>> neighbours(count);
  for (int row = 0; row < count; ++row) {
    for (int entry = offsets[source(row)]; entry < offsets[source(row) + 1]; ++entry) {
      neighbours[row].push_back(columns[entry]);
      neighbours[columns[entry]].push_back(row);
    }
  }
  std::vector<int> turns = dissection_order(neighbours), places(count);
  for (int place = 0; place < count; ++place) {
    places[turns[place]] = place;
    turns[place] = source(turns[place]);
  }
  for (int& column : columns) column = places[column];
  rows.columns = copy_of("ilu::columns", columns.data(), columns.size());
  rows = sorted_and_merged(rows, count);
  order = copy_of("ilu::order", turns.data(), count);
  return copy_of("ilu::places", places.data(), count);
}

/// A triangle's pattern where the host can read it.
class HostPattern {
 public:
  template <class Number>
  explicit HostPattern(const LocalRows<Number>& rows)
      : offsets_(on_host(rows.offsets)), columns_(on_host(rows.columns)) {}

  PatternView view() const {
    return {{offsets_.data(), offsets_.size()}, {columns_.data(), columns_.size()}};
  }

 private:
  decltype(on_host(Buffer<int>())) offsets_, columns_;
};

template <class Number>
class Ilu final : public Operator<Number> {
 public:
  using Wide = WideOf<Number>;

  /// Returns the shift in `shift`.
  Ilu(LocalRows<Wide> rows, int first_row, const IluPlan& plan, double& shift)
      : order_(plan.permutes ? heaviest_order(rows) : Buffer<int>()),
        inverse_pivots_(allocate<Number>("ilu::pivots", rows.count())) {
    if (plan.levels == IluPlan::all_levels && plan.is_whole) places_ = dissect(rows, order_);
    const Block<Wide> block{rows.rows(), order_.data()};
    lower_ = side(block, true);
    upper_ = side(block, false);
    if (plan.levels > 0) add_fill(plan);
    forward_ = Schedule(HostPattern(lower_).view(), 1);
    backward_ = Schedule(HostPattern(upper_).view(), -1);

    constexpr double first_shift = 1e-3, largest_shift = 1e3;
    for (shift = 0;; shift = std::max(first_shift, 2 * shift)) {
      const int none = INT_MAX;
      const auto flag = copy_of("ilu::bad_row", &none, 1);
      forward_.walk("ilu::factor", 1,
                    FactorRow<Number>{block, factors(), shift, plan.needs_positive_pivots, flag.data()});
      const int bad_row = to_host(flag).front();
      if (bad_row == none) return;
      if (plan.may_shift && shift < largest_shift) continue;
      const int source = order_.size() > 0 ? to_host(order_.data() + bad_row, 1).front() : bad_row;
      throw numerical_error(text("the pivot of row ", first_row + source + 1,
                                 plan.needs_positive_pivots ? " is not positive" : " is zero"));
    }
  }

  void apply(const Vectors<Number>& x, const Vectors<Number>& y) override {
    forward_.walk("ilu::forward", x.columns, Forward<Number>{lower_.rows(), order_.data(), x, y});
    backward_.walk("ilu::backward", x.columns, Backward<Number>{factors(), y});
    for (int column = 0; column < y.columns && places_.size() > 0; ++column)
      gather(copy_of("ilu::solved", y.column(column), places_.size()).data(), places_, y.column(column));
  }

 private:
  Factors<Number> factors() const { return {lower_.rows(), upper_.rows(), inverse_pivots_.data()}; }

  static LocalRows<Number> side(const Block<Wide>& block, bool is_lower) {
    const auto lengths = allocate<int>("ilu::triangle", block.rows.count + 1);
    for_each_index("ilu::count", block.rows.count,
                   SideOfDiagonal<Wide>{block, is_lower, lengths.data(), nullptr});
    auto triangle = LocalRows<Number>::of_lengths("ilu::triangle", lengths);
    for_each_index("ilu::list", triangle.entries() == 0 ? 0 : block.rows.count,
                   SideOfDiagonal<Wide>{block, is_lower, lengths.data(), triangle.columns.data()});
    return triangle;
  }

  void add_fill(const IluPlan& plan) {
    const auto filled = with_fill(HostPattern(lower_).view(), HostPattern(upper_).view(), plan.levels,
                                  plan.most_entries, plan.most_work);
    const auto triangle = [](const Pattern& pattern) {
      auto rows = LocalRows<Number>::copied("ilu::triangle", {pattern.offsets, pattern.columns, {}});
      rows.values = allocate<Number>("ilu::triangle", rows.entries());
      return rows;
    };
    lower_ = triangle(filled.lower);
    upper_ = triangle(filled.upper);
  }

  Buffer<int> order_, places_;
  Buffer<Number> inverse_pivots_;
  LocalRows<Number> lower_, upper_;
  Schedule forward_, backward_;
};

}  // namespace

template <class Number>
std::unique_ptr<Operator<Number>> make_ilu(const Matrix<WideOf<Number>>& matrix, const IluPlan& plan,
                                           Remarks& remarks) {
  using Wide = WideOf<Number>;
  std::unique_ptr<Operator<Number>> made;
  std::array shift{0.0};
  const auto factor = [&](const LocalRows<Wide>& rows, int columns, int first_row) {
    return std::make_unique<Ilu<Number>>(plan.must_sort ? sorted_and_merged(rows, columns) : rows, first_row,
                                         plan, shift[0]);
  };
  if (plan.is_whole && matrix.ranks().size() > 1) {
    made = from_whole<Number>(matrix, [&](const Csr<Wide>& whole) {
      return factor(LocalRows<Wide>::copied("ilu::whole", whole.view()), whole.rows(), 0);
    });
  } else {
    matrix.ranks().together(
        [&] { made = factor(matrix, matrix.local_columns(), matrix.row_partition.first()); });
  }
  matrix.ranks().maximum(shift);
  if (plan.permutes) remarks.notes.emplace_back("ilu: rows permuted to put large entries on the diagonal");
  if (shift[0] > 0)
    remarks.notes.push_back(text("ilu: diagonal shifted by ", shift[0], " of itself after a bad pivot"));
  return made;
}

#define KARPOS_INSTANTIATE(Number)                                                                           \
  template std::unique_ptr<Operator<Number>> make_ilu<Number>(const Matrix<WideOf<Number>>&, const IluPlan&, \
                                                              Remarks&);
KARPOS_FOR_ALL_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
