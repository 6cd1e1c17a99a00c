#include "config/key.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace karpos {
namespace {

Key make(Key::Type type, std::string name, std::string help, std::vector<Key> children = {}) {
  return {.type = type, .name = std::move(name), .help = std::move(help), .children = std::move(children)};
}

template <class Member, class Value>
Key with(Key key, Member Key::*member, Value value) {
  key.*member = std::move(value);
  return key;
}

std::string range(const Key& key) {
  const auto lowest = rounded_digits(key.lowest.value_or(0), 12);
  const auto highest = rounded_digits(key.highest.value_or(0), 12);
  if (key.lowest && key.highest) {
    return key.excludes_lowest ? text(" above ", lowest, " and at most ", highest)
                               : text(" from ", lowest, " to ", highest);
  }
  if (key.lowest) return key.excludes_lowest ? " above " + lowest : text(", ", lowest, " or more");
  return key.highest ? text(", at most ", highest) : "";
}

std::string item_count(const Key& key) {
  if (key.fewest_items == key.most_items) return text(key.most_items);
  return text(key.fewest_items, " to ", key.most_items);
}

}  // namespace

Key Key::flag(std::string name, std::string help) {
  return make(Type::flag, std::move(name), std::move(help));
}

Key Key::integer(std::string name, std::string help) {
  return make(Type::integer, std::move(name), std::move(help));
}

Key Key::real(std::string name, std::string help) {
  return make(Type::real, std::move(name), std::move(help));
}

Key Key::expression(std::string name, std::string help) {
  return make(Type::expression, std::move(name), std::move(help));
}

Key Key::schedule(std::string name, std::string help) {
  return with(expression(std::move(name), std::move(help)), &Key::may_vary_in_space, false);
}

Key Key::choice(std::string name, std::string help, std::vector<std::string> choices) {
  return with(make(Type::choice, std::move(name), std::move(help)), &Key::choices, std::move(choices));
}

Key Key::file(std::string name, std::string help) {
  return make(Type::file, std::move(name), std::move(help));
}

Key Key::section(std::string name, std::string help, std::vector<Key> keys) {
  return make(Type::section, std::move(name), std::move(help), std::move(keys));
}

Key Key::one_of(std::string name, std::string help, std::vector<Key> keys) {
  const Key all = section(std::move(name), std::move(help), std::move(keys));
  return all.exactly_one_of(all.child_names());
}

Key Key::dictionary(std::string name, std::string help, Key entry) {
  return make(Type::dictionary, std::move(name), std::move(help), {std::move(entry)});
}

Key Key::either(std::string name, std::string help, std::vector<Key> forms) {
  return make(Type::either, std::move(name), std::move(help), std::move(forms));
}

Key Key::anything(std::string name, std::string help) {
  return make(Type::anything, std::move(name), std::move(help));
}

Key Key::in(std::string unit_name) const { return with(*this, &Key::unit, std::move(unit_name)); }
Key Key::required() const { return with(*this, &Key::is_required, true); }
Key Key::defaults_to(std::string yaml) const { return with(*this, &Key::fallback, std::move(yaml)); }
Key Key::at_least(double bound) const { return with(*this, &Key::lowest, bound); }
Key Key::above(double bound) const { return with(at_least(bound), &Key::excludes_lowest, true); }
Key Key::at_most(double bound) const { return with(*this, &Key::highest, bound); }

Key Key::at_most_one_of(std::vector<std::string> names) const {
  Key key = *this;
  key.alternatives.push_back({.names = std::move(names)});
  return key;
}

Key Key::exactly_one_of(std::vector<std::string> names) const {
  Key key = at_most_one_of(std::move(names));
  key.alternatives.back().needs_one = true;
  return key;
}

Key Key::checked_by(Rule rule) const {
  Key key = *this;
  key.rules.push_back(std::move(rule));
  return key;
}

Key Key::list(std::size_t fewest, std::size_t most) const {
  Key key = make(Type::list, name, help, {*this}).in(unit);
  key.fewest_items = fewest;
  key.most_items = most;
  return key;
}

const Key* Key::find(const std::string& child_name) const {
  const auto child = std::find_if(children.begin(), children.end(), [&](const Key& key) {
    return comparable_key(key.name) == comparable_key(child_name);
  });
  return child == children.end() ? nullptr : &*child;
}

std::vector<std::string> Key::child_names() const {
  std::vector<std::string> names(children.size());
  std::transform(children.begin(), children.end(), names.begin(), std::mem_fn(&Key::name));
  return names;
}

std::string Key::expectation() const {
  switch (type) {
    case Type::flag:
      return "true or false";
    case Type::integer:
      return "an integer" + range(*this);
    case Type::real:
      return "a number" + range(*this);
    case Type::expression:
      return (may_vary_in_space ? "a number or expression" : "a number or expression in t") + range(*this);
    case Type::choice:
      return (choices.size() > 1 ? "one of " : "") + join(choices, ", ");
    case Type::file:
      return "the path of a file";
    case Type::list:
      return text("a list of ", item_count(*this), ", each ", children.front().expectation());
    case Type::section: {
      const bool is_one_of = !alternatives.empty() && alternatives.front().names.size() == children.size();
      return text(is_one_of ? "a map with one of " : "a map with keys ", join(child_names(), ", "));
    }
    case Type::dictionary:
      return "a map from names, each to " + children.front().expectation();
    case Type::either: {
      std::vector<std::string> forms(children.size());
      std::transform(children.begin(), children.end(), forms.begin(), std::mem_fn(&Key::expectation));
      return join(forms, "; or ");
    }
    case Type::anything:
      break;
  }
  return "a value";
}

}  // namespace karpos
