#pragma once

#include <functional>
#include <string>

#include "io/files.hpp"
#include "parallel/communicator.hpp"

namespace karpos {

/// Adds each rank's pieces to a file, in the order of the ranks, and returns the bytes of all. A rank has one
/// piece or more, which `make` gives by number. The root writes, and no rank holds more than a piece.
std::uintmax_t append_in_turn(const Path& path, std::int64_t pieces,
                              const std::function<std::string(std::int64_t)>& make,
                              const Communicator& ranks);

}  // namespace karpos
