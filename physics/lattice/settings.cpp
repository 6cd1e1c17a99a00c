#include "lattice/settings.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/text.hpp"
#include "lattice/gauge/files.hpp"

namespace karpos::lattice {
namespace {

Coordinates coordinates_of(const Node& list) {
  Coordinates values{};
  for (int axis = 0; axis < 4; ++axis) values[axis] = static_cast<int>(list.children[axis].integer());
  return values;
}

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
  return input.has(key) ? std::optional(coordinates_of(input[key])) : std::nullopt;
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

void check_input(const Node& input, Diagnostics& diagnostics) {
  const Coordinates extents = extents_of(input);
  if (1.0 * extents[0] * extents[1] * extents[2] * extents[3] > most_sites)
    return diagnostics.error(input["gauge"].key_location,
                             text("a lattice may have at most ", most_sites, " sites"));
  const Layout layout({}, extents, {});
  if (input.has("gauge.heatbath") && !layout.has_even_extents())
    diagnostics.error(input["gauge.extents"].location, "the heat bath needs even extents");
  if (!input["gauge.skip_bad"].flag()) {
    for (const Path& file : gauge_files(input)) read_gauge_header(file, extents);
  }
  if (input.has("analysis.fit")) {
    const std::int64_t first = input["analysis.fit.0"].integer(), last = input["analysis.fit.1"].integer();
    if (first >= last || last > extents[3] / 2)
      diagnostics.error(input["analysis.fit"].location,
                        text("the fit needs two rising times, up to ", extents[3] / 2));
  }
  if (!input.has("quark")) return;
  for (int axis = 0; axis < 4; ++axis) {
    const Node &place = input["measure.source.point"].children[axis],
               &phase = input["quark.boundary_phases"].children[axis];
    if (place.integer() >= extents[axis])
      diagnostics.error(place.location, text("the lattice has ", extents[axis], " sites along this axis"));
    if (std::abs(std::abs(phase_of(phase)) - 1) > 1e-6)
      diagnostics.error(phase.location, "a phase must have modulus 1");
  }
  if (input.has("measure.source.gaussian") && (extents[0] | extents[1] | extents[2]) % 2 != 0)
    diagnostics.error(input["measure.source.gaussian"].location, "Coulomb gauge needs even extents in space");
  if (input.has("solver.batch") && std::ranges::count(batch_widths, input["solver.batch"].integer()) == 0)
    diagnostics.error(input["solver.batch"].location,
                      text("a batch has one of these widths: ", join(batch_widths, ", ")));
  std::set<std::string> mesons;
  for (const Node& meson : input["measure.mesons"].children) {
    if (!mesons.insert(meson.text).second) diagnostics.error(meson.location, "this meson is named twice");
  }
  for (const Node& kappa : input["quark.heavier"].children) {
    if (kappa.real() > input["quark.kappa"].real())
      diagnostics.error(kappa.location, "a heavier quark has a smaller kappa");
  }
  if (input["solver.method"].text == "multigrid" &&
      multigrid_settings(input["solver.multigrid"], layout).levels.empty())
    diagnostics.error(input["solver.method"].location, "the extents leave no blocks for multigrid");
}

}  // namespace karpos::lattice
