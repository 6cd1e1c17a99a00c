#pragma once

#include <memory>

#include "parallel/communicator.hpp"
#include "run/simulation.hpp"

namespace karpos::md {

std::unique_ptr<Simulation> create_simulation(const Node& input, const Communicator& ranks);

}  // namespace karpos::md
