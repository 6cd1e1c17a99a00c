#pragma once

#include <memory>

#include "config/node.hpp"
#include "run/simulation.hpp"

namespace karpos::lattice {

std::unique_ptr<Simulation> create_simulation(const Node& input, const Communicator& ranks);

}  // namespace karpos::lattice
