#pragma once

// What the text of a formula shows about its course in time.
#include <cstdint>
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

/// A formula as steps on a stack, down to parts that vary in space or in time but not in both.
struct Recipe {
  /// In the order of how many values they take: none, one, two, and three for `choose`.
  enum class Step : std::uint8_t {
    next_part,
    negate,
    square,
    sin,
    cos,
    sinc,
    exp,
    log,
    sqrt,
    tanh,
    abs,
    add,
    subtract,
    multiply,
    divide,
    power,
    min,
    max,
    less,
    at_most,
    greater,
    at_least,
    equal,
    unequal,
    both,
    either,
    choose
  };
  static constexpr int most_steps = 64, most_parts = 32, deepest_stack = 8;

  std::vector<Step> steps;
  std::vector<Expression> parts;

  /// Nothing if the formula is past those limits, or has another function of both space and time.
  static std::optional<Recipe> of(const Expression& expression);
};

/// The parts that step from one value to another and vary in time alone: comparisons, and calls of `sign`,
/// `floor`, `ceil` and `rint`. The expression may jump where one of them does.
std::vector<Expression> switches_in(const Expression& expression);

}  // namespace karpos
