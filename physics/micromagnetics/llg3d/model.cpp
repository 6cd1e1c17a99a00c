#include "micromagnetics/llg3d/model.hpp"

#include <algorithm>
#include <cmath>
#include <map>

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

}  // namespace karpos::micromagnetics::llg3d
