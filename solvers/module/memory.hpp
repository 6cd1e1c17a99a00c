#pragma once

#include "config/node.hpp"

namespace karpos::linear_system {

/// Bytes of arrays that a run needs.
double memory(const Node& input);

}  // namespace karpos::linear_system
