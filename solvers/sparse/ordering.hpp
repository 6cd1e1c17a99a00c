#pragma once

#include <span>
#include <vector>

namespace karpos::solvers {

/// The rows of a square pattern in the order in which a breadth-first search meets them, which puts
/// neighbours near each other.
std::vector<int> breadth_first_order(std::span<const int> offsets, std::span<const int> columns);

/// An order that keeps a complete factorisation sparse: the graph is cut in two again and again, and each cut
/// comes after its halves. `neighbours` must be symmetric.
std::vector<int> dissection_order(const std::vector<std::vector<int>>& neighbours);

}  // namespace karpos::solvers
