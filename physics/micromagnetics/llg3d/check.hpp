#pragma once

#include "config/node.hpp"

namespace karpos::micromagnetics::llg3d {

void check_material(const Node& section, Diagnostics& diagnostics);
void check_input(const Node& input, Diagnostics& diagnostics);

}  // namespace karpos::micromagnetics::llg3d
