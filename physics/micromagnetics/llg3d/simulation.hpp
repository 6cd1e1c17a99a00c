#pragma once

#include <memory>

#include "run/simulation.hpp"

namespace karpos::micromagnetics::llg3d {

std::unique_ptr<Simulation> create_simulation(const Node& input, const Communicator& ranks);

/// Bytes of arrays that a run needs.
double memory(const Node& input);

}  // namespace karpos::micromagnetics::llg3d
