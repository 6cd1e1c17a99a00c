#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/node.hpp"

namespace karpos {

/// One key of a schema. Validation, defaults, `karpos explain` and the key reference all come from these.
///
///     Key::real("spacing", "distance between nodes").in("m").above(0).required()
///
/// A key that is neither required nor given a default is simply absent when the user leaves it out.
struct Key {
  enum class Type {
    flag,
    integer,
    real,
    expression,
    choice,
    file,
    list,
    section,
    dictionary,
    either,
    anything
  };

  /// A check across keys. It sees a resolved value, and only one that has no errors of its own.
  using Rule = std::function<void(const Node&, Diagnostics&)>;

  /// Keys of a section that exclude each other.
  struct Alternatives {
    std::vector<std::string> names;
    bool needs_one = false;
  };

  Type type = Type::anything;
  std::string name, help, unit;
  bool is_required = false;
  std::string fallback;  ///< YAML text; empty for none.
  std::optional<double> lowest, highest;
  bool excludes_lowest = false;
  bool may_vary_in_space = true;
  bool may_be_missing = false;  ///< For a file.
  std::vector<std::string> choices;
  std::vector<Key> children;  ///< A section's keys, the forms of `either`, or the one item of a list.
  std::size_t fewest_items = 0, most_items = 0;
  std::vector<Alternatives> alternatives;
  std::vector<Rule> rules;

  static Key flag(std::string name, std::string help);
  static Key integer(std::string name, std::string help);
  static Key real(std::string name, std::string help);
  /// A real that may vary in space and time.
  static Key expression(std::string name, std::string help);
  /// A real that may vary in time alone.
  static Key schedule(std::string name, std::string help);
  static Key choice(std::string name, std::string help, std::vector<std::string> choices);
  /// The path of a file that exists. It resolves to an absolute path.
  static Key file(std::string name, std::string help);
  static Key section(std::string name, std::string help, std::vector<Key> keys);
  /// A section that holds exactly one of its keys.
  static Key one_of(std::string name, std::string help, std::vector<Key> keys);
  /// A map whose keys the user names.
  static Key dictionary(std::string name, std::string help, Key entry);
  /// A value with several forms of different shape: a scalar, a list, a map.
  static Key either(std::string name, std::string help, std::vector<Key> forms);
  /// A value that is checked elsewhere.
  static Key anything(std::string name, std::string help);

  Key in(std::string unit_name) const;
  Key required() const;
  Key defaults_to(std::string yaml) const;
  Key at_least(double bound) const;
  Key above(double bound) const;
  Key at_most(double bound) const;
  Key exactly_one_of(std::vector<std::string> names) const;
  Key at_most_one_of(std::vector<std::string> names) const;
  Key checked_by(Rule rule) const;

  /// A list of this key's values. Bounds go before this call, and a default after it.
  Key list(std::size_t fewest, std::size_t most) const;
  Key list(std::size_t count) const { return list(count, count); }

  /// The section's key of this name, or null.
  const Key* find(const std::string& child_name) const;
  std::vector<std::string> child_names() const;

  /// What a value must be, in words: "a list of 3 integers, each 1 or more".
  std::string expectation() const;
};

}  // namespace karpos
