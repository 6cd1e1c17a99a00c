#pragma once

#include <memory>

#include "parallel/communicator.hpp"
#include "run/simulation.hpp"

namespace karpos::micromagnetics::cells {

std::unique_ptr<Simulation> create_simulation(const Node& input, const Communicator& ranks);
double memory(const Node& input);

}  // namespace karpos::micromagnetics::cells
