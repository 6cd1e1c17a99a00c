#include "md/check.hpp"

#include <algorithm>
#include <cmath>
#include <regex>

#include "base/text.hpp"
#include "md/files/data_reader.hpp"
#include "md/model/builder.hpp"
#include "md/model/model.hpp"
#include "md/motion/baths.hpp"
#include "parallel/backend.hpp"

namespace karpos::md {
namespace {

constexpr double bytes_per_mesh_point = 56;

/// Atoms, bonds, angles and dihedrals.
std::array<double, kinds> sizes_of(const Node& system) {
  std::array<double, kinds> sizes{};
  if (system.has("data")) {
    std::ranges::copy(read_data_counts(system["data"].file()), sizes.begin());
  } else {
    sizes = built_counts(system);
  }
  for (double& size : sizes) size *= product(counts_of(system["replicate"]));
  return sizes;
}

/// A large built system is not made until it is known to fit.
bool is_quick_to_load(const Node& system) {
  return system.has("data") || built_counts(system)[atom_kind] <= 1e7;
}

void check_stages(const Node& input, const Model& model, Diagnostics& diagnostics) {
  double start = 0;
  for (const Node& item : input["stages"].children) {
    if (!item.has("run")) continue;
    const Node& stage = item["run"];
    const double dt = model.step_length(stage);
    const double steps = stage.has("steps") ? static_cast<double>(stage["steps"].integer())
                                            : std::ceil(stage["time"].real() / dt * (1 - 1e-13));
    if (static_cast<double>(stage["average_from"].integer()) > steps)
      diagnostics.warning(stage["average_from"].location, "the stage ends before its averages begin");
    Baths baths(model);
    baths.configure(&stage);
    for (int part = 0; part <= 100; ++part) baths.aim(start + std::max(0.0, steps - 1) * dt * part / 100);
    start += steps * dt;
  }
}

void warn_of_doubts(const Node& input, const Model& model, Diagnostics& diagnostics) {
  const Location& system = input["system"].key_location;
  const ForceField& field = model.field;
  std::smatch units;
  if (std::regex_search(model.system.title, units, std::regex("units = (\\w+)")) &&
      units.str(1) != model.units.name)
    diagnostics.warning(input["units"].location,
                        text("the data file's title says that its units are ", units.str(1)));
  if (field.mixing == Mixing::none && field.pair_weights == Weights{} &&
      model.system.type_counts[angle_kind] > 0)
    diagnostics.warning(
        system, "atoms three bonds apart do not interact, but SPICA needs 'special_bonds lj/coul 0 0 1'");
  if (!model.ewald) {
    if (model.squared_charges > 0)
      diagnostics.warning(system, "the atoms' charges do nothing, as the pair_style has no 'coul/long'");
    if (!input["coulomb"].is_default && field.coulomb_cutoff == 0 &&
        !std::ranges::all_of(input["coulomb"].children,
                             [](const Node& key) { return key.key == "accuracy" || key.key == "order"; }))
      diagnostics.warning(input["coulomb"].key_location,
                          "this does nothing, as the pair_style has no 'coul/long'");
    return;
  }
  if (std::abs(model.charge) > 1e-5)
    diagnostics.warning(system, text("the net charge is ", rounded_digits(model.charge),
                                     "; a uniform background neutralises it"));
  const double points = product(model.ewald->mesh);
  if (!model.ewald->request.mesh && points > std::max(1e5, 30 * model.ewald->request.atoms)) {
    diagnostics.warning(
        system, text("the mesh of ", join(model.ewald->mesh, " x "),
                     " points will take most of the time; a larger "
                     "'coulomb.accuracy' or 'coulomb.order', or a longer Coulomb cut-off, makes it smaller"));
  }
}

/// For each atom of a list whose atoms have this density.
double list_bytes(const Node& input, const Model& model, double density) {
  const int real_bytes = input["precision"].text == "double" ? 8 : 4;
  const int width =
      input["neighbors.clusters"].flag() ? std::max(1, Backend::vector_bits() / 8 / real_bytes) : 1;
  // A cluster is listed if the nearest of its atoms is within reach, and all rows are as long as the longest.
  const double reach = model.cutoff + model.skin, radius = reach + 0.5 * std::cbrt((width - 1) / density);
  double images = 1;
  for (const double length : model.lengths) images *= 1 + 2 * reach / length;
  return 1.25 * 4.19 * density * std::pow(radius, 3) / width * (width > 1 ? 4 : 2) +
         images * (60 + 12 * real_bytes);
}

}  // namespace

void check_input(const Node& input, Diagnostics& diagnostics) {
  const std::size_t earlier_errors = diagnostics.error_count();
  const Node& settings = input["system"];
  for (const Node& line : settings["commands"].children) {
    if (!line.is_scalar() || line.text.find('\n') < line.text.size() - 1)
      diagnostics.error(line.location, "each item of 'system.commands' must be one line of text");
  }
  if (std::ranges::max(sizes_of(settings)) > most_atoms)
    diagnostics.error(settings.key_location,
                      text("a system may have at most ", most_atoms, " atoms, and terms of each kind"));
  if (diagnostics.error_count() > earlier_errors || !is_quick_to_load(settings)) return;

  const Model model(input, Model::to_look);
  check_stages(input, model, diagnostics);
  warn_of_doubts(input, model, diagnostics);
  const int types = model.system.type_counts[atom_kind];
  for (const Node& pair : input["analysis.rdf"].children) {
    for (const Node& type : pair.children) {
      if (type.integer() > types)
        diagnostics.error(type.location, text("the system has ", counted(types, "atom type")));
    }
  }
}

double memory(const Node& input) {
  const auto sizes = sizes_of(input["system"]);
  const double atoms = sizes[atom_kind];
  double bytes = 650 * atoms + 130 * sizes[bond_kind] + 190 * sizes[angle_kind] + 250 * sizes[dihedral_kind];
  if (!is_quick_to_load(input["system"])) return bytes + 400 * atoms;
  const Model model(input, Model::to_look);
  const double density = atoms / (model.lengths[0] * model.lengths[1] * model.lengths[2]);
  bytes += atoms * list_bytes(input, model, density);
  if (!model.ewald) return bytes;
  const double charged =
      static_cast<double>(std::ranges::count_if(model.system.atoms, &Atom::charge)) / model.system.size();
  return bytes + charged * atoms * list_bytes(input, model, charged * density) +
         bytes_per_mesh_point * product(model.ewald->mesh);
}

}  // namespace karpos::md
