#include "solvers/problem.hpp"

#include "solvers/choices.hpp"
#include "solvers/sparse/inspect.hpp"
#include "solvers/sparse/library.hpp"

namespace karpos::solvers {

template <class Wide>
void rescale(Wide* values, int count, double factor) {
  for_each_index(
      "solver::rescale", factor == 1 ? 0 : count,
      KOKKOS_LAMBDA(int index) { values[index] = factor == 0 ? Wide(0) : values[index] * factor; });
}

template <class Wide>
Problem<Wide>::Problem(const Communicator& ranks, const CsrView<Wide>& own, const Options& options)
    : rows(Partition::of_counts(ranks, std::max<std::int64_t>(std::ssize(own.offsets) - 1, 0))) {
  LocalRows<Wide> copy;
  ranks.together([&] {
    if (own.offsets.empty()) throw input_error("the offsets must be one more than the rows");
    if (own.columns.size() != own.values.size() || own.columns.size() > INT_MAX) {
      throw input_error(
          text("the columns and values must be equally many, and at most ", INT_MAX, " a rank"));
    }
    check_options(options, rows.own());
    copy = LocalRows<Wide>::copied("solver::matrix", own);
    is_sorted_ = check_pattern(copy.offsets, copy.columns, rows);
  });
  std::array unsorted{is_sorted_ ? 0.0 : 1.0};
  ranks.maximum(unsorted);
  is_sorted_ = unsorted[0] == 0;
  // Unsorted rows keep their global columns, by which they will be sorted.
  given_ = is_sorted_ ? Matrix<Wide>::of_global(copy, rows, rows) : Matrix<Wide>{copy};
}

template <class Wide>
void Problem<Wide>::check_values(std::span<const Wide> values) const {
  rows.ranks.together([&] {
    if (std::ssize(values) != given_.entries())
      throw input_error(text("the matrix has ", given_.entries(), " values, not ", values.size()));
  });
}

template <class Wide>
void Problem<Wide>::set_values(std::span<const Wide> values) {
  sliced.reset();
  matrix = Matrix<Wide>();
  if (given_.values.size() == 0) given_.values = allocate<Wide>("solver::matrix", values.size());
  copy_bytes(given_.values.data(), values.data(), values.size_bytes());
}

template <class Wide>
void Problem<Wide>::take_values(const Options& options) {
  matrix = is_sorted_ ? given_
                      : Matrix<Wide>::of_global(sorted_and_merged<Wide>(given_, rows.total()), rows, rows);

  // An exact scaling brings the entries near 1, where single precision has room, and a negative diagonal
  // to positive. Squares may have left the range in the first survey, so it is then repeated.
  survey = survey_of(matrix);
  const double exponent = std::round(std::clamp(survey.typical_exponent, -1e3, 1e3));
  scale = std::abs(exponent) > 16 ? std::exp2(-exponent) : 1;
  if (survey.negative_diagonal && !survey.positive_diagonal) scale = -scale;
  rescale(matrix.values.data(), matrix.entries(), scale);
  if (std::abs(scale) != 1) survey = survey_of(matrix);

  if (!renumbering && !on_gpu && gains_from_renumbering(options, survey)) {
    renumbering.emplace(matrix);
    aggregates.clear();
  }
  if (renumbering) matrix = renumbering->applied_to(matrix);
  if (renumbering || !is_sorted_) given_.values = {};
}

template <class Wide>
void Problem<Wide>::slice() {
  if (sliced) return;
  sliced = std::make_unique<SlicedMatrix<Wide>>(matrix);
  space.emplace(matrix.ranks(), matrix.count(), sliced->spare());
}

#define KARPOS_INSTANTIATE(Wide) \
  template class Problem<Wide>;  \
  template void rescale(Wide*, int, double);
KARPOS_FOR_WIDE_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
