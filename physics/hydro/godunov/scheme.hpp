#pragma once

#include "hydro/scheme.hpp"

namespace karpos::hydro::godunov {

std::unique_ptr<Scheme> create_scheme(const Node& input, const Problem& problem, const Communicator& ranks);

/// Bytes of arrays on one rank.
double memory(const Problem& problem);

}  // namespace karpos::hydro::godunov
