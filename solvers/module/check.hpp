#pragma once

#include "config/node.hpp"

namespace karpos::linear_system {

/// Reads the files' headers too, so that `karpos check` finds their mistakes.
void check_input(const Node& input, Diagnostics& diagnostics);

}  // namespace karpos::linear_system
