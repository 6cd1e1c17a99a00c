#pragma once

#include "config/node.hpp"

namespace karpos::md {

/// Reads the files too, so that `karpos check` finds their mistakes.
void check_input(const Node& input, Diagnostics& diagnostics);

}  // namespace karpos::md
