#pragma once

#include "hydro/scheme.hpp"

namespace karpos::hydro::cloverleaf {

std::unique_ptr<Scheme> create_scheme(const Node& input, const Problem& problem, const Communicator& ranks);

/// Bytes of arrays on one rank.
double memory(const Problem& problem);

}  // namespace karpos::hydro::cloverleaf
