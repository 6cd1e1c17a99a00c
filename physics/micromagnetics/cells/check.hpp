#pragma once

#include "config/node.hpp"

namespace karpos::micromagnetics::cells {

void check_input(const Node& input, Diagnostics& diagnostics);

}  // namespace karpos::micromagnetics::cells
