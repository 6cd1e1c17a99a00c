#include "micromagnetics/cells/check.hpp"

#include <cctype>
#include <set>

#include "grid/axis_order.hpp"
#include "micromagnetics/cells/body.hpp"
#include "micromagnetics/cells/keys.hpp"
#include "micromagnetics/cells/physics.hpp"
#include "micromagnetics/settings.hpp"

namespace karpos::micromagnetics::cells {
namespace {

/// A region's constants. One that varies in space counts as its value in the middle of the mesh.
struct Constants {
  double saturation, stiffness, damping, gamma, anisotropy;
};

std::vector<Constants> constants_by_region(const Node& input, const Grid& grid) {
  Point middle{.spacing = grid.spacing};
  for (int axis = 0; axis < 3; ++axis) {
    middle.position[axis] = grid.middle(axis);
    middle.index[axis] = std::floor(grid.cells[axis] / 2.0);
  }
  const auto values = [&](const std::string& key) {
    std::vector<double> all;
    for (const Node* value : settings_by_region(input, key))
      all.push_back(value != nullptr ? value->expression()(middle) : 0);
    return all;
  };
  const auto saturation = values("Ms"), stiffness = values("A"), damping = values("alpha"),
             gamma = values("gamma0"), axial = values("Ku"), cubical = values("K1");
  std::vector<Constants> all;
  for (std::size_t at = 0; at < saturation.size(); ++at) {
    if (saturation[at] > 0)
      all.push_back({saturation[at], stiffness[at], damping[at], gamma[at],
                     std::abs(axial[at]) + std::abs(cubical[at])});
  }
  return all;
}

void check_grid(const Node& input, const Grid& grid, const std::vector<Constants>& materials,
                Diagnostics& diagnostics) {
  // Places in a plane across the rows are counted in 32 bits.
  constexpr double most_in_plane = 5e7;
  const auto stored = in_order(grid.cells, long_axes_first(grid.cells));
  if (1.0 * stored[1] * stored[2] > most_in_plane) {
    diagnostics.error(input["mesh.cells"].location,
                      text("a plane across ", "xyz"[long_axes_first(grid.cells)[0]], " may hold at most ",
                           most_in_plane, " cells"));
  }
  const Location& where = input[input.has("mesh.size") ? "mesh.size" : "mesh.spacing"].location;
  const auto [shortest, longest] = std::ranges::minmax(grid.spacing);
  if (shortest < 1e-13 || longest > 1e4 * shortest)
    diagnostics.error(where,
                      "a cell's edges must be at least 1e-13 m, and within a factor of 1e4 of each other");
  double largest = 0, exchange_length = HUGE_VAL;
  for (int axis = 0; axis < 3; ++axis) largest = std::max(largest, grid.ghosts(axis) * grid.spacing[axis]);
  for (const Constants& each : materials) {
    const double shape_energy = input["demag"].flag() ? mu0 * each.saturation * each.saturation / 2 : 0;
    if (each.stiffness > 0)
      exchange_length =
          std::min(exchange_length, std::sqrt(each.stiffness / std::max(shape_energy, each.anisotropy)));
  }
  if (largest > exchange_length) {
    diagnostics.warning(
        where, text("cells of ", rounded_digits(largest, 3), " m are larger than the exchange length, ",
                    rounded_digits(exchange_length, 3), " m; watch max_angle"));
  }
}

void require_static(const Node& node, Diagnostics& diagnostics) {
  for_each_expression(node, [&](const Node& value) {
    if (value.expression().varies_in_time())
      diagnostics.error(value.location, quote(value.text) + " cannot vary in time here");
  });
}

/// For a list of expressions.
void require_direction(const Node* list, Diagnostics& diagnostics) {
  if (list != nullptr && std::ranges::none_of(list->children, [](const Node& part) { return is_on(&part); }))
    diagnostics.error(list->location, "this vector is zero, so it has no direction");
}

void check_shape(const Node& shape, Diagnostics& diagnostics) {
  require_static(shape, diagnostics);
  if (shape.is_map() && shape.children.empty())
    diagnostics.error(shape.key_location, "a shape needs box, cylinder, ellipsoid, layers or where");
  for (int axis = 0; axis < 3 && shape.has("box"); ++axis) {
    if (shape["box.max"].triple()[axis] < shape["box.min"].triple()[axis])
      diagnostics.error(shape["box.max"].location, "'max' lies below 'min'");
  }
  if (shape.has("layers") && shape["layers.1"].integer() < shape["layers.0"].integer())
    diagnostics.error(shape["layers"].location, "the last layer lies below the first");
}

void check_regions(const Node& regions, Diagnostics& diagnostics) {
  for (const Node& region : regions.children) {
    if (!is_plain_name(region.key) || std::isalpha(static_cast<unsigned char>(region.key[0])) == 0 ||
        comparable_key(region.key) == "rest") {
      diagnostics.error(
          region.key_location, quote(region.key) + " cannot name a region",
          "start with a letter and use letters, digits and '_'; 'rest' is what lies in no region");
    }
    check_shape(region["shape"], diagnostics);
    if (region.has("material")) require_static(region["material"], diagnostics);
    require_direction(region.find("m"), diagnostics);
  }
}

using RegionPair = std::multiset<std::optional<int>>;

void check_coupling(const Node& input, const Node& coupling, std::set<RegionPair>& seen,
                    Diagnostics& diagnostics) {
  const Node& pair = coupling["between"];
  if (!pair.is_list() || pair.children.size() != 2) {
    diagnostics.error(pair.location, "'between' must be a list of two regions");
    return;
  }
  for (const Node& name : pair.children) {
    if (!region_number(input, name.text))
      diagnostics.error(name.location, "there is no region " + quote(name.text));
  }
  const RegionPair regions{region_number(input, pair["0"].text), region_number(input, pair["1"].text)};
  if (!regions.contains(std::nullopt) && !seen.insert(regions).second)
    diagnostics.error(pair.location, "these two regions are coupled already; merge the two items");
  if (coupling.children.size() == 1)
    diagnostics.error(coupling.location, "a coupling needs scale, A, J, D_interface or D_bulk");
}

void check_initial(const Node& start, Diagnostics& diagnostics) {
  require_direction(start.find("m"), diagnostics);
  if (start.has("random") && !start["random"].flag())
    diagnostics.error(start["random"].location, "'random' can only be true; name another start instead");
  if (const Node* wall = start.find("wall")) {
    const Triple from = direction((*wall)["from"].triple()), through = direction((*wall)["through"].triple());
    if (length(from) * length(through) - std::abs(inner(from, through)) < 1e-9)
      diagnostics.error(wall->location, "'from' and 'through' must be directions that are not in line");
  }
}

/// For the run's drives, or a stage's.
void check_drives(const Node& holder, Diagnostics& diagnostics) {
  if (const Node* drift = holder.find("zhang_li"); drift != nullptr && drift->has("J") != drift->has("P"))
    diagnostics.error(drift->key_location, "'zhang_li' takes 'P' with 'J', and not with 'u'");
  require_direction(holder.find("slonczewski.p"), diagnostics);
  require_direction(holder.find("spin_orbit.p"), diagnostics);
}

double longest_heun_step(const Node& input, const Node& stage, const Grid& grid,
                         const std::vector<Constants>& materials) {
  double curvature = 0, limit = HUGE_VAL;
  for (int axis = 0; axis < 3; ++axis) curvature += 4 * grid.ghosts(axis) / std::pow(grid.spacing[axis], 2);
  for (const Constants& each : materials) {
    const double damping = stage.has("alpha") ? stage["alpha"].real() : each.damping;
    const double field = 2 * (each.stiffness * curvature + each.anisotropy) / (mu0 * each.saturation) +
                         (input["demag"].flag() ? each.saturation : 0);
    limit = std::min(limit, stable_step(each.gamma * field / (1 + damping * damping), damping));
  }
  return limit;
}

void check_run(const Node& input, const Node& stage, double limit, Diagnostics& diagnostics) {
  check_drives(stage, diagnostics);
  const bool moves = stage.has("steps") ? stage["steps"].integer() > 0 : stage["time"].real() > 0;
  if (!moves) return;
  if (!stage.has("alpha") && !input.has("material.alpha"))
    diagnostics.error(stage.key_location, "a run needs the damping, 'material.alpha'");
  const std::string method = stage.has("method") ? stage["method"].text : "";
  if (!stage.has("dt")) {
    if (method == "heun" || stage.has("average_from") || is_on(drive_of(input, stage, "temperature")))
      diagnostics.error(stage.key_location, "heun, a temperature and 'average_from' each need a fixed 'dt'",
                        step_advice(limit));
    return;
  }
  if (method == "dormand_prince" || stage.has("max_dt"))
    diagnostics.error(stage["dt"].location,
                      "'dt' is heun's fixed step; dormand_prince chooses its own, up to 'max_dt'");
  // A resolved input spells out the default, and must rerun as it is.
  if (stage["tolerance"].real() != parse_real(usual_tolerance))
    diagnostics.error(stage["tolerance"].location, "heun's fixed steps of 'dt' keep to no tolerance",
                      "remove 'dt' for adaptive steps, or remove 'tolerance'");
  check_heun_stage(stage, limit, diagnostics);
}

}  // namespace

void check_input(const Node& input, Diagnostics& diagnostics) {
  if (const Node* regions = input.find("regions")) {
    if (regions->children.size() > most_regions) {
      diagnostics.error(regions->key_location, text("there are more than ", most_regions, " regions"));
      return;
    }
    check_regions(*regions, diagnostics);
  }
  if (input.has("geometry")) check_shape(input["geometry"], diagnostics);
  if (const Node* couplings = input.find("couplings")) {
    std::set<RegionPair> seen;
    for (const Node& coupling : couplings->children) check_coupling(input, coupling, seen, diagnostics);
  }
  require_static(input["material"], diagnostics);
  const auto axes = settings_by_region(input, "Ku_axis");
  for (const char* key : {"Ku", "Ku2"}) {
    const auto strengths = settings_by_region(input, key);
    for (std::size_t region = 0; region < axes.size(); ++region) {
      if (!is_on(strengths[region])) continue;
      if (axes[region] == nullptr)
        diagnostics.error(strengths[region]->key_location, text("'", key, "' needs 'Ku_axis'"));
      require_direction(axes[region], diagnostics);
    }
  }
  const Grid grid = Grid::of(input["mesh"]);
  const auto materials = constants_by_region(input, grid);
  check_grid(input, grid, materials, diagnostics);
  check_initial(input["initial"], diagnostics);
  check_drives(input, diagnostics);
  for (const Node& item : input["stages"].children) {
    if (const Node* run = item.find("run"))
      check_run(input, *run, longest_heun_step(input, *run, grid, materials), diagnostics);
  }
}

}  // namespace karpos::micromagnetics::cells
