#pragma once

#include <memory>

#include "run/simulation.hpp"

namespace karpos::hydro {

std::unique_ptr<Simulation> create_simulation(const Node& input, const Communicator& ranks);

/// Bytes of arrays that a run needs.
double memory(const Node& input);

}  // namespace karpos::hydro
