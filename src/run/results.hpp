#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace karpos {

/// One answer of a run, for the summary, the report and the terminal.
struct Result {
  std::string name;  ///< Dots nest: `energy.total`.
  /// Empty where the run could not tell.
  std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<double>> value;
  std::string unit;
};

using Results = std::vector<Result>;

}  // namespace karpos
