#include "micromagnetics/llg3d/model.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "micromagnetics/stability.hpp"

namespace karpos::micromagnetics::llg3d {
namespace {

const std::map<std::string, Material> presets{{"cobalt",
                                               {.saturation = 1400e3,
                                                .stiffness = 30e-12,
                                                .damping = 0.5,
                                                .lattice_constant = 0.25e-9,
                                                .uniaxial = 520e3}},
                                              {"iron",
                                               {.saturation = 1700e3,
                                                .stiffness = 21e-12,
                                                .damping = 0.5,
                                                .lattice_constant = 0.286e-9,
                                                .cubic_first = 48e3}},
                                              {"nickel",
                                               {.saturation = 490e3,
                                                .stiffness = 9e-12,
                                                .damping = 0.5,
                                                .lattice_constant = 0.345e-9,
                                                .cubic_first = -5.7e3}}};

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
  const auto count = [&](int axis) { return static_cast<double>(nodes.children[axis].integer()); };
  // Rows and places in a plane are counted in 32 bits, all else in 64.
  constexpr double most_in_plane = 2e8;
  if (count(0) * count(1) > most_in_plane || count(1) * count(2) > most_in_plane) {
    diagnostics.error(nodes.location,
                      text("a plane across x or z may hold at most ", most_in_plane, " nodes"));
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

  const double dt = stage["dt"].real(), spacing = input["mesh.spacing"].real();
  const double steps =
      stage.has("steps") ? static_cast<double>(stage["steps"].integer()) : stage["time"].real() / dt;
  if (steps > 1e14) diagnostics.error(stage["time"].location, "the stage would take more than 1e14 steps");
  if (static_cast<double>(stage["average_from"].integer()) > std::ceil(steps)) {
    diagnostics.warning(stage["average_from"].location,
                        "the stage ends before 'average_from', so it has no time average");
  }

  const auto& nodes = input["mesh.nodes"].children;
  const auto axes =
      std::count_if(nodes.begin(), nodes.end(), [](const Node& count) { return count.integer() > 1; });
  const double fastest_rate = material.exchange_rate() * 4 * static_cast<double>(axes) / (spacing * spacing) +
                              std::abs(material.anisotropy_rate(material.uniaxial)) +
                              std::abs(material.anisotropy_rate(material.cubic_first)) +
                              drive.field_rate * length(constant_vector(drive.field).value_or(Triple{}));
  const double limit = stable_step(fastest_rate, material.damping);
  if (dt <= limit || steps == 0) return;
  const Location& where = stage["dt"].location;
  const std::string advice = text("keep dt below ", rounded_digits(limit, 3), " s");
  if (limit == 0) {
    diagnostics.warning(where, "with no damping, Heun steps slowly amplify the shortest waves at any dt");
  } else if (stage["dt"].is_default) {
    diagnostics.error(where, text("the default dt of ", dt, " s is unstable on this mesh"), advice);
  } else {
    diagnostics.warning(
        where, text("dt = ", dt, " s is unstable on this mesh, and the result will be wrong; ", advice));
  }
}

}  // namespace

Material Material::of(const Node& section) {
  Material material = section.has("preset") ? presets.at(section["preset"].text) : Material{};
  const auto take = [&](const char* key, double& member) {
    if (section.has(key)) member = section[key].real();
  };
  take("Ms", material.saturation);
  take("A", material.stiffness);
  take("alpha", material.damping);
  take("lattice_constant", material.lattice_constant);
  take("Ku", material.uniaxial);
  take("K1", material.cubic_first);
  material.cubic_second = material.cubic_first;
  take("K2", material.cubic_second);
  if (section.has("Ku_axis")) material.uniaxial_axis = direction(section["Ku_axis"].triple());
  if (section.has("cubic_axes"))
    material.cubic_axes = {direction(section["cubic_axes.0"].triple()),
                           direction(section["cubic_axes.1"].triple())};
  return material;
}

double Material::noise_rate(double temperature, double spacing, double dt) const {
  if (temperature == 0) return 0;
  const double scaled_temperature = temperature * spacing / lattice_constant;
  return std::sqrt(2 * damping * boltzmann * scaled_temperature * gyromagnetic_ratio /
                   (saturation * spacing * spacing * spacing * dt));
}

double Material::wall_width() const {
  return std::sqrt(stiffness / std::abs(uniaxial != 0 ? uniaxial : cubic_first));
}

std::vector<std::string> preset_names() {
  std::vector<std::string> names(presets.size());
  std::transform(presets.begin(), presets.end(), names.begin(),
                 [](const auto& preset) { return preset.first; });
  return names;
}

Drive Drive::of(const Node& input, const Node& stage) {
  Drive drive{.temperature = (stage.has("temperature") ? stage : input)["temperature"]};
  if (const Node* field = (stage.has("field") ? stage : input).find("field")) {
    drive.field = field->children.front().children;
    drive.field_rate = gyromagnetic_ratio * (field->has("H") ? mu0 : 1);
  }
  return drive;
}

bool Drive::field_varies_in_space() const {
  return std::any_of(field.begin(), field.end(),
                     [](const Node& part) { return part.expression().varies_in_space(); });
}

bool Drive::field_varies_in_time() const {
  return std::any_of(field.begin(), field.end(),
                     [](const Node& part) { return part.expression().varies_in_time(); });
}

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
