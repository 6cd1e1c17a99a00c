#include "md/model/model.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "md/files/data_reader.hpp"
#include "md/files/parameters.hpp"
#include "md/model/builder.hpp"

namespace karpos::md {
namespace {

Counts counts_of(const Node& list) {
  return {static_cast<int>(list["0"].integer()), static_cast<int>(list["1"].integer()),
          static_cast<int>(list["2"].integer())};
}

double product(const Counts& counts) { return 1.0 * counts[0] * counts[1] * counts[2]; }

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

System one_copy(const Node& input) {
  const Node& system = input["system"];
  if (!system.has("data")) return build_system(system, input["seed"].integer());
  return read_data(system["data"].file(),
                   system.has("atom_style") ? atom_style_named(system["atom_style"].text) : std::nullopt);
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

Ewald ewald_of(const Node& coulomb, const Model& model, double squared_charges) {
  const Node& given = coulomb.has("fixed") ? coulomb["fixed"] : coulomb;
  const Ewald ewald = choose_ewald(
      {.force_error = coulomb["accuracy"].real() * model.units.coulomb,
       .order = static_cast<int>(given["order"].integer()),
       .splitting = given.has("splitting") ? std::optional(given["splitting"].real()) : std::nullopt,
       .mesh = given.has("mesh") ? std::optional(counts_of(given["mesh"])) : std::nullopt,
       .cutoff = model.field.coulomb_cutoff,
       .squared_charges = squared_charges * model.units.coulomb / model.field.dielectric,
       .atoms = 1.0 * model.system.size(),
       .lengths = model.system.lengths()});
  if (product(ewald.mesh) > Ewald::most_points) {
    refuse(
        coulomb.key_location,
        text("a mesh of ", join(ewald.mesh, " x "), " is past the limit of ", Ewald::most_points, " points"),
        "ask for less accuracy or a higher order");
  }
  if (ewald.splitting * model.field.coulomb_cutoff > Ewald::sharpest)
    refuse(given.key_location,
           text("the splitting times the Coulomb cut-off may be at most ", Ewald::sharpest));
  return ewald;
}

struct Charges {
  double sum = 0, squares = 0;
};

Charges charges_of(const System& system) {
  Charges charges;
  for (const Atom& atom : system.atoms)
    charges = {charges.sum + atom.charge, charges.squares + atom.charge * atom.charge};
  return charges;
}

void check_stage(const Node& stage, Diagnostics& diagnostics) {
  if (stage.has("barostat") && !stage.has("thermostat"))
    diagnostics.error(stage["barostat"].key_location,
                      "a barostat needs a thermostat, whose temperature it shares");
}

}  // namespace

Model::Model(const Node& input)
    : units(*std::ranges::find(all_units, input["units"].text, &Units::name)),
      system(one_copy(input)),
      field(read_force_field(input["system"], system)),
      skin(input.has("neighbors.skin") ? input["neighbors.skin"].real() : units.skin) {
  const Counts copies = counts_of(input["system.replicate"]);
  lipids = input.has("analysis.lipids") ? input["analysis.lipids"].integer()
                                        : count_lipids(system) * static_cast<std::int64_t>(product(copies));
  if (product(copies) > 1) system = replicate(system, copies);

  cutoff = field.coulomb_cutoff;
  for (const int law : field.law_of_pair) cutoff = std::max(cutoff, law < 0 ? 0 : field.laws[law].cutoff);
  if (cutoff + skin > most_boxes_in_reach * std::ranges::min(system.lengths())) {
    refuse(input["system"].key_location,
           text("the cut-off and skin, ", cutoff + skin, ", span more than the limit of ",
                most_boxes_in_reach, " lengths of the box, which is ", join(system.lengths(), " x ")));
  }

  for (const Atom& atom : system.atoms) total_mass += field.masses[atom.type];
  if (const double squares = charges_of(system).squares; squares > 0 && field.coulomb_cutoff > 0)
    ewald = ewald_of(input["coulomb"], *this, squares);
}

std::vector<std::string> Model::describe() const {
  std::vector sizes{counted(system.size(), "atom")};
  for (int kind = bond_kind; kind < kinds; ++kind) {
    if (const auto terms = std::ssize(system.terms[kind].types); terms > 0)
      sizes.push_back(counted(terms, kind_names[kind]));
  }
  std::vector lines{text(join(sizes, ", "), " in a box of ", join(system.lengths(), " x "))};
  if (ewald) {
    lines.push_back(text("PPPM of order ", ewald->order, " on ", join(ewald->mesh, " x "),
                         " points with splitting ", ewald->splitting, "; the estimated RMS force error is ",
                         rounded_digits(ewald->error, 2)));
  }
  return lines;
}

void check_input(const Node& input, Diagnostics& diagnostics) {
  const std::size_t earlier_errors = diagnostics.error_count();
  const Node& settings = input["system"];
  for (const Node& stage : input["stages"].children) check_stage(stage.children.front(), diagnostics);
  for (const Node& line : settings["commands"].children) {
    if (!line.is_scalar() || line.text.find('\n') < line.text.size() - 1)
      diagnostics.error(line.location, "each item of 'system.commands' must be one line of text");
  }
  if (std::ranges::max(sizes_of(settings)) > most_atoms)
    diagnostics.error(settings.key_location,
                      text("a system may have at most ", most_atoms, " atoms, and terms of each kind"));
  // A system that is built may be too large to hold, which is found out later; its commands are read then.
  if (diagnostics.error_count() > earlier_errors ||
      (!settings.has("data") && built_counts(settings)[0] > 1e7))
    return;

  const System system = one_copy(input);
  const bool has_coulomb = read_force_field(settings, system).coulomb_cutoff > 0;
  const auto [charge, squares] = charges_of(system);
  if (!has_coulomb && squares > 0)
    diagnostics.warning(settings.key_location,
                        "the atoms' charges do nothing, as the pair_style has no 'coul/long'");
  if (has_coulomb && std::abs(charge) > 1e-5)
    diagnostics.warning(settings.key_location, text("the net charge is ", rounded_digits(charge),
                                                    "; a uniform background neutralises it"));
  for (const Node& pair : input["analysis.rdf"].children) {
    for (const Node& type : pair.children) {
      if (type.integer() > system.type_counts[atom_kind])
        diagnostics.error(type.location,
                          text("the system has ", counted(system.type_counts[atom_kind], "atom type")));
    }
  }
}

double memory(const Node& input) {
  const auto sizes = sizes_of(input["system"]);
  return 1000 * sizes[atom_kind] + 130 * sizes[bond_kind] + 190 * sizes[angle_kind] +
         250 * sizes[dihedral_kind];
}

}  // namespace karpos::md
