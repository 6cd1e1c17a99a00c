#pragma once

#include <memory>
#include <optional>

#include "config/node.hpp"

namespace karpos::hydro::cloverleaf {

/// If the source is a clover.in deck, the input that it stands for, with every value at its place in the
/// deck. The deck's own mistakes are thrown together.
std::optional<Node> read_deck(const std::shared_ptr<const Source>& source);

}  // namespace karpos::hydro::cloverleaf
