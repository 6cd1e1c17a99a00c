#include "solvers/module/memory.hpp"

#include <algorithm>

#include "solvers/module/input.hpp"

namespace karpos::linear_system {
namespace {

/// The vectors that a method keeps for each system of a batch.
double work_vectors(const Node& input, const std::string& method, std::int64_t rows) {
  const auto restart = static_cast<double>(std::min(input["solver.restart"].integer(), rows));
  return method.find("gmres") != std::string::npos ? 2 * restart + 5 : 10;
}

}  // namespace

double memory(const Node& input) {
  const auto [rows, entries, systems, is_complex] = sizes_of(input);
  const double value = is_complex ? 16 : 8, csr = (value + 4) * entries + 4.0 * static_cast<double>(rows);
  const std::string &method = input["solver.method"].text,
                    &preconditioner = input["solver.preconditioner"].text;
  const bool is_large = preconditioner == "auto" || preconditioner == "amg" || preconditioner == "ilu";
  const double padding = 64;
  return (is_large ? 3.5 : 2.4) * csr +
         value * (static_cast<double>(rows) + padding) *
             (4.0 * systems +
              work_vectors(input, method, rows) * std::min(systems, solvers::Options::widest_batch));
}

}  // namespace karpos::linear_system
