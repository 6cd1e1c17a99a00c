#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "config/node.hpp"

namespace karpos {

constexpr std::size_t largest_yaml_bytes = 1 << 20;

/// Parses one YAML document, expanding aliases and `<<` merges. Repeated keys go to `diagnostics`;
/// broken syntax and input past the limits of depth and size throw, as nothing more can be checked.
Node parse_yaml(const std::shared_ptr<const Source>& source, Diagnostics& diagnostics);

/// Parses text that Karpos itself wrote.
Node parse_yaml(const std::string& content);

std::string to_yaml(const Node& node);

/// The node on one line, as `--set` would take it.
std::string to_inline_yaml(const Node& node);

}  // namespace karpos
