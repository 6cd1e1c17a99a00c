#pragma once

// What the text of a formula shows about its course in time.
#include <optional>
#include <vector>

#include "config/expression.hpp"

namespace karpos {

struct SeparableTerm {
  Expression in_space, in_time;
};

/// The expression as a sum of patterns in space times functions of time, if it is written as sums and
/// products of such. A few terms at most.
std::optional<std::vector<SeparableTerm>> separate(const Expression& expression);

/// The parts that step from one value to another and vary in time alone: comparisons, and calls of `sign`,
/// `floor`, `ceil` and `rint`. The expression may jump where one of them does.
std::vector<Expression> switches_in(const Expression& expression);

}  // namespace karpos
