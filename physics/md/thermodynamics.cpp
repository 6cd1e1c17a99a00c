#include "md/thermodynamics.hpp"

#include <numeric>

#include "base/text.hpp"

namespace karpos::md {

Thermodynamics::Thermodynamics(const Model& model) : model_(model) { clear(); }

void Thermodynamics::clear() {
  for (const char* column :
       {"temperature", "pressure", "potential", "density", "surface_tension", "area_per_lipid"})
    averages_[column] = {};
}

std::vector<Thermodynamics::Quantity> Thermodynamics::quantities(const Observation& seen) const {
  const Units& units = model_.units;
  const auto [lx, ly, lz] = seen.lengths;
  std::array<double, 6> tensor{};
  for (int part = 0; part < 6; ++part)
    tensor[part] = units.pressure * (units.energy * seen.motion[part] + seen.virial[part]) / (lx * ly * lz);
  const double kinetic = units.energy * (seen.motion[0] + seen.motion[1] + seen.motion[2]) / 2;
  const double potential = std::accumulate(seen.energies.begin(), seen.energies.end(), 0.0);

  std::vector<Quantity> all;
  const auto add = [&](const std::string& name, const std::string& plot, const std::string& group,
                       const std::string& unit, double value) {
    all.push_back(
        {name, plot.empty() || unit.empty() ? plot : text(plot, " (", unit, ')'), group + name, unit, value});
  };
  add("temperature", "Temperature", "", units.names.temperature,
      2 * kinetic / (model_.degrees_of_freedom() * units.boltzmann));
  add("pressure", "Pressure", "", units.names.pressure, (tensor[0] + tensor[1] + tensor[2]) / 3);
  add("potential", "Energy", "energy.", units.names.energy, potential);
  add("kinetic", "", "energy.", units.names.energy, kinetic);
  add("conserved", "Energy", "energy.", units.names.energy, potential + kinetic + seen.bath_energy);
  for (int term = 0; term < 6; ++term)
    add(energy_names[term], "", "energy.", units.names.energy, seen.energies[term]);
  for (int part = 0; part < 6; ++part)
    add(std::array{"pxx", "pyy", "pzz", "pxy", "pxz", "pyz"}[part], "", "pressure_tensor.",
        units.names.pressure, tensor[part]);
  for (int axis = 0; axis < 3; ++axis)
    add(text('l', "xyz"[axis]), "Box", "box.", units.names.length, seen.lengths[axis]);
  add("density", "", "", units.names.density, units.density * model_.total_mass / (lx * ly * lz));
  add("max_force", "", "", units.names.force, seen.largest_force);
  // Of one of the two interfaces normal to z.
  add("surface_tension", model_.lipids > 0 ? "Surface tension" : "", "", units.names.tension,
      units.tension * lz / 2 * (tensor[2] - (tensor[0] + tensor[1]) / 2));
  if (model_.lipids > 0)
    add("area_per_lipid", "Area per lipid", "", units.names.area,
        2 * lx * ly / static_cast<double>(model_.lipids));
  return all;
}

std::vector<Column> Thermodynamics::columns() const {
  std::vector<Column> columns;
  for (const Quantity& quantity : quantities({})) columns.push_back({quantity.column, quantity.plot});
  return columns;
}

std::vector<double> Thermodynamics::row(const Observation& seen) const {
  std::vector<double> values;
  for (const Quantity& quantity : quantities(seen)) values.push_back(quantity.value);
  return values;
}

void Thermodynamics::sample(const Observation& seen) {
  for (const Quantity& quantity : quantities(seen)) {
    if (averages_.contains(quantity.column)) averages_[quantity.column].add(quantity.value);
  }
}

Results Thermodynamics::results(const Observation& seen) const {
  Results results{{"atoms", std::int64_t{model_.system.size()}}}, means;
  for (const auto& [column, plot, name, unit, value] : quantities(seen)) {
    results.push_back({name, value, unit});
    const auto found = averages_.find(column);
    if (found == averages_.end() || found->second.samples() < 2) continue;
    means.push_back({text("average.", column, ".value"), found->second.mean(), unit});
    means.push_back({text("average.", column, ".error"), found->second.standard_error(), unit});
  }
  if (model_.lipids > 0) results.push_back({"lipids", model_.lipids});
  results.insert(results.end(), means.begin(), means.end());
  if (const auto& ewald = model_.ewald) {
    const Counts mesh = ewald->mesh_for(seen.lengths);
    results.push_back({"coulomb.splitting", ewald->splitting});
    results.push_back({"coulomb.mesh", std::vector<double>(mesh.begin(), mesh.end())});
    results.push_back({"coulomb.estimated_error", ewald->error_for(seen.lengths), model_.units.names.force});
  }
  return results;
}

std::vector<State::Numbers> Thermodynamics::numbers() {
  std::vector<State::Numbers> numbers;
  for (auto& [column, average] : averages_) numbers.push_back({"average " + column, &average.numbers()});
  return numbers;
}

}  // namespace karpos::md
