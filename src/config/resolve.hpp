#pragma once

#include "config/key.hpp"
#include "config/node.hpp"

namespace karpos {

/// Checks a parsed tree against a section of keys, and returns it in the schema's order and spelling,
/// with typed values and defaults. The entries of a top-level map named `constants` serve every number.
/// The result is whole only if no error was added to `diagnostics`.
Node resolve(const Key& schema, const Node& parsed, Diagnostics& diagnostics);

}  // namespace karpos
