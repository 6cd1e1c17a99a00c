#pragma once

#include <vector>

#include "config/key.hpp"

namespace karpos::micromagnetics::cells {

inline constexpr const char* final_state_file = "final.ovf";
inline constexpr const char* usual_tolerance = "1e-5";

std::vector<Key> top_keys();
std::vector<Key> stage_keys();
std::vector<Key> output_keys();

}  // namespace karpos::micromagnetics::cells
