#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace karpos::solvers {

enum class Outcome {
  running,
  converged,
  iteration_limit,
  stagnated,
  diverged,
  breakdown,
  indefinite_matrix,
  indefinite_preconditioner,
  setup_failed,
  non_finite,
  inconsistent  ///< The matrix is singular, and b is outside its range.
};

inline std::string_view name_of(Outcome outcome) {
  constexpr std::array<std::string_view, 11> names{
      "running",       "converged",  "iteration limit",   "stagnated",
      "diverged",      "breakdown",  "indefinite matrix", "indefinite preconditioner",
      "set-up failed", "non-finite", "inconsistent"};
  return names.at(static_cast<std::size_t>(outcome));
}

/// What was found in the matrix, and what was done about it.
struct Remarks {
  std::vector<std::string> notes, warnings;
};

/// How a solve went. Of several right-hand sides, it tells of the worst.
struct Result {
  Outcome outcome = Outcome::running;
  std::string reason;            ///< For people to read; empty if it converged.
  double relative_residual = 1;  ///< |b - A x| / |b|, recomputed in double.

  std::int64_t iterations = 0, operator_applications = 0;  ///< Over all the methods that were tried.
  std::vector<double> history;  ///< The method's own estimate of the relative residual after each iteration.
  double setup_seconds = 0, solve_seconds = 0;

  std::string method, preconditioner;  ///< The last that were tried.
  Remarks remarks;

  bool converged() const { return outcome == Outcome::converged; }
};

}  // namespace karpos::solvers
