#pragma once

#include "micromagnetics/cells/body.hpp"

namespace karpos::micromagnetics::cells {

/// m in each of a rank's own cells: a unit vector, or zero where a file has that. What the body's vacuum gets
/// does not matter. Bad values are refused on the ranks that meet them.
std::vector<Triple> initial_directions(const Node& input, const Body& body, const Grid& own);

}  // namespace karpos::micromagnetics::cells
