#include "solvers/choices.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "parallel/backend.hpp"

namespace karpos::solvers {
namespace {

/// Below this a matrix costs so little that one rank may as well factor it whole.
constexpr double few_entries = 2e5;

/// From cheap to sure.
std::vector<Choice> ladder(const Survey& matrix) {
  const bool is_definite = matrix.may_be_definite(),
             has_diagonal = matrix.zero_diagonal.count == matrix.empty.count;
  const bool is_nearly_dominant = has_diagonal && matrix.far_from_dominant.count < matrix.rows / 10;
  const Method short_method = is_definite ? Method::cg : Method::bicgstab;
  std::vector<Choice> choices;

  // On a CPU, AMG costs about as much as 150 iterations with Jacobi, which is more than a mass matrix or a
  // short implicit step needs. On a GPU that is far from full, it costs over a thousand.
  const bool is_light_work = Backend::is_gpu() && matrix.entries < 3e7;
  if ((is_definite || is_nearly_dominant) && (matrix.mean_row_sum > 0.05 || is_light_work)) {
    choices.push_back(
        {short_method, Preconditioner::jacobi, (is_light_work ? 200 : 20) / (is_definite ? 1 : 2)});
  }
  if (is_definite || is_nearly_dominant)
    choices.push_back({short_method, Preconditioner::amg, is_definite ? 200 : 15});
  if (has_diagonal) choices.push_back({short_method, Preconditioner::ilu, is_definite ? 500 : 100});

  const auto with_fill = [&](int levels, bool permutes) {
    return IluPlan{
        .levels = levels,
        .permutes = permutes,
        .is_whole = levels == IluPlan::all_levels,
        .most_entries = std::clamp(levels == IluPlan::all_levels ? 0 : 10 * matrix.entries, 3e7, 2e9),
        .most_work = std::max(5e9, 300 * matrix.entries)};
  };
  choices.push_back({Method::gmres, Preconditioner::ilu, 100, with_fill(2, !has_diagonal)});
  choices.push_back({Method::gmres, Preconditioner::ilu, 100, with_fill(6, true)});
  if (matrix.entries < 1e7)
    choices.push_back({Method::gmres, Preconditioner::ilu, 100, with_fill(IluPlan::all_levels, true)});
  return choices;
}

}  // namespace

std::string Choice::method_name() const {
  return text(method_names.at(static_cast<int>(method)), is_single ? " in single precision" : "");
}

std::string Choice::preconditioner_name() const {
  if (preconditioner != Preconditioner::ilu)
    return std::string(preconditioner_names.at(static_cast<int>(preconditioner)));
  return ilu.levels == IluPlan::all_levels ? "lu" : text("ilu(", ilu.levels, ')');
}

std::vector<Choice> choices_for(const Options& options, const Survey& matrix) {
  std::vector<Choice> all = ladder(matrix);
  if (options.preconditioner != Preconditioner::automatic) {
    const IluPlan named{.levels = options.ilu.levels,
                        .permutes = matrix.zero_diagonal.count > matrix.empty.count};
    all = {{matrix.may_be_definite() ? Method::cg : Method::bicgstab, options.preconditioner, 2000, named},
           {Method::gmres, options.preconditioner, 2000, named}};
  }
  std::vector<Choice> choices;
  for (Choice choice : all) {
    if (options.method != Method::automatic) choice.method = options.method;
    choice.ilu.needs_positive_pivots = choice.method == Method::cg;
    choice.ilu.permutes &= options.ilu.permute && choice.method != Method::cg;
    choice.ilu.may_shift = options.ilu.shift;
    choice.ilu.is_whole |= matrix.entries < few_entries;
    if (choices.empty() || choices.back().name() != choice.name()) choices.push_back(choice);
  }
  if (choices.size() == 1) choices.front().patience = 0;
  if (options.single_precision) {
    choices.insert(choices.begin(), choices.front());
    choices.front().is_single = true;
  }
  return choices;
}

bool gains_from_renumbering(const Options& options, const Survey& matrix) {
  // ILU depends on the order, and blocks and near-null vectors are given in it.
  const bool needs_order = choices_for(options, matrix).front().preconditioner == Preconditioner::ilu ||
                           options.amg.block_size > 1 || options.amg.modes > 0;
  return !needs_order && matrix.rows > 50'000 && matrix.scattered.count > matrix.rows / 2 &&
         matrix.entries < INT_MAX;
}

void check_options(const Options& options, int own_rows) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw input_error(text("in the solver's options, ", rule));
  };
  const auto& [rtol, atol, max_iterations] = options.limits;
  require(rtol >= 0 && atol >= 0 && std::isfinite(rtol + atol),
          "rtol and atol must be finite, and 0 or more");
  require(max_iterations >= 0, "max_iterations must be 0 or more");
  require(options.restart >= 1 && options.restart <= Options::longest_restart, "restart is out of range");
  require(options.chebyshev_degree >= 1, "chebyshev_degree must be 1 or more");
  require(options.ilu.levels >= 0, "ilu.levels must be 0 or more");
  const AmgOptions& amg = options.amg;
  require(amg.threshold >= 0 && amg.threshold <= 1, "amg.threshold must lie between 0 and 1");
  require(amg.block_size >= 1 && amg.block_size <= AmgOptions::most_modes, "amg.block_size is out of range");
  require(own_rows % amg.block_size == 0, "amg.block_size must divide each rank's number of rows");
  require(amg.modes >= 0 && amg.modes <= AmgOptions::most_modes, "amg.modes is out of range");
  require(std::ssize(amg.near_null) == std::int64_t{amg.modes} * own_rows,
          "amg.near_null must hold amg.modes values for each row");
}

}  // namespace karpos::solvers
