#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace karpos {

/// A JSON object whose keys stay in the order they were added.
using Json = nlohmann::ordered_json;

/// Indented JSON. Bytes that are not UTF-8, as in some file names, become replacement characters.
template <class Document>
std::string json_text(const Document& document) {
  return document.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace karpos
