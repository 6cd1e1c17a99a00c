#include "solvers/sides.hpp"

#include "solvers/sparse/inspect.hpp"

namespace karpos::solvers {
namespace {

/// The sum of the magnitudes.
template <class Wide>
double size_of(const Wide* values, const Partition& rows) {
  return sum_over_indices<1>(
      "sides::size", rows.own(), rows.ranks,
      KOKKOS_LAMBDA(int row, double* total) { *total += magnitude(values[row]); })[0];
}

template <class Wide>
void add(const Wide* values, Wide* to, int count) {
  for_each_index(
      "sides::add", count, KOKKOS_LAMBDA(int row) { to[row] += values[row]; });
}

/// held = b / a_ii in the pinned rows, and rest = b - A held, less the rounding of that division.
template <class Wide>
void split(const Matrix<Wide>& matrix, const Wide* b, Wide* held, Wide* rest) {
  const auto rows = matrix.rows();
  const auto all = allocate<Wide>("sides::held", matrix.local_columns());
  for_each_index(
      "sides::pin", rows.count, KOKKOS_LAMBDA(int row) {
        const Row<Wide> own = rows[row];
        Wide diagonal = 0;
        double others = 0;
        for (int entry = 0; entry < own.length; ++entry) {
          if (own.columns[entry] == row) diagonal = own.values[entry];
          if (own.columns[entry] != row) others += magnitude(own.values[entry]);
        }
        const bool is_held = is_pinned(magnitude(diagonal), others);
        all(row) = held[row] = is_held ? b[row] / diagonal : Wide(0);
        rest[row] = is_held ? Wide(0) : b[row];
      });
  matrix.ghosts.fill(all);
  for_each_index(
      "sides::rest", rows.count, KOKKOS_LAMBDA(int row) {
        const Row<Wide> own = rows[row];
        for (int entry = 0; entry < own.length; ++entry) {
          if (own.columns[entry] != row) rest[row] -= own.values[entry] * all(own.columns[entry]);
        }
      });
}

/// Takes away from a guess its pinned rows, where the rounding of a difference would be magnified.
template <class Wide>
void clear_held(const Wide* held, Wide* x, int count) {
  for_each_index(
      "sides::clear", count, KOKKOS_LAMBDA(int row) {
        if (held[row] != Wide(0)) x[row] = 0;
      });
}

}  // namespace

template <class Wide>
Sides<Wide>::Sides(const Problem<Wide>& problem, int columns)
    : b(problem.space->template vectors<Wide>("solver::b", columns)),
      x(problem.space->template vectors<Wide>("solver::x", columns)),
      problem_(problem) {}

template <class Wide>
bool Sides<Wide>::load(std::span<const Wide> given_b, std::span<const Wide> given_x) {
  const int rows = problem_.rows.own();
  held_ = whole_b_ = OwnedVectors<Wide>();
  bool survives = true;
  for (int column = 0; column < b.columns; ++column) {
    const std::size_t first = std::size_t{1} * column * rows;
    for (const auto& [own, given] :
         {std::pair(b.column(column), given_b), std::pair(x.column(column), given_x)}) {
      first < given.size() ? copy_bytes(own, &given[first], rows * sizeof(Wide)) : rescale(own, rows, 0);
      if (problem_.renumbering) problem_.renumbering->to_new(own);
    }
    const double scale = std::abs(problem_.scale),
                 size = scale < 1 ? size_of(b.column(column), problem_.rows) : 0;
    survives &= !(size > 0 && size * scale < 1e-295);
    rescale(b.column(column), rows, problem_.scale);
  }
  return survives;
}

template <class Wide>
void Sides<Wide>::store(int column, const Wide* values, Wide* to) const {
  const int rows = problem_.rows.own();
  const bool differs = held_ || problem_.renumbering;
  const auto copy = copy_of("solver::x", values, differs ? rows : 0);
  if (held_) add(held_.column(column), copy.data(), rows);
  if (problem_.renumbering) problem_.renumbering->to_old(copy.data());
  copy_bytes(to, differs ? copy.data() : values, rows * sizeof(Wide));
}

template <class Wide>
void Sides<Wide>::hold_pinned() {
  const Survey& survey = problem_.survey;
  if (!survey.pinned || survey.pinned.count == survey.rows || survey.empty) return;
  const auto held = problem_.space->template vectors<Wide>("solver::held", b.columns),
             rest = problem_.space->template vectors<Wide>("solver::b", b.columns);
  bool hides = false;
  for (int column = 0; column < b.columns; ++column) {
    split<Wide>(problem_.matrix, b.column(column), held.column(column), rest.column(column));
    hides |= size_of(rest.column(column), problem_.rows) < 1e-2 * size_of(b.column(column), problem_.rows);
  }
  if (!hides) return;
  for (int column = 0; column < b.columns; ++column)
    clear_held(held.column(column), x.column(column), problem_.rows.own());
  held_ = held;
  whole_b_ = std::exchange(b, rest);
}

template <class Wide>
void Sides<Wide>::release() {
  for (int column = 0; column < b.columns; ++column)
    add(held_.column(column), x.column(column), problem_.rows.own());
  b = whole_b_;
  held_ = whole_b_ = OwnedVectors<Wide>();
}

#define KARPOS_INSTANTIATE(Wide) template class Sides<Wide>;
KARPOS_FOR_WIDE_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
