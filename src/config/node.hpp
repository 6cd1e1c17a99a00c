#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "config/expression.hpp"
#include "config/source.hpp"

namespace karpos {

/// A tree of input. As parsed, its scalars are bare text; once resolved against a schema, it holds the
/// defaults too, and each scalar has a value of its key's type, which the accessors return.
struct Node {
  enum class Shape { nothing, scalar, list, map };

  Shape shape = Shape::nothing;
  std::string text;  ///< A scalar, as it is written back.
  std::variant<std::monostate, bool, std::int64_t, double, std::shared_ptr<const Expression>,
               std::filesystem::path>
      value;
  std::vector<Node> children;
  Location location;

  std::string key;  ///< Its name in the map that holds it.
  Location key_location;
  bool overridden = false;  ///< Set by `--set` or a sweep, so it displaces the keys that it excludes.
  bool is_default = false;  ///< The user left it out.

  static Node scalar(std::string content, Location where = {});
  bool is_scalar() const { return shape == Shape::scalar; }
  bool is_list() const { return shape == Shape::list; }
  bool is_map() const { return shape == Shape::map; }

  /// The node at a dotted path such as `stages.0.run.dt`, or null.
  const Node* find(std::string_view path) const;
  bool has(std::string_view path) const { return find(path) != nullptr; }

  /// The node at a path that the schema guarantees.
  const Node& operator[](std::string_view path) const;

  /// Puts `replacement` at a dotted path, making maps on the way. One past a list's end appends.
  void set(const std::string& path, Node replacement, const Location& where, Diagnostics& diagnostics);

  /// Removes the child with this key, if there is one.
  void erase(std::string_view name);

  bool flag() const { return std::get<bool>(value); }
  std::int64_t integer() const { return std::get<std::int64_t>(value); }
  double real() const { return std::get<double>(value); }
  const std::filesystem::path& file() const { return std::get<std::filesystem::path>(value); }
  Expression expression() const { return *std::get<std::shared_ptr<const Expression>>(value); }

  /// A list of up to three reals; axes that it leaves out get `rest`.
  std::array<double, 3> triple(double rest = 0) const;

  /// A list of up to `count` integers that the schema bounds; axes that it leaves out get 1.
  template <std::size_t count = 3>
  std::array<int, count> counts() const {
    std::array<int, count> values{};
    values.fill(1);
    for (std::size_t axis = 0; axis < children.size(); ++axis)
      values.at(axis) = static_cast<int>(children[axis].integer());
    return values;
  }
};

/// The form in which keys are compared. A word may be typed in any case, but a symbol of one or two
/// letters may not: `a` and `A` are different quantities.
std::string comparable_key(std::string_view key);

/// `parent.child`, or `child` at the top.
std::string child_path(const std::string& parent, const std::string& child);

}  // namespace karpos
