#include "micromagnetics/llg3d/check.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/text.hpp"
#include "grid/axis_order.hpp"
#include "micromagnetics/llg3d/model.hpp"
#include "micromagnetics/settings.hpp"

namespace karpos::micromagnetics::llg3d {
namespace {

/// The value of a list of expressions that are all constant, or nothing.
std::optional<Triple> constant_vector(const std::vector<Node>& components) {
  Triple vector{};
  for (std::size_t axis = 0; axis < components.size(); ++axis) {
    if (!components[axis].expression().is_constant()) return std::nullopt;
    vector[axis] = components[axis].expression()({});
  }
  return vector;
}

void check_mesh(const Node& nodes, Diagnostics& diagnostics) {
  const auto order = long_axes_first(nodes.counts());
  const auto count = [&](int axis) { return static_cast<double>(nodes.counts()[order[axis]]); };
  // Rows and places in a plane are counted in 32 bits, all else in 64.
  constexpr double most_in_plane = 2e8;
  if (count(0) * count(1) > most_in_plane || count(1) * count(2) > most_in_plane) {
    diagnostics.error(nodes.location, text("a plane across ", "xyz"[order[0]], " or ", "xyz"[order[2]],
                                           " may hold at most ", most_in_plane, " nodes"));
  }
}

void check_stage(const Node& input, const Node& stage, const Material& material, Diagnostics& diagnostics) {
  const Drive drive = Drive::of(input, stage);
  const Expression temperature = drive.temperature.expression();
  if (material.lattice_constant == 0 && (!temperature.is_constant() || temperature({}) > 0)) {
    diagnostics.error(input["material"].key_location, "a temperature needs 'material.lattice_constant'",
                      "the noise is that of temperature x spacing / lattice_constant; "
                      "set it to the spacing to leave the temperature unscaled");
  }

  const double spacing = input["mesh.spacing"].real();
  const auto& nodes = input["mesh.nodes"].children;
  const auto axes =
      std::count_if(nodes.begin(), nodes.end(), [](const Node& count) { return count.integer() > 1; });
  const double fastest_rate = material.exchange_rate() * 4 * static_cast<double>(axes) / (spacing * spacing) +
                              std::abs(material.anisotropy_rate(material.uniaxial)) +
                              std::abs(material.anisotropy_rate(material.cubic_first)) +
                              drive.field_rate * length(constant_vector(drive.field).value_or(Triple{}));
  check_heun_stage(stage, stable_step(fastest_rate, material.damping), diagnostics);
}

}  // namespace

void check_material(const Node& section, Diagnostics& diagnostics) {
  for (const char* key : {"Ms", "A", "alpha"}) {
    if (!section.has(key) && !section.has("preset")) {
      diagnostics.error(section.key_location, text("missing key 'material.", key, "'"),
                        "give Ms, A and alpha, or a preset: " + join(preset_names(), ", "));
    }
  }
  for (const char* key : {"Ku_axis", "cubic_axes.0", "cubic_axes.1"}) {
    if (section.has(key) && length(section[key].triple()) == 0)
      diagnostics.error(section[key].location, "an axis cannot be zero");
  }
  const auto [first, second] = Material::of(section).cubic_axes;
  if (std::abs(inner(first, second)) > 1e-6) {
    diagnostics.error(section["cubic_axes"].location, "the two cubic axes must be at right angles");
  }
}

void check_input(const Node& input, Diagnostics& diagnostics) {
  const Material material = Material::of(input["material"]);
  check_mesh(input["mesh.nodes"], diagnostics);
  if (const Node* m = input.find("initial.m"); m != nullptr && constant_vector(m->children) == Triple{}) {
    diagnostics.error(m->location, "'initial.m' is zero, so it has no direction");
  }
  if (input.has("initial.walls") && !std::isnormal(material.wall_width())) {
    diagnostics.error(input["initial.walls"].location,
                      "a wall has the width sqrt(A/K), so it needs A, and Ku or K1");
  }
  const auto& stages = input["stages"].children;
  for (const std::string key : {"temperature", "field"}) {
    const bool is_unused =
        std::all_of(stages.begin(), stages.end(), [&](const Node& stage) { return stage["run"].has(key); });
    if (is_unused && input.has(key) && !input[key].is_default) {
      diagnostics.warning(input[key].key_location,
                          text("'", key, "' has no effect: every stage has its own"));
    }
  }
  for (const Node& stage : stages) check_stage(input, stage["run"], material, diagnostics);
}

}  // namespace karpos::micromagnetics::llg3d
