#pragma once

#include "config/node.hpp"

namespace karpos::hydro {

/// What the schema cannot say: lengths that follow the mesh, and keys that belong to one scheme.
void check_input(const Node& input, Diagnostics& diagnostics);

}  // namespace karpos::hydro
