#pragma once

#include <string>

#include "io/files.hpp"
#include "parallel/communicator.hpp"

namespace karpos {

/// Adds each rank's part to a file, in the order of the ranks, and returns the bytes of all.
/// The root writes, and holds one part at a time.
std::uintmax_t append_in_turn(const Path& path, std::string part, const Communicator& ranks);

}  // namespace karpos
