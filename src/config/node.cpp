#include "config/node.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/text.hpp"

namespace karpos {
namespace {

/// The position of the child that one step of a path names, or -1.
std::int64_t position_in(const Node& parent, std::string_view step) {
  if (parent.is_list()) {
    const auto index = parse_integer(step);
    return index && *index >= 0 && *index < std::ssize(parent.children) ? *index : -1;
  }
  const std::string wanted = comparable_key(step);
  const auto child = std::find_if(parent.children.begin(), parent.children.end(),
                                  [&](const Node& node) { return comparable_key(node.key) == wanted; });
  return child == parent.children.end() ? -1 : child - parent.children.begin();
}

}  // namespace

Node Node::scalar(std::string content, Location where) {
  return {.shape = Shape::scalar, .text = std::move(content), .location = std::move(where)};
}

const Node* Node::find(std::string_view path) const {
  const Node* node = this;
  for (const std::string& step : split(path, '.')) {
    const auto position = position_in(*node, step);
    if (position < 0) return nullptr;
    node = &node->children[position];
  }
  return node;
}

const Node& Node::operator[](std::string_view path) const {
  const Node* node = find(path);
  if (node == nullptr) throw std::logic_error(karpos::text("the input holds no '", path, "'"));
  return *node;
}

void Node::set(const std::string& path, Node replacement, const Location& where, Diagnostics& diagnostics) {
  constexpr std::size_t longest_path = 16;
  const auto steps = split(path, '.');
  if (steps.size() > longest_path || std::count(steps.begin(), steps.end(), "") > 0) {
    diagnostics.error(where, quote(path) + " is not a dotted key", "write it like stages.0.run.steps");
    return;
  }
  Node* node = this;
  std::string walked;
  for (const std::string& step : steps) {
    auto position = position_in(*node, step);
    const auto count = std::ssize(node->children);
    if (position < 0 && node->is_list() && parse_integer(step) != count) {
      diagnostics.error(where, karpos::text("cannot set ", quote(path), ": '", walked, "' is a list of ",
                                            counted(count, "item"), ", numbered from 0"));
      return;
    }
    if (position < 0) {
      if (!node->is_list()) node->shape = Shape::map;
      node->children.push_back({.location = where, .key = node->is_map() ? step : "", .key_location = where});
      position = count;
    }
    node = &node->children[position];
    node->overridden = true;
    walked = child_path(walked, step);
  }
  replacement.key = node->key;
  replacement.key_location = where;
  replacement.overridden = true;
  *node = std::move(replacement);
}

void Node::erase(std::string_view name) {
  if (const auto position = position_in(*this, name); position >= 0) {
    children.erase(children.begin() + position);
  }
}

std::array<double, 3> Node::triple(double rest) const {
  std::array<double, 3> values{rest, rest, rest};
  for (std::size_t axis = 0; axis < children.size(); ++axis) values.at(axis) = children[axis].real();
  return values;
}

std::string comparable_key(std::string_view key) {
  return key.size() <= 2 ? std::string(key) : lower_case(key);
}

std::string child_path(const std::string& parent, const std::string& child) {
  return parent.empty() ? child : text(parent, '.', child);
}

}  // namespace karpos
