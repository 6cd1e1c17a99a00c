#include "md/model/builder.hpp"

#include <cmath>
#include <numbers>
#include <set>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace karpos::md {
namespace {

constexpr int most_items = 10'000;

std::string terms_name(int kind) { return text(kind_names[kind], 's'); }

template <class Visit>
void for_each_cell(const Counts& counts, const Visit& visit) {
  for (int k = 0; k < counts[2]; ++k) {
    for (int j = 0; j < counts[1]; ++j) {
      for (int i = 0; i < counts[0]; ++i) visit(Counts{i, j, k});
    }
  }
}

System build_lattice(const Node& lattice) {
  const Counts cells = lattice["cells"].counts();
  const double side = std::cbrt(4 / lattice["density"].real());
  System system{.low = {},
                .high = {cells[0] * side, cells[1] * side, cells[2] * side},
                .style = atom_styles.front(),
                .type_counts = {1}};
  for_each_cell(cells, [&](const Counts& cell) {
    for (const Triple& site : {Triple{}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}) {
      Atom& atom = system.atoms.emplace_back(Atom{.id = system.size() + 1});
      for (int axis = 0; axis < 3; ++axis) atom.position[axis] = (cell[axis] + site[axis]) * side;
    }
  });
  return system;
}

void check_molecule(const Node& molecule, Diagnostics& diagnostics) {
  const auto beads = std::ssize(molecule["beads"].children);
  for (int kind = bond_kind; kind < kinds; ++kind) {
    for (const Node& term : molecule[terms_name(kind)].children) {
      std::set<std::int64_t> named;
      for (const Node& bead : std::span(term.children).subspan(1)) {
        if (bead.integer() > beads)
          diagnostics.error(bead.location, text("the molecule has ", counted(beads, "bead")));
        if (!named.insert(bead.integer()).second)
          diagnostics.error(bead.location, "this bead is named twice");
      }
    }
  }
}

int note_type(System& system, int kind, const Node& number) {
  const auto type = static_cast<int>(number.integer());
  system.type_counts[kind] = std::max(system.type_counts[kind], type);
  return type - 1;
}

/// Turned about z by `spin`. With `up` as -1 it is then turned over, about the x axis.
void add_molecule(System& system, const Node& molecule, const Triple& origin, double spin, double up) {
  const int first = system.size();
  const std::int64_t number = first == 0 ? 1 : system.atoms.back().molecule + 1;
  for (const Node& bead : molecule["beads"].children) {
    const auto [x, y, z] = bead["at"].triple();
    Atom& atom = system.atoms.emplace_back(
        Atom{.id = system.size() + 1,
             .molecule = number,
             .type = note_type(system, atom_kind, bead["type"]),
             .charge = bead["charge"].real(),
             .position = {origin[0] + x * std::cos(spin) - y * std::sin(spin),
                          origin[1] + up * (x * std::sin(spin) + y * std::cos(spin)), up * (origin[2] + z)}});
    system.wrap(atom);
  }
  for (int kind = bond_kind; kind < kinds; ++kind) {
    for (const Node& term : molecule[terms_name(kind)].children) {
      system.terms[kind].types.push_back(note_type(system, kind, term.children.front()));
      for (const Node& bead : std::span(term.children).subspan(1))
        system.terms[kind].atoms.push_back(first + static_cast<int>(bead.integer()) - 1);
    }
  }
}

System build_molecules(const Node& build, std::uint64_t seed) {
  const Triple box = build["box"].triple();
  System system{.low = {-box[0] / 2, -box[1] / 2, -box[2] / 2}, .high = {box[0] / 2, box[1] / 2, box[2] / 2}};
  for (const Node& molecule : build["molecules"].children) {
    Triple low = system.low, high = system.high;
    if (molecule.has("z"))
      std::tie(low[2], high[2]) = std::pair(molecule["z.0"].real(), molecule["z.1"].real());
    const Counts grid = molecule["grid"].counts();
    for (const double up : molecule["mirror"].flag() ? std::vector{1.0, -1.0} : std::vector{1.0}) {
      for_each_cell(grid, [&](const Counts& cell) {
        Triple origin{};
        for (int axis = 0; axis < 3; ++axis)
          origin[axis] = low[axis] + (cell[axis] + 0.5) * (high[axis] - low[axis]) / grid[axis];
        const double turns = std::ldexp(static_cast<double>(hash_at(system.size(), seed)), -64);
        add_molecule(system, molecule, origin, 2 * std::numbers::pi * turns, up);
      });
    }
  }
  return system;
}

}  // namespace

Key lattice_key() {
  return Key::section(
      "lattice", "or atoms of type 1 on a face-centred cubic lattice",
      {Key::integer("cells", "of four atoms each").at_least(1).at_most(1e6).list(3).required(),
       Key::real("density", "atoms in a unit volume").above(0).required()});
}

Key build_key() {
  const Key bead =
      Key::section("beads", "the template",
                   {Key::integer("type", "its atom type").at_least(1).at_most(most_atom_types).required(),
                    Key::real("charge", "its charge").defaults_to("0"),
                    Key::real("at", "its place relative to the grid point")
                        .at_least(-1e6)
                        .at_most(1e6)
                        .list(3)
                        .defaults_to("[0, 0, 0]")});
  std::vector keys{
      bead.list(1, most_items).required(),
      Key::integer("grid", "copies along each axis, each turned about z at random")
          .at_least(1)
          .at_most(1e6)
          .list(3)
          .required(),
      Key::real("z", "the heights that the grid fills; the whole box by default")
          .at_least(-1e6)
          .at_most(1e6)
          .list(2),
      Key::flag("mirror", "add as many again, upside down on the other side of z = 0").defaults_to("false")};
  for (int kind = bond_kind; kind < kinds; ++kind) {
    keys.push_back(Key::integer(terms_name(kind), "each a type and then beads, counted from 1")
                       .at_least(1)
                       .at_most(most_term_types)
                       .list(kind + 2)
                       .list(0, most_items)
                       .defaults_to("[]"));
  }
  const Key molecule = Key::section("molecules", "kinds of molecule", keys).checked_by(check_molecule);
  return Key::section("build", "or copies of molecules on grids",
                      {Key::real("box", "its lengths; the centre is at 0").at_least(1e-3).list(3).required(),
                       molecule.list(1, most_items).required()});
}

System build_system(const Node& settings, std::uint64_t seed) {
  return settings.has("lattice") ? build_lattice(settings["lattice"])
                                 : build_molecules(settings["build"], seed);
}

std::array<double, kinds> built_counts(const Node& settings) {
  if (settings.has("lattice")) return {4 * product(settings["lattice.cells"].counts())};
  std::array<double, kinds> counts{};
  for (const Node& molecule : settings["build.molecules"].children) {
    for (int kind = atom_kind; kind < kinds; ++kind) {
      counts[kind] +=
          product(molecule["grid"].counts()) * (molecule["mirror"].flag() ? 2 : 1) *
          static_cast<double>(molecule[kind == atom_kind ? "beads" : terms_name(kind)].children.size());
    }
  }
  return counts;
}

}  // namespace karpos::md
