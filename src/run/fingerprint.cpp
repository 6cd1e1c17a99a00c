#include "run/fingerprint.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/files.hpp"

namespace karpos {
namespace {

/// Only the file that a run started from may be missing, and only on resuming.
constexpr const char* gone = "a file that is gone";

std::string signature(const Node& scalar) {
  if (const auto* whole = std::get_if<std::int64_t>(&scalar.value)) return text(*whole);
  if (const auto* real = std::get_if<double>(&scalar.value)) return exact_digits(*real);
  if (const auto* file = std::get_if<Path>(&scalar.value)) {
    if (exists(*file)) return "a file with CRC-32 " + hexadecimal(file_checksum(*file));
    const auto matches = matching_files(*file);
    return matches.empty()
               ? gone
               : "files whose names have CRC-32 " + hexadecimal(text_checksum(join(matches, " ")));
  }
  if (const auto* expression = std::get_if<std::shared_ptr<const Expression>>(&scalar.value)) {
    return (*expression)->signature();
  }
  return scalar.text;
}

/// The stage that a dotted key belongs to, or -1.
std::int64_t stage_of(const std::string& path) {
  return path.starts_with("stages.") ? parse_integer(split(path, '.')[1]).value_or(-1) : -1;
}

bool is_stage_length(const std::string& path) {
  const auto steps = split(path, '.');
  return stage_of(path) >= 0 && steps.size() == 4 && (steps[3] == "steps" || steps[3] == "time");
}

}  // namespace

Fingerprint::Fingerprint(const Node& settings, std::vector<std::string> revisable)
    : revisable_(std::move(revisable)), stages_(std::ssize(settings["stages"].children)) {
  for (const Node& entry : settings.children) {
    // Constants count where they are used.
    if (entry.key != "output" && entry.key != "constants") add(entry, entry.key, false);
  }
}

void Fingerprint::add(const Node& node, const std::string& path, bool is_default) {
  is_default = is_default || node.is_default;
  if (node.children.empty()) {
    values_[path] = node.is_scalar() ? signature(node) : "{}";
    if (is_default) defaults_.insert(path);
  }
  for (std::size_t position = 0; position < node.children.size(); ++position) {
    const Node& child = node.children[position];
    add(child, child_path(path, node.is_list() ? text(position) : child.key), is_default);
  }
}

bool Fingerprint::differs_at(const std::string& path, const Values& earlier) const {
  const auto then = earlier.find(path), now = values_.find(path);
  // A key that a later release has added, left at its default, changes nothing.
  if (then == earlier.end()) return !defaults_.contains(path);
  return now == values_.end() || (then->second != now->second && then->second != gone && now->second != gone);
}

bool Fingerprint::matches(const Values& earlier) const {
  const auto differs = [&](const auto& entry) { return differs_at(entry.first, earlier); };
  return std::none_of(values_.begin(), values_.end(), differs) &&
         std::none_of(earlier.begin(), earlier.end(), differs);
}

std::vector<std::string> Fingerprint::conflicts_with(const Values& earlier, const Clock& clock) const {
  std::int64_t earlier_stages = 0;
  std::set<std::string> paths;
  for (const auto& [path, value] : values_) paths.insert(path);
  for (const auto& [path, value] : earlier) {
    paths.insert(path);
    earlier_stages = std::max(earlier_stages, stage_of(path) + 1);
  }
  std::vector<std::string> conflicts;
  for (const std::string& path : paths) {
    const auto then = earlier.find(path), now = values_.find(path);
    const std::string was = then == earlier.end() ? "not set" : then->second;
    const std::string is = now == values_.end() ? "not set" : now->second;
    if (!differs_at(path, earlier) || stage_of(path) >= earlier_stages) continue;
    if (std::ranges::any_of(revisable_,
                            [&](const std::string& key) { return (path + '.').starts_with(key + '.'); }))
      continue;
    if (is_stage_length(path) && stage_of(path) >= clock.stage && stage_of(path) < stages_) {
      const double done = path.ends_with("steps") ? static_cast<double>(clock.steps_in_stage())
                                                  : Clock::earliest(clock.time) - clock.stage_start_time;
      if (stage_of(path) > clock.stage || parse_real(is).value_or(done) >= done) continue;
      conflicts.push_back(text(path, ": is ", is, ", but the run is already at ", rounded_digits(done, 12)));
    } else {
      conflicts.push_back(text(path, ": was ", was, ", is ", is));
    }
  }
  return conflicts;
}

}  // namespace karpos
