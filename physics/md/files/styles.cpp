#include "md/files/styles.hpp"

#include <algorithm>
#include <climits>

#include "base/text.hpp"
#include "config/source.hpp"

namespace karpos::md {
namespace {

using Words = std::vector<std::string>;

const std::array<Words, kinds> supported{
    Words{"lj/spica", "lj/spica/coul/long", "lj/cut", "lj/cut/coul/long"}, Words{"harmonic"},
    Words{"harmonic", "spica"}, Words{"charmm", "quadratic"}};

int choose(const Record& command, const std::string& what, const std::string& word, const Words& choices) {
  const auto found = std::ranges::find(choices, word);
  if (found == choices.end())
    command.fail(text(what, ' ', quote(word), " is not supported; the choices are ", join(choices, ", ")));
  return static_cast<int>(found - choices.begin());
}

bool take_yes(Record& command, const std::string& option) {
  return choose(command, option, command.take("yes or no"), {"no", "yes", "off", "on", "false", "true"}) %
             2 ==
         1;
}

void read_pair_style(Record& command, Styles& styles, ForceField& field) {
  const std::string name = plain_style(command.take("a style"));
  choose(command, "pair_style", name, supported[atom_kind]);
  const bool has_coulomb = name.ends_with("/coul/long");
  command.expect(1, has_coulomb ? 2 : 1,
                 text("pair_style ", name, " cutoff", has_coulomb ? " [coulomb_cutoff]" : ""));
  styles.names[atom_kind] = {name};
  styles.cutoff = command.positive(0, "a cut-off");
  field.coulomb_cutoff = has_coulomb ? command.positive(command.size() - 1, "a cut-off") : 0;
}

void read_term_style(Record& command, int kind, Styles& styles, ForceField& field) {
  const std::string first = plain_style(command.take("a style")), what = text(kind_names[kind], "_style");
  Words& names = styles.names[kind] = {first};
  field.is_hybrid[kind] = first == "hybrid";
  if (first == "hybrid" || first == "none") names.clear();
  while (first == "hybrid" && (names.empty() || command.size() > 0))
    names.push_back(plain_style(command.take("a style")));
  for (const std::string& name : names) choose(command, what, name, supported[kind]);
  command.expect(0, 0, text(what, ' ', first));
}

void read_special_bonds(Record& command, ForceField& field) {
  field.pair_weights = field.coulomb_weights = {};
  field.trims_by_angles = false;
  do {
    const std::string option = command.take("an option");
    choose(command, "the special_bonds option", option, {"lj/coul", "lj", "coul", "angle"});
    if (option == "angle") {
      field.trims_by_angles = take_yes(command, option);
      continue;
    }
    command.expect(3, INT_MAX, text("special_bonds ", option, " w12 w13 w14"));
    Weights weights{};
    for (double& weight : weights) {
      weight = command.at_least_zero(0, "a weight");
      if (weight > 1) command.fail(text("a weight must be at most 1, not ", weight));
      command.take("a weight");
    }
    if (option != "coul") field.pair_weights = weights;
    if (option != "lj") field.coulomb_weights = weights;
  } while (command.size() > 0);
}

void read_pair_modify(Record& command, Styles& styles, ForceField& field) {
  do {
    const std::string option = command.take("an option");
    choose(command, "the pair_modify option", option, {"shift", "tail", "mix"});
    if (option == "shift") field.is_shifted = take_yes(command, option);
    if (option == "tail") field.has_tail = take_yes(command, option);
    if (option == "mix") {
      styles.mixing = static_cast<Mixing>(1 + choose(command, "the mixing rule", command.take("a rule"),
                                                     {"geometric", "arithmetic", "sixthpower"}));
    }
  } while (command.size() > 0);
}

}  // namespace

std::string command_prefix(int kind) { return kind == atom_kind ? "pair" : kind_names[kind]; }

bool Styles::read(Record command, ForceField& field) {
  const std::string name = command.take("a command");
  if (name == "pair_style") {
    read_pair_style(command, *this, field);
  } else if (name == "bond_style" || name == "angle_style" || name == "dihedral_style") {
    read_term_style(command,
                    name == "bond_style"    ? bond_kind
                    : name == "angle_style" ? angle_kind
                                            : dihedral_kind,
                    *this, field);
  } else if (name == "special_bonds") {
    read_special_bonds(command, field);
  } else if (name == "pair_modify") {
    read_pair_modify(command, *this, field);
  } else if (name == "dielectric") {
    command.expect(1, 1, "dielectric value");
    field.dielectric = command.positive(0, "the dielectric constant");
  } else {
    return false;
  }
  if (field.has_tail && field.is_shifted) command.fail("'tail yes' and 'shift yes' exclude each other");
  if (field.has_tail && !names[atom_kind].empty() && is_spica())
    command.fail("'tail yes' is not supported with the SPICA pair styles");
  return true;
}

}  // namespace karpos::md
