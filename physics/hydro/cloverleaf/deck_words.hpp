#pragma once

#include <map>
#include <optional>
#include <string>

#include "config/node.hpp"

namespace karpos::hydro::cloverleaf {

/// Keywords in lower case, each with the last value that it was given.
struct Settings {
  std::map<std::string, Node> values;
  Location where;

  bool has(const std::string& keyword) const { return values.contains(keyword); }
};

/// What a deck says, before its meaning is worked out.
struct DeckWords {
  Settings run;
  std::map<std::int64_t, Settings> states;
};

/// Nothing if the text has no `*clover`.
std::optional<DeckWords> read_deck_words(const std::shared_ptr<const Source>& source,
                                         Diagnostics& diagnostics);

}  // namespace karpos::hydro::cloverleaf
