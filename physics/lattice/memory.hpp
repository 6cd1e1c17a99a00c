#pragma once

#include "lattice/settings.hpp"

namespace karpos::lattice {

/// The peak in bytes, with the batch that the input names, or else the widest and the narrowest.
double memory(const Node& input);
double least_memory(const Node& input);
std::string memory_note(const Node& input);

/// The number of sources that are solved together: as the input says, or the most that fit.
int choose_batch(const Node& input, const Communicator& ranks);

}  // namespace karpos::lattice
