#pragma once

#include <memory>

#include "parallel/communicator.hpp"
#include "run/simulation.hpp"

namespace karpos::linear_system {

inline constexpr const char* solution_name = "solution.mtx";
inline constexpr const char* best_try_name = "unconverged.mtx";

std::unique_ptr<Simulation> create_simulation(const Node& input, const Communicator& ranks);

}  // namespace karpos::linear_system
