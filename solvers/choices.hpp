#pragma once

#include <string>
#include <vector>

#include "solvers/options.hpp"
#include "solvers/preconditioners/ilu_plan.hpp"
#include "solvers/survey.hpp"

namespace karpos::solvers {

/// One way to try a solve; nothing in it is automatic.
struct Choice {
  Method method;
  Preconditioner preconditioner;
  int patience =
      0;  ///< Iterations in which to gain a factor of ten before the next choice gets its turn; 0 for any.
  IluPlan ilu;
  bool is_single = false;

  std::string method_name() const;
  std::string preconditioner_name() const;
  std::string name() const { return method_name() + " with " + preconditioner_name(); }
};

/// What to try, in order. What the options name is kept to.
std::vector<Choice> choices_for(const Options& options, const Survey& matrix);

/// Whether the unknowns are numbered so badly that a CPU should renumber them.
bool gains_from_renumbering(const Options& options, const Survey& matrix);

/// Throws an input error for a value out of range.
void check_options(const Options& options, int own_rows);

}  // namespace karpos::solvers
