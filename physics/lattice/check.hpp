#pragma once

#include "config/node.hpp"

namespace karpos::lattice {

/// Reads the files' headers too, so that `karpos check` finds their mistakes.
void check_input(const Node& input, Diagnostics& diagnostics);

}  // namespace karpos::lattice
