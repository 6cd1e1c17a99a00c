#include "lattice/settings.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "lattice/gauge/header.hpp"

namespace karpos::lattice {
namespace {

Coordinates usual_block(const Layout& layout, const std::vector<int>& lengths) {
  Coordinates block{};
  for (int axis = 0; axis < 4; ++axis)
    block[axis] =
        *std::ranges::find_if(lengths, [&](int length) { return layout.has_whole_blocks(axis, length); });
  return block;
}

}  // namespace

bool may_use_multigrid(const Node& solver, const Coordinates& extents) {
  constexpr int fewest_sites = 10'000;
  const std::string& method = solver["method"].text;
  return method == "multigrid" || (method == "auto" && volume_of(extents) >= fewest_sites);
}

std::complex<double> phase_of(const Node& given) {
  return given.is_list() ? std::complex(given["0"].real(), given["1"].real()) : given.real();
}

std::optional<Coordinates> coordinates_at(const Node& input, const std::string& key) {
  return input.has(key) ? std::optional(input[key].counts<4>()) : std::nullopt;
}

MultigridSettings multigrid_settings(const Node& section, const Layout& layout) {
  constexpr int most_coarsest_sites = 2000;
  const auto whole = [&](const char* key) { return static_cast<int>(section[key].integer()); };
  MultigridSettings settings{{},
                             whole("setup_rounds"),
                             whole("setup_steps"),
                             whole("smoothing"),
                             section["coarse_tolerance"].real()};
  Layout level = layout;
  for (int components = 12; settings.levels.size() < 2;) {
    const std::size_t depth = settings.levels.size();
    const auto given = coordinates_at(section, text("blocks.", depth));
    if (!given && depth > 0 && (section.has("blocks") || volume_of(level.extents) <= most_coarsest_sites))
      break;
    const Coordinates block =
        given ? *given : usual_block(level, depth == 0 ? std::vector{4, 3, 5, 2, 1} : std::vector{2, 3, 1});
    if (!given && volume_of(block) < 8) break;
    for (int axis = 0; axis < 4; ++axis) {
      if (level.has_whole_blocks(axis, block[axis])) continue;
      refuse(section[text("blocks.", depth, '.', axis)].location,
             text(block[axis], " does not divide ", level.is_split(axis) ? "the ranks' parts of " : "",
                  "an extent of ", level.extents[axis]));
    }
    level = level.coarsened(block);
    // More vectors than half a block's values would be dependent.
    const std::int64_t room = volume_of(block) * components / 2;
    if (whole("vectors") > room)
      refuse(section["vectors"].location,
             text("blocks of ", join(block, " x "), " hold at most ", room, " vectors"));
    settings.levels.push_back({block, whole("vectors")});
    components = 2 * whole("vectors");
  }
  return settings;
}

std::vector<Path> gauge_files(const Node& input) {
  if (input.has("gauge.file")) return {input["gauge.file"].file()};
  if (!input.has("gauge.files")) return {};
  const Node& given = input["gauge.files"];
  std::vector<Path> files = given.is_list() ? std::vector<Path>() : matching_files(given.file());
  // MILC leaves a description beside each field, and a file is partial while Karpos writes it.
  std::erase_if(
      files, [](const Path& file) { return file.extension() == ".info" || file.extension() == ".partial"; });
  for (const Node& item : given.children) files.push_back(item.file());
  if (files.empty()) refuse(given.location, text("no file matches '", given.file().string(), "'"));
  return files;
}

Coordinates extents_of(const Node& input) {
  const auto given = coordinates_at(input, "gauge.extents");
  if (given) return *given;
  const auto files = gauge_files(input);
  if (files.empty()) refuse(input["gauge"].key_location, "a field that is generated needs 'gauge.extents'");
  if (!input["gauge.skip_bad"].flag()) return read_gauge_header(files.front(), {}).extents;
  std::map<Coordinates, int> votes;
  for (const Path& file : files) {
    try {
      ++votes[read_gauge_header(file, {}).extents];
    } catch (const Error&) {
      if (votes.empty() && &file == &files.back()) throw;
    }
  }
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

}  // namespace karpos::lattice
