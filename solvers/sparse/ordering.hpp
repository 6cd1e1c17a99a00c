#pragma once

#include <span>
#include <vector>

namespace karpos::solvers {

/// The rows of a square pattern in the order in which a breadth-first search meets them, which puts
/// neighbours near each other.
std::vector<int> breadth_first_order(std::span<const int> offsets, std::span<const int> columns);

}  // namespace karpos::solvers
