#include "config/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "base/text.hpp"

namespace karpos {
namespace {

constexpr std::size_t deepest_nesting = 32;
constexpr std::size_t most_nodes = 100'000;

/// Builds the tree from the parser's events: yaml-cpp's own tree hides repeated keys and has no limits.
class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(std::shared_ptr<const Source> source, Diagnostics& diagnostics)
      : source_(std::move(source)), diagnostics_(diagnostics) {}

  Node root;

  Location locate(const YAML::Mark& mark, std::size_t width = 1) const {
    return {source_, mark.line + 1, mark.column + 1, static_cast<int>(width)};
  }

  [[noreturn]] void give_up(const Location& where, const std::string& message, const std::string& hint = {}) {
    diagnostics_.error(where, message, hint);
    diagnostics_.throw_errors();
    std::terminate();
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    charge(Node{.location = locate(mark)});
    add({.location = locate(mark)}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& content) override {
    Node node = Node::scalar(content, locate(mark, content.size()));
    charge(node);
    add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) give_up(locate(mark), "an alias stands inside the value that it names");
    charge(target->second);
    add(target->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Node::Shape::list, mark, anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Node::Shape::map, mark, anchor);
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Unfinished {
    Node node;
    YAML::anchor_t anchor;
  };

  /// Counts copies too, because a few aliases can stand for a tree of any size.
  void charge(const Node& node) {
    values_ += 1 + (node.text.size() + node.key.size()) / 256;
    if (values_ > most_nodes) {
      give_up(node.location, text("the input holds more than the limit of ", most_nodes, " values"));
    }
    for (const Node& child : node.children) charge(child);
  }

  void open(Node::Shape shape, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (unfinished_.size() == deepest_nesting) {
      give_up(locate(mark),
              text("the input is nested deeper than the limit of ", deepest_nesting, " levels"));
    }
    unfinished_.push_back({{.shape = shape, .location = locate(mark)}, anchor});
    charge(unfinished_.back().node);
  }

  void close() {
    auto [node, anchor] = std::move(unfinished_.back());
    unfinished_.pop_back();
    if (node.is_map()) node.children = entries(std::move(node.children));
    add(std::move(node), anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      charge(node);
      anchors_[anchor] = node;
    }
    if (!unfinished_.empty()) {
      unfinished_.back().node.children.push_back(std::move(node));
    } else if (root.shape == Node::Shape::nothing) {
      root = std::move(node);
    } else if (node.shape != Node::Shape::nothing) {
      give_up(node.location, "a second document starts here", "a file holds one run; remove the '---'");
    }
  }

  /// Pairs a map's alternating keys and values.
  std::vector<Node> entries(std::vector<Node> alternating) {
    std::vector<Node> own, merged;
    std::map<std::string, int> lines;
    for (std::size_t at = 0; at + 1 < alternating.size(); at += 2) {
      const Node& key = alternating[at];
      Node& entry = alternating[at + 1];
      entry.key = trim(key.text);
      entry.key_location = key.location;
      if (entry.shape == Node::Shape::nothing) entry.location = key.location;
      if (!key.is_scalar()) {
        diagnostics_.error(key.location, "expected the name of a key here");
      } else if (entry.key == "<<") {
        merge(entry, merged);
      } else if (const auto [first, is_new] = lines.emplace(comparable_key(entry.key), key.location.line);
                 is_new) {
        own.push_back(std::move(entry));
      } else {
        diagnostics_.error(key.location, "repeated key " + quote(entry.key),
                           text("it is also on line ", first->second, "; keep one"));
      }
    }
    for (Node& entry : merged) {
      if (lines.emplace(comparable_key(entry.key), 0).second) own.push_back(std::move(entry));
    }
    return own;
  }

  void merge(const Node& from, std::vector<Node>& merged) {
    if (from.is_list()) {
      for (const Node& map : from.children) merge(map, merged);
    } else if (from.is_map()) {
      merged.insert(merged.end(), from.children.begin(), from.children.end());
    } else {
      diagnostics_.error(from.location, "'<<' merges maps only");
    }
  }

  std::shared_ptr<const Source> source_;
  Diagnostics& diagnostics_;
  std::vector<Unfinished> unfinished_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::size_t values_ = 0;
};

void emit(YAML::Emitter& out, const Node& node, bool on_one_line) {
  if (node.shape == Node::Shape::nothing) {
    out << YAML::Null;
  } else if (node.is_scalar()) {
    // Inside brackets yaml-cpp 0.7 leaves '?' bare, then refuses to read it back.
    if (node.text.find('?') != std::string::npos) out << YAML::DoubleQuoted;
    out << node.text;
  } else {
    const bool holds_maps =
        std::any_of(node.children.begin(), node.children.end(), std::mem_fn(&Node::is_map));
    const bool flat = on_one_line || (node.is_list() && !holds_maps) || node.children.empty();
    out << (flat ? YAML::Flow : YAML::Block) << (node.is_map() ? YAML::BeginMap : YAML::BeginSeq);
    for (const Node& child : node.children) {
      if (node.is_map()) out << YAML::Key << child.key << YAML::Value;
      emit(out, child, flat);
    }
    out << (node.is_map() ? YAML::EndMap : YAML::EndSeq);
  }
}

}  // namespace

Node parse_yaml(const std::shared_ptr<const Source>& source, Diagnostics& diagnostics) {
  TreeBuilder builder(source, diagnostics);
  builder.root.location = {source};
  std::istringstream stream(source->content);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    builder.give_up(builder.locate(error.mark), "broken YAML: " + error.msg,
                    source->content.find("\n\t") != std::string::npos
                        ? "a line starts with a tab; indent with spaces"
                        : "check the indentation and brackets, and put quotes around expressions");
  }
  return std::move(builder.root);
}

Node parse_yaml(const std::string& content) {
  Diagnostics diagnostics;
  Node root = parse_yaml(std::make_shared<Source>(Source{"(built in)", content, {}}), diagnostics);
  diagnostics.throw_errors();
  return root;
}

std::string to_yaml(const Node& node) {
  YAML::Emitter out;
  emit(out, node, false);
  return text(out.c_str(), '\n');
}

std::string to_inline_yaml(const Node& node) {
  YAML::Emitter out;
  emit(out, node, true);
  return out.c_str();
}

}  // namespace karpos
