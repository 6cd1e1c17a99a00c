#include "solvers/choices.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "parallel/backend.hpp"

namespace karpos::solvers {
namespace {

/// One rank may as well factor the whole of a matrix with few entries, and can still do so with many.
constexpr double few_entries = 2e5, many_entries = 1e7;

/// From cheap to sure.
std::vector<Choice> ladder(const Survey& matrix) {
  const bool is_definite = matrix.may_be_definite(), has_diagonal = !matrix.lacks_diagonal();
  const bool suits_amg = is_definite || (has_diagonal && matrix.far_from_dominant.count < matrix.rows / 10);
  std::vector<Choice> choices;
  const auto add_short = [&](Preconditioner preconditioner, int patience_of_cg, int patience_of_bicgstab) {
    choices.push_back(is_definite ? Choice{Method::cg, preconditioner, patience_of_cg}
                                  : Choice{Method::bicgstab, preconditioner, patience_of_bicgstab});
  };

  // On a CPU, AMG costs about as much as 150 iterations with Jacobi, which is more than a mass matrix or a
  // short implicit step needs. On a GPU that is far from full, it costs over a thousand.
  if (suits_amg && Backend::is_gpu() && matrix.entries < 3e7) {
    add_short(Preconditioner::jacobi, 200, 100);
  } else if (suits_amg && matrix.mean_row_sum > 0.05) {
    add_short(Preconditioner::jacobi, 20, 10);
  }
  if (suits_amg) add_short(Preconditioner::amg, 200, 15);
  if (has_diagonal) add_short(Preconditioner::ilu, 500, 100);

  const auto add_factors = [&](int levels, bool permutes) {
    const bool is_complete = levels == IluPlan::all_levels;
    // The dense end of a complete factor keeps only a few of a GPU's threads busy.
    const double work = Backend::is_gpu() && is_complete ? 3e8 : std::max(5e9, 300 * matrix.entries);
    const IluPlan plan{.levels = levels,
                       .permutes = permutes,
                       .is_whole = is_complete,
                       .most_entries = std::clamp(is_complete ? 0 : 10 * matrix.entries, 3e7, 2e9),
                       .most_work = work};
    choices.push_back(
        {.method = Method::gmres, .preconditioner = Preconditioner::ilu, .patience = 100, .ilu = plan});
  };
  if (!has_diagonal) add_factors(0, true);
  add_factors(2, !has_diagonal);
  add_factors(6, true);
  if (matrix.entries < many_entries) add_factors(IluPlan::all_levels, true);
  choices.push_back({.method = Method::gmres, .preconditioner = Preconditioner::jacobi, .patience = 300});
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
    const IluPlan named{.levels = options.ilu.levels, .permutes = matrix.lacks_diagonal()};
    all = {{matrix.may_be_definite() ? Method::cg : Method::bicgstab, options.preconditioner, 2000, named},
           {Method::gmres, options.preconditioner, 2000, named}};
  }
  std::vector<Choice> choices;
  for (Choice choice : all) {
    if (options.method != Method::automatic) choice.method = options.method;
    choice.ilu.needs_positive_pivots = choice.method == Method::cg;
    choice.ilu.permutes &= options.ilu.permute && choice.method != Method::cg;
    choice.ilu.may_shift = options.ilu.shift;
    // Rows that a permutation must swap may lie on different ranks.
    choice.ilu.is_whole |= matrix.entries < (choice.ilu.permutes ? many_entries : few_entries);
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
