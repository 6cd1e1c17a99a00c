#pragma once

#include <string>

#include "config/key.hpp"

namespace karpos {

/// Describes the key at a dotted path and all keys below it; an empty path means the whole schema.
/// Positions in lists may be given or left out. An unknown key throws.
std::string explain(const Key& schema, const std::string& path);

/// The whole schema as a Markdown table.
std::string key_table(const Key& schema);

}  // namespace karpos
