#pragma once

#include "config/node.hpp"

namespace karpos::md {

/// Bytes for the whole run on one rank, at the mean density.
double memory(const Node& input);

}  // namespace karpos::md
