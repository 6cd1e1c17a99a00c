#include "config/explain.hpp"

#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace karpos {
namespace {

struct Entry {
  std::string path;
  const Key* key;
};

/// The section that a key is, or holds as its item or as one of its forms; null if there is none.
const Key* section_in(const Key& key) {
  if (key.type == Key::Type::section) return &key;
  for (const Key& child : key.children) {
    if (const Key* section = section_in(child)) return section;
  }
  return nullptr;
}

void gather(const Key& key, const std::string& path, std::vector<Entry>& entries) {
  if (!path.empty()) entries.push_back({path, &key});
  const Key* section = section_in(key);
  if (section == nullptr) return;
  const std::string parent = key.type == Key::Type::list         ? path + ".N"
                             : key.type == Key::Type::dictionary ? path + ".NAME"
                                                                 : path;
  for (const Key& child : section->children) gather(child, child_path(parent, child.name), entries);
}

std::string when_absent(const Key& key) {
  if (key.is_required) return "required";
  return key.fallback == "{}" ? "" : key.fallback;
}

}  // namespace

std::string explain(const Key& schema, const std::string& path) {
  const Key* key = &schema;
  std::string walked;
  for (const std::string& step : split(path, '.')) {
    if (step.empty() || step == "N" || step == "NAME" || parse_integer(step)) continue;
    const Key* section = section_in(*key);
    if (section == nullptr || section->find(step) == nullptr) {
      const auto near = section == nullptr ? std::nullopt : closest_word(step, section->child_names());
      throw input_error(text("unknown key ", quote(path), near ? "; did you mean '" + *near + "'?" : ""));
    }
    if (key->type == Key::Type::list) walked += ".N";
    if (key->type == Key::Type::dictionary) walked += ".NAME";
    key = section->find(step);
    walked = child_path(walked, key->name);
  }
  std::vector<Entry> entries;
  gather(*key, walked, entries);
  std::string description;
  for (const auto& [entry_path, entry] : entries) {
    description += text(entry_path, ": ", entry->help, "\n    ", entry->expectation());
    if (!entry->unit.empty()) description += "; in " + entry->unit;
    if (const auto absent = when_absent(*entry); !absent.empty()) {
      description += (entry->is_required ? "; " : "; default ") + absent;
    }
    description += '\n';
  }
  return description;
}

std::string key_table(const Key& schema) {
  std::vector<Entry> entries;
  gather(schema, "", entries);
  std::string table = "| Key | Meaning | Value | Unit | Default |\n|---|---|---|---|---|\n";
  for (const auto& [path, key] : entries) {
    const std::string absent = when_absent(*key);
    table += text("| `", path, "` | ", key->help, " | ", key->expectation(), " | ", key->unit, " | ",
                  absent.empty() || key->is_required ? absent : text('`', absent, '`'), " |\n");
  }
  return table;
}

}  // namespace karpos
