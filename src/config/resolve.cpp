#include "config/resolve.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include "base/text.hpp"
#include "config/yaml.hpp"

namespace karpos {
namespace {

using Type = Key::Type;

constexpr std::size_t most_constants = 1000;

Node::Shape shape_of(const Key& key) {
  if (key.type == Type::list) return Node::Shape::list;
  return key.type == Type::section || key.type == Type::dictionary ? Node::Shape::map : Node::Shape::scalar;
}

std::string found(const Node& node) {
  if (node.is_scalar()) return quote(node.text);
  if (node.is_list()) return text("a list of ", node.children.size());
  return node.is_map() ? "a map" : "no value";
}

std::string about(const Key& key) {
  return text(key.help, key.unit.empty() ? "" : ", in " + key.unit, "; ", key.expectation());
}

bool in_range(const Key& key, double number) {
  if (key.lowest && (key.excludes_lowest ? number <= *key.lowest : number < *key.lowest)) return false;
  return !key.highest || number <= *key.highest;
}

void relocate(Node& node, const Location& where) {
  node.location = node.key_location = where;
  for (Node& child : node.children) relocate(child, where);
}

class Resolver {
 public:
  explicit Resolver(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  /// Each constant may use those above it.
  void define_constants(const Node& map) {
    if (map.children.size() > most_constants) {
      diagnostics_.error(map.key_location, text("there are more than ", most_constants, " constants"));
      diagnostics_.throw_errors();
    }
    for (const Node& entry : map.children) {
      if (!Expression::is_free_name(entry.key)) {
        diagnostics_.error(entry.key_location, quote(entry.key) + " cannot name a constant",
                           "use letters, digits and '_', and not the name of a variable or function");
        continue;
      }
      const Node number = resolve(Key::real("", ""), entry, "constants." + entry.key);
      // A broken constant still gets a value, so that its uses raise no further errors.
      (*constants_)[entry.key] = std::holds_alternative<double>(number.value) ? number.real() : 1;
    }
  }

  Node resolve(const Key& key, const Node& given, const std::string& path) {
    if (key.type == Type::anything) return given;
    const auto errors_before = diagnostics_.error_count();
    Node node{.shape = shape_of(key), .location = given.location, .key_location = given.key_location};
    if (key.type == Type::either) {
      const auto form = std::find_if(key.children.begin(), key.children.end(), [&](const Key& candidate) {
        return shape_of(candidate) == given.shape;
      });
      if (form == key.children.end()) {
        mismatch(key, given, path);
      } else {
        node = resolve(*form, given, path);
      }
    } else if (given.shape != node.shape && !(node.is_map() && given.shape == Node::Shape::nothing)) {
      mismatch(key, given, path);
    } else if (key.type == Type::section) {
      resolve_section(key, given, path, node);
    } else if (node.is_scalar()) {
      resolve_scalar(key, given, path, node);
    } else {
      resolve_items(key, given, path, node);
    }
    if (diagnostics_.error_count() == errors_before) {
      for (const Key::Rule& rule : key.rules) rule(node, diagnostics_);
    }
    return node;
  }

 private:
  void mismatch(const Key& key, const Node& given, const std::string& path, const std::string& hint = {}) {
    diagnostics_.error(given.location,
                       text("'", path, "' must be ", key.expectation(), "; found ", found(given)), hint);
  }

  void resolve_items(const Key& key, const Node& given, const std::string& path, Node& node) {
    const auto count = given.children.size();
    if (node.is_list() && (count < key.fewest_items || count > key.most_items)) {
      mismatch(key, given, path);
      return;
    }
    for (const Node& item : given.children) {
      const std::string name = node.is_list() ? text(node.children.size()) : item.key;
      node.children.push_back(resolve(key.children.front(), item, child_path(path, name)));
      node.children.back().key = node.is_list() ? "" : name;
    }
  }

  void resolve_section(const Key& key, const Node& given, const std::string& path, Node& node) {
    const auto misspelt = report_unknown_keys(key, given, path);
    const auto excluded = check_alternatives(key, given, path, misspelt);
    const Location& here = given.key_location.source ? given.key_location : given.location;
    for (const Key& child : key.children) {
      if (excluded.contains(child.name)) continue;
      const std::string inner_path = child_path(path, child.name);
      if (const Node* value = given.find(child.name)) {
        node.children.push_back(resolve(child, *value, inner_path));
      } else if (!child.fallback.empty()) {
        Node fallback = parse_yaml(child.fallback);
        relocate(fallback, here);
        node.children.push_back(resolve(child, fallback, inner_path));
        node.children.back().is_default = true;
      } else {
        if (child.is_required && !misspelt.contains(child.name)) {
          diagnostics_.error(here, text("missing key '", inner_path, "'"), about(child));
        }
        continue;
      }
      node.children.back().key = child.name;
    }
  }

  /// Returns the keys that were probably meant, which need not be reported as missing too.
  std::set<std::string> report_unknown_keys(const Key& key, const Node& given, const std::string& path) {
    std::set<std::string> meant;
    for (const Node& entry : given.children) {
      if (key.find(entry.key) != nullptr) continue;
      const auto separator = entry.key.find_first_of(":=");
      const auto near = closest_word(trim(entry.key.substr(0, separator)), key.child_names());
      std::string hint = "the keys here are " + join(key.child_names(), ", ");
      if (near) {
        meant.insert(*near);
        hint = text("did you mean '", *near, "'? (", about(*key.find(*near)), ")");
      }
      if (separator != std::string::npos) hint = "write 'key: value', with a space after the colon";
      if (parse_real(entry.key)) hint = "a comma separates entries; write decimals with a point";
      diagnostics_.error(entry.key_location, "unknown key " + quote(child_path(path, entry.key)), hint);
    }
    return meant;
  }

  /// Returns the keys that lost to an alternative.
  std::set<std::string> check_alternatives(const Key& key, const Node& given, const std::string& path,
                                           const std::set<std::string>& misspelt) {
    std::set<std::string> excluded;
    for (const auto& [names, needs_one] : key.alternatives) {
      std::vector<const Node*> present;
      bool attempted = false;
      for (const std::string& name : names) {
        if (const Node* value = given.find(name)) present.push_back(value);
        attempted = attempted || misspelt.contains(name);
      }
      if (std::any_of(present.begin(), present.end(), std::mem_fn(&Node::overridden))) {
        std::erase_if(present, [](const Node* value) { return !value->overridden; });
      }
      if (present.size() > 1) {
        diagnostics_.error(present[1]->key_location,
                           text("'", path, "' takes only one of ", join(names, ", ")));
      } else if (present.size() == 1) {
        excluded.insert(names.begin(), names.end());
        excluded.erase(key.find(present.front()->key)->name);
      } else if (needs_one && !attempted) {
        diagnostics_.error(given.location, text("'", path, "' needs one of ", join(names, ", ")));
      }
    }
    return excluded;
  }

  void resolve_scalar(const Key& key, const Node& given, const std::string& path, Node& node) {
    const std::string word = lower_case(trim(given.text));
    if (key.type == Type::flag) {
      const bool yes = word == "true" || word == "yes" || word == "on";
      if (!yes && word != "false" && word != "no" && word != "off") mismatch(key, given, path);
      node.value = yes;
      node.text = yes ? "true" : "false";
    } else if (key.type == Type::choice) {
      node.text = word;
      if (std::count(key.choices.begin(), key.choices.end(), word) == 0) {
        const auto near = closest_word(word, key.choices);
        mismatch(key, given, path, near ? text("did you mean '", *near, "'?") : "");
      }
    } else if (key.type == Type::file) {
      std::error_code failure;
      const auto file =
          std::filesystem::weakly_canonical(given.location.source->folder / given.text, failure);
      node.text = file.string();
      node.value = file;
      if (!key.may_be_missing && !std::filesystem::is_regular_file(file, failure)) {
        diagnostics_.error(given.location, text("'", path, "': there is no file ", quote(given.text)),
                           text("relative paths start from ", given.location.source->folder));
      }
    } else {
      try {
        resolve_number(key, given, path, node);
      } catch (const std::invalid_argument& cause) {
        mismatch(key, given, path, cause.what());
      }
    }
  }

  /// Throws std::invalid_argument with the cause if the text is not a number of the key's kind.
  void resolve_number(const Key& key, const Node& given, const std::string& path, Node& node) {
    node.text = trim(given.text);
    const Expression expression(node.text, constants_);
    if (key.type == Type::expression) node.value = std::make_shared<const Expression>(expression);
    if (!expression.is_constant()) {
      if (key.type != Type::expression)
        throw std::invalid_argument("it cannot depend on the mesh or on time");
      if (!key.may_vary_in_space && expression.varies_in_space()) {
        throw std::invalid_argument("it cannot vary in space");
      }
      return;
    }
    const double number = expression({});
    const bool is_plain = parse_real(node.text).has_value();
    const std::string outcome = is_plain ? "" : "it comes to " + exact_digits(number);
    if (!std::isfinite(number) || !in_range(key, number)) {
      mismatch(key, given, path, outcome);
    } else if (key.type == Type::integer) {
      // A quotient such as 1e-9 / 1e-14 misses a whole number by rounding alone.
      const bool is_nearly_whole = std::abs(number - std::round(number)) <= 1e-13 * std::abs(number);
      const auto whole =
          parse_integer(is_plain || !is_nearly_whole ? node.text : exact_digits(std::round(number)));
      if (!whole) throw std::invalid_argument(outcome);
      node.value = *whole;
      if (is_plain) node.text = text(*whole);
    } else {
      if (key.type == Type::real) node.value = number;
      if (is_plain) node.text = exact_digits(number);
    }
  }

  Diagnostics& diagnostics_;
  std::shared_ptr<Constants> constants_ = std::make_shared<Constants>();
};

}  // namespace

Node resolve(const Key& schema, const Node& parsed, Diagnostics& diagnostics) {
  Resolver resolver(diagnostics);
  if (const Node* constants = parsed.find("constants"); constants != nullptr && constants->is_map()) {
    resolver.define_constants(*constants);
  }
  return resolver.resolve(schema, parsed, "");
}

}  // namespace karpos
