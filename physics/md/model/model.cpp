#include "md/model/model.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "config/yaml.hpp"
#include "io/files.hpp"
#include "md/files/data_reader.hpp"
#include "md/files/parameters.hpp"
#include "md/model/builder.hpp"

namespace karpos::md {
namespace {

System one_copy(const Node& input) {
  const Node& settings = input["system"];
  if (!settings.has("data")) return build_system(settings, input["seed"].integer());
  return read_data(settings["data"].file(),
                   atom_style_named(settings.has("atom_style") ? settings["atom_style"].text : ""));
}

ForceField read_force_field(const Node& settings, const System& system) {
  std::vector<SourceLine> commands;
  if (settings.has("parameters")) commands = read_commands(settings["parameters"].file());
  for (const Node& line : settings["commands"].children) {
    const Location& where = line.location;
    commands.push_back({where.source ? where.source->name : "input", where.line, line.text});
  }
  return force_field_of(system, commands,
                        settings.has("parameters") ? settings["parameters"].location : settings.key_location);
}

Ewald ewald_of(const Node& coulomb, const Model& model, double atoms) {
  const auto given = [&](const std::string& key) {
    return coulomb.find(coulomb.has("fixed." + key) ? "fixed." + key : key);
  };
  const Ewald ewald = choose_ewald(
      {.force_error = coulomb["accuracy"].real() * model.units.coulomb,
       .order = static_cast<int>(given("order")->integer()),
       .splitting = given("splitting") != nullptr ? std::optional(given("splitting")->real()) : std::nullopt,
       .mesh = given("mesh") != nullptr ? std::optional(given("mesh")->counts()) : std::nullopt,
       .cutoff = model.field.coulomb_cutoff,
       .squared_charges = model.squared_charges * model.units.coulomb / model.field.dielectric,
       .atoms = atoms,
       .lengths = model.lengths});
  if (product(ewald.mesh) > Ewald::most_points) {
    refuse(
        coulomb.key_location,
        text("a mesh of ", join(ewald.mesh, " x "), " is past the limit of ", Ewald::most_points, " points"),
        "ask for less accuracy or a higher order");
  }
  if (ewald.splitting * model.field.coulomb_cutoff > Ewald::sharpest)
    refuse(coulomb.key_location,
           text("the splitting times the Coulomb cut-off may be at most ", Ewald::sharpest));
  return ewald;
}

Model model_of(const Node& input) {
  Model model{.units = *std::ranges::find(all_units, input["units"].text, &Units::name),
              .system = one_copy(input)};
  model.field = read_force_field(input["system"], model.system);
  model.skin = input.has("neighbors.skin") ? input["neighbors.skin"].real() : model.units.skin;
  model.cutoff = model.field.coulomb_cutoff;
  const Counts copies = input["system.replicate"].counts();
  const double count = product(copies);
  for (int axis = 0; axis < 3; ++axis) model.lengths[axis] = copies[axis] * model.system.lengths()[axis];
  for (const Atom& atom : model.system.atoms) {
    model.total_mass += count * model.field.masses[atom.type];
    model.charge += count * atom.charge;
    model.squared_charges += count * atom.charge * atom.charge;
  }
  model.lipids = input.has("analysis.lipids") ? input["analysis.lipids"].integer()
                                              : count_lipids(model.system) * static_cast<std::int64_t>(count);

  for (const auto& places : model.field.law_of_pair) {
    for (const int law : places)
      model.cutoff = std::max(model.cutoff, law < 0 ? 0 : model.field.laws[law].cutoff);
  }
  if (model.cutoff + model.skin > most_boxes_in_reach * std::ranges::min(model.lengths)) {
    refuse(input["system"].key_location,
           text("the cut-off and skin, ", model.cutoff + model.skin, ", span more than the limit of ",
                most_boxes_in_reach, " lengths of the box, which is ", join(model.lengths, " x ")));
  }
  if (model.squared_charges > 0 && model.field.coulomb_cutoff > 0)
    model.ewald = ewald_of(input["coulomb"], model, count * model.system.size());
  return model;
}

/// Tells a file from an earlier one of its name. A short one may be rewritten within one tick of the clock.
std::string stamp_of(const Path& file) {
  const std::uint32_t start = file_checksum(file, 1 << 20);
  return text(start, ' ', std::filesystem::file_size(file), ' ',
              std::filesystem::last_write_time(file).time_since_epoch().count());
}

/// All that `model_of` reads.
std::string ingredients_of(const Node& input) {
  std::string all = input.has("system.data") ? "" : input["seed"].text;
  for (const char* key : {"constants", "units", "system", "coulomb", "neighbors", "analysis"})
    all += input.has(key) ? to_inline_yaml(input[key]) + '\n' : "\n";
  for (const char* key : {"system.data", "system.parameters"})
    all += input.has(key) ? stamp_of(input[key].file()) + '\n' : "\n";
  return all;
}

struct {
  std::string ingredients;
  Model model;
} previewed;

}  // namespace

std::array<double, kinds> sizes_of(const Node& system) {
  std::array<double, kinds> sizes{};
  if (system.has("data")) {
    std::ranges::copy(read_data_counts(system["data"].file()), sizes.begin());
  } else {
    sizes = built_counts(system);
  }
  for (double& size : sizes) size *= product(system["replicate"].counts());
  return sizes;
}

bool is_quick_to_load(const Node& system) {
  return system.has("data") || built_counts(system)[atom_kind] <= 1e7;
}

const Model& Model::preview(const Node& input) {
  if (std::string wanted = ingredients_of(input); wanted != previewed.ingredients) {
    previewed = {};
    previewed = {std::move(wanted), model_of(input)};
  }
  return previewed.model;
}

Model Model::take(const Node& input) {
  preview(input);
  Model model = std::exchange(previewed, {}).model;
  if (const Counts copies = input["system.replicate"].counts(); product(copies) > 1)
    model.system = replicate(model.system, copies);
  return model;
}

std::vector<std::string> Model::describe(const Triple& present_lengths) const {
  std::vector sizes{counted(system.size(), "atom")};
  for (int kind = bond_kind; kind < kinds; ++kind) {
    if (const auto terms = std::ssize(system.terms[kind].types); terms > 0)
      sizes.push_back(counted(terms, kind_names[kind]));
  }
  std::vector lines{text(join(sizes, ", "), " in a box of ", join(present_lengths, " x "))};
  if (ewald) {
    lines.push_back(text("PPPM of order ", ewald->order, " on ",
                         join(ewald->mesh_for(present_lengths), " x "), " points with splitting ",
                         ewald->splitting, "; the estimated RMS force error is ",
                         rounded_digits(ewald->error_for(present_lengths), 2)));
  }
  return lines;
}

}  // namespace karpos::md
