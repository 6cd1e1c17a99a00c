#include "md/files/parameters.hpp"

#include <algorithm>
#include <climits>
#include <set>

#include "base/text.hpp"
#include "md/files/styles.hpp"

namespace karpos::md {
namespace {

/// Reads coefficients, from rows of the data file or from commands less their first word.
class Coefficients {
 public:
  Coefficients(const System& system, const Styles& styles, ForceField& field)
      : system_(system), styles_(styles), field_(field), repels_(system.type_counts[angle_kind]) {
    const std::size_t types = system.type_counts[atom_kind];
    field.masses.resize(types);
    for (std::size_t type = 0; type < types; ++type) field.names.push_back(text(type + 1));
    field.law_of_pair.resize(types);
    field.bonds.resize(system.type_counts[bond_kind]);
    field.angles.resize(system.type_counts[angle_kind]);
    field.dihedrals.resize(system.type_counts[dihedral_kind]);
  }

  void read_section(const System::Section& section) {
    if (section.name == "masses") {
      for (const SourceLine& row : section.rows) read_mass(Record(row));
      return;
    }
    int kind = atom_kind;
    while (!section.name.starts_with(command_prefix(kind))) ++kind;
    check_hint(Record(section.heading), kind);
    for (const SourceLine& row : section.rows) read(Record(row), kind, section.name == "pair coeffs");
  }

  void read_command(Record command) {
    const std::string name = command.take("a command");
    if (name == "mass") return read_mass(command);
    if (name == "pair_style") {
      // As in LAMMPS, a second pair_style resets the cut-offs that came before it.
      for (PairLaw& law : field_.laws) law.cutoff = has_pair_style_ ? styles_.cutoff : law.cutoff;
      has_pair_style_ = true;
      return;
    }
    std::vector<std::string> known{"mass", "special_bonds", "pair_modify", "dielectric"};
    for (int kind = atom_kind; kind < kinds; ++kind) {
      if (name == command_prefix(kind) + "_coeff") return read(command, kind, false);
      known.insert(known.end(), {command_prefix(kind) + "_style", command_prefix(kind) + "_coeff"});
    }
    static const std::map<std::string, std::string> keys{{"kspace_style", "coulomb"},
                                                         {"kspace_modify", "coulomb"},
                                                         {"neighbor", "neighbors"},
                                                         {"neigh_modify", "neighbors"},
                                                         {"units", "units"},
                                                         {"atom_style", "system.atom_style"},
                                                         {"read_data", "system.data"},
                                                         {"replicate", "system.replicate"},
                                                         {"velocity", "stages"},
                                                         {"fix", "stages"},
                                                         {"timestep", "stages"},
                                                         {"minimize", "stages"},
                                                         {"run", "stages"},
                                                         {"thermo", "output"},
                                                         {"dump", "output"}};
    if (keys.contains(name))
      command.fail(
          text("the command '", name, "' is not supported here; see the input's key '", keys.at(name), "'"));
    const auto near = closest_word(name, known);
    command.fail(
        text("the command ", quote(name), " is not supported",
             near ? text("; did you mean '", *near, "'?") : "; the commands are " + join(known, ", ")));
  }

  bool any_angle_repels() const { return std::ranges::count(repels_, true) > 0; }

 private:
  /// A hint may be free text, but one that names another style shows that the numbers mean something else.
  void check_hint(const Record& heading, int kind) const {
    const std::string hint = plain_style(split(heading.comment(), ' ').front()),
                      family = split(hint, '/').front();
    static const std::set<std::string> families{"buck",      "charmm",  "charmmfsw", "class2", "cosine",
                                                "dpd",       "fene",    "fourier",   "gromos", "harmonic",
                                                "hybrid",    "lj",      "morse",     "multi",  "opls",
                                                "quadratic", "quartic", "soft",      "spica",  "table"};
    const auto& names = styles_.names[kind];
    if (names.empty() || !families.contains(family)) return;
    const auto without_coulomb = [](const std::string& style) {
      return style.substr(0, style.find("/coul"));
    };
    const std::string style = field_.is_hybrid[kind] ? "hybrid" : names.front();
    if (without_coulomb(hint) != without_coulomb(style) && hint != "lj") {
      heading.fail(text("these coefficients are for '", hint, "', but the ", command_prefix(kind),
                        "_style is '", style, "'"));
    }
  }

  void read_mass(const Record& row) {
    row.expect(2, 2, "type mass");
    const auto [first, end] = row.types(0, atom_kind, system_);
    std::fill(field_.masses.begin() + first, field_.masses.begin() + end, row.positive(1, "a mass"));
    if (end == first + 1 && !row.comment().empty()) field_.names[first] = split(row.comment(), ' ').front();
  }

  void read(Record row, int kind, bool is_like_pair) {
    const auto& names = styles_.names[kind];
    if (names.empty())
      row.fail(text("these coefficients need a ", command_prefix(kind), "_style in the parameters"));
    row.expect(2, INT_MAX, "type coefficients");
    if (kind == atom_kind) return read_pair(row, is_like_pair);
    const auto [first, end] = row.types(0, static_cast<Kind>(kind), system_);
    row.take("a type");
    const std::string style = field_.is_hybrid[kind] ? plain_style(row.take("a style")) : names.front();
    if (std::ranges::count(names, style) == 0)
      row.fail(
          text("under 'hybrid', the type must be followed by ", join(names, " or "), ", not ", quote(style)));
    if (kind == bond_kind) {
      row.expect(2, 2, "type K r0");
      const Spring bond{row.real(0, "K"), row.at_least_zero(1, "r0")};
      std::fill(field_.bonds.begin() + first, field_.bonds.begin() + end, bond);
    } else if (kind == angle_kind) {
      const bool is_spica = style == "spica";
      row.expect(2, is_spica && row.size() != 4 ? 5 : 2,
                 is_spica ? "type K theta0 [form epsilon sigma]" : "type K theta0");
      const Spring angle{row.real(0, "K"), degree * row.real(1, "theta0"), is_spica};
      std::fill(field_.angles.begin() + first, field_.angles.begin() + end, angle);
      // The numbers after theta0 only switch the repulsion; its law is the pair's.
      if (row.size() == 5) form_of(row, 2);
      const bool repels = is_spica && (row.size() == 2 || row.real(row.size() == 3 ? 2 : 3, "epsilon") > 0);
      std::fill(repels_.begin() + first, repels_.begin() + end, repels);
    } else {
      std::fill(field_.dihedrals.begin() + first, field_.dihedrals.begin() + end, torsion_of(row, style));
    }
  }

  static Torsion torsion_of(const Record& row, const std::string& style) {
    if (style == "quadratic") {
      row.expect(2, 2, "type K phi0");
      return {row.real(0, "K"), 0, degree * row.real(1, "phi0"), true};
    }
    row.expect(4, 4, "type K n phi0 weight");
    if (row.real(3, "the weight") != 0)
      row.fail("a charmm dihedral with a weight other than 0 is not supported");
    return {row.real(0, "K"), static_cast<double>(row.whole(1, "n", 0, 1000)),
            degree * static_cast<double>(row.whole(2, "phi0", -720, 720))};
  }

  static PairLaw form_of(const Record& row, int place) {
    for (const auto& [n, m] : {std::pair{9, 6}, {12, 4}, {12, 6}, {12, 5}}) {
      if (lower_case(row[place]) == text("lj", n, '_', m)) return {n, m};
    }
    row.fail(text("the form must be lj9_6, lj12_4, lj12_6 or lj12_5, not ", quote(std::string(row[place]))));
  }

  void read_pair(const Record& row, bool is_like_pair) {
    const int types = is_like_pair ? 1 : 2, first = types + (styles_.is_spica() ? 1 : 0);
    row.expect(first + 2, first + 3,
               text(is_like_pair ? "type" : "type type", styles_.is_spica() ? " form" : "",
                    " epsilon sigma [cutoff]"));
    PairLaw law = styles_.is_spica() ? form_of(row, types) : PairLaw{};
    law.epsilon = row.at_least_zero(first, "epsilon");
    law.sigma = row.at_least_zero(first + 1, "sigma");
    law.cutoff = row.size() > first + 2 ? row.positive(first + 2, "a cut-off") : styles_.cutoff;
    auto rows = row.types(0, atom_kind, system_), columns = row.types(types - 1, atom_kind, system_);
    // As in LAMMPS, ranges cover the pairs with i <= j.
    if (rows.first >= columns.second) std::swap(rows, columns);
    for (int i = rows.first; i < std::min(rows.second, columns.second); ++i) {
      std::vector<int>& places = field_.law_of_pair[i];
      places.resize(std::max<std::size_t>(places.size(), columns.second - i), -1);
      for (int j = std::max(i, columns.first); j < columns.second; ++j)
        places[j - i] = static_cast<int>(field_.laws.size());
    }
    field_.laws.push_back(law);
  }

  const System& system_;
  const Styles& styles_;
  ForceField& field_;
  std::vector<bool> repels_;
  bool has_pair_style_ = false;
};

void require_complete(const System& system, const ForceField& field, const Location& where) {
  const auto counts = system.atoms_of_each_type();
  const auto name = [&](int type) {
    return field.names[type] == text(type + 1) ? field.names[type]
                                               : text(type + 1, " (", field.names[type], ')');
  };
  for (int type = 0; type < std::ssize(counts); ++type) {
    if (counts[type] == 0) continue;
    if (field.masses[type] == 0) refuse(where, text("atom type ", name(type), " has no mass"));
    for (int other = type; other >= 0; --other) {
      if (counts[other] > 0 && !field.pair(type, other))
        refuse(where, text("there is no pair_coeff for the atom types ", name(other), " and ", name(type)));
    }
  }
  for (int kind = bond_kind; kind < kinds; ++kind) {
    for (const int type : system.terms[kind].types) {
      const bool is_given = kind == dihedral_kind
                                ? field.dihedrals[type].has_value()
                                : (kind == bond_kind ? field.bonds : field.angles)[type].has_value();
      if (!is_given) refuse(where, text("there is no ", kind_names[kind], "_coeff for type ", type + 1));
    }
  }
}

}  // namespace

std::vector<SourceLine> read_commands(const Path& file) {
  std::vector<SourceLine> commands;
  Records lines(file);
  bool goes_on = false;
  while (goes_on ? lines.next_line() : lines.next()) {
    const SourceLine line = lines.record().keep();
    if (!goes_on) commands.push_back({line.file, line.number, {}});
    goes_on = line.text.ends_with('&') && lines.record().comment().empty();
    commands.back().text += line.text.substr(0, line.text.size() - (goes_on ? 1 : 0)) + ' ';
  }
  if (goes_on) lines.record().fail("the file ends after a '&'");
  return commands;
}

ForceField force_field_of(const System& system, const std::vector<SourceLine>& commands,
                          const Location& where) {
  ForceField field;
  Styles styles;
  std::vector<const SourceLine*> others;
  for (const SourceLine& line : commands) {
    const Record command(line);
    if (command.size() > 0 && (!styles.read(command, field) || lower_case(command[0]) == "pair_style"))
      others.push_back(&line);
  }
  if (styles.names[atom_kind].empty()) refuse(where, "the parameters have no pair_style");
  if (!styles.is_spica()) field.mixing = styles.mixing;

  Coefficients coefficients(system, styles, field);
  for (const System::Section& section : system.sections) coefficients.read_section(section);
  for (const SourceLine* line : others) coefficients.read_command(Record(*line));
  field.angles_repel = coefficients.any_angle_repels();
  for (const auto& [label, type] : system.labels[atom_kind]) field.names[type] = label;
  require_complete(system, field, where);
  return field;
}

}  // namespace karpos::md
