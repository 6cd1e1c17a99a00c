#include "md/model/model.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "md/files/data_reader.hpp"
#include "md/files/parameters.hpp"
#include "md/model/builder.hpp"

namespace karpos::md {
namespace {

System one_copy(const Node& input, Model::Purpose purpose) {
  const Node& settings = input["system"];
  if (!settings.has("data")) return build_system(settings, input["seed"].integer());
  static std::string last_read;
  static System kept;
  const Path& file = settings["data"].file();
  const std::string style = settings.has("atom_style") ? settings["atom_style"].text : "";
  if (const std::string wanted = text(file, ' ', file_checksum(file), ' ', style); wanted != last_read) {
    kept = read_data(file, atom_style_named(style));
    last_read = wanted;
  }
  if (purpose == Model::to_look) return kept;
  last_read.clear();
  return std::exchange(kept, {});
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
       .mesh = given("mesh") != nullptr ? std::optional(counts_of(*given("mesh"))) : std::nullopt,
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

}  // namespace

Model::Model(const Node& input, Purpose purpose)
    : units(*std::ranges::find(all_units, input["units"].text, &Units::name)),
      system(one_copy(input, purpose)),
      field(read_force_field(input["system"], system)),
      skin(input.has("neighbors.skin") ? input["neighbors.skin"].real() : units.skin),
      cutoff(field.coulomb_cutoff) {
  const Counts copies = counts_of(input["system.replicate"]);
  const double count = product(copies);
  for (int axis = 0; axis < 3; ++axis) lengths[axis] = copies[axis] * system.lengths()[axis];
  for (const Atom& atom : system.atoms) {
    total_mass += count * field.masses[atom.type];
    charge += count * atom.charge;
    squared_charges += count * atom.charge * atom.charge;
  }
  lipids = input.has("analysis.lipids") ? input["analysis.lipids"].integer()
                                        : count_lipids(system) * static_cast<std::int64_t>(count);

  for (const int law : field.law_of_pair) cutoff = std::max(cutoff, law < 0 ? 0 : field.laws[law].cutoff);
  if (cutoff + skin > most_boxes_in_reach * std::ranges::min(lengths)) {
    refuse(input["system"].key_location,
           text("the cut-off and skin, ", cutoff + skin, ", span more than the limit of ",
                most_boxes_in_reach, " lengths of the box, which is ", join(lengths, " x ")));
  }
  if (squared_charges > 0 && field.coulomb_cutoff > 0)
    ewald = ewald_of(input["coulomb"], *this, count * system.size());
  if (count > 1 && purpose == to_run) system = replicate(system, copies);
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
