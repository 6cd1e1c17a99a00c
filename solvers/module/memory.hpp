#pragma once

#include "config/node.hpp"

namespace karpos::linear_system {

/// Bytes of arrays that a run needs.
double memory(const Node& input);

/// The vectors that a method keeps for each system of a batch.
double work_vectors(const Node& input, const std::string& method, std::int64_t rows);

}  // namespace karpos::linear_system
