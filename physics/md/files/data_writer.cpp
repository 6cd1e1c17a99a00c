#include "md/files/data_writer.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/joint_file.hpp"
#include "md/files/rows.hpp"

namespace karpos::md {
namespace {

constexpr std::array kind_titles{"Atom", "Bond", "Angle", "Dihedral"};

std::string pair_section(const ForceField& field, bool lists_all) {
  const auto types = static_cast<int>(field.masses.size());
  for (const auto& places : field.law_of_pair) lists_all |= places.size() > 1;
  std::string section;
  for (int i = 0; i < types; ++i) {
    for (int j = i; j < (lists_all ? types : i + 1); ++j) {
      // Only types that no atom has can lack a law.
      const PairLaw law = field.pair(i, j).value_or(PairLaw{.sigma = 1, .cutoff = 1});
      section += text(i + 1, lists_all ? text(' ', j + 1) : "",
                      field.mixing == Mixing::none ? text(" lj", law.n, '_', law.m) : "", ' ');
      put(section, law.epsilon, law.sigma, law.cutoff);
      section.back() = '\n';
    }
  }
  return (lists_all ? "PairIJ Coeffs\n\n" : "Pair Coeffs\n\n") + section;
}

std::string term_row(const ForceField& field, int kind, int type) {
  const auto digits = [](double value) { return rounded_digits(value, 15) + ' '; };
  const auto style = [&](const char* name) { return field.is_hybrid[kind] ? text(name, ' ') : ""; };
  if (kind == bond_kind)
    return style("harmonic") + digits(field.bonds[type]->stiffness) + digits(field.bonds[type]->rest);
  if (kind == angle_kind) {
    const Spring& angle = *field.angles[type];
    return style(angle.is_spica ? "spica" : "harmonic") + digits(angle.stiffness) +
           digits(angle.rest / degree) + (angle.is_spica && !field.angles_repel ? "0" : "");
  }
  const auto& [stiffness, multiplicity, phase, is_quadratic] = *field.dihedrals[type];
  return is_quadratic
             ? style("quadratic") + digits(stiffness) + digits(phase / degree)
             : style("charmm") + digits(stiffness) + digits(multiplicity) + digits(phase / degree) + '0';
}

std::string coefficient_sections(const System& system, const ForceField& field) {
  const auto had = [&](const std::string& name) {
    return std::ranges::count(system.sections, name, &System::Section::name) > 0;
  };
  std::string sections =
      had("pair coeffs") || had("pairij coeffs") ? '\n' + pair_section(field, had("pairij coeffs")) : "";
  for (int kind = bond_kind; kind < kinds; ++kind) {
    if (!had(text(kind_names[kind], " coeffs")) || system.type_counts[kind] == 0) continue;
    sections += text('\n', kind_titles[kind], " Coeffs\n\n");
    for (int type = 0; type < system.type_counts[kind]; ++type)
      sections += text(type + 1, ' ', trim(term_row(field, kind, type)), '\n');
  }
  return sections;
}

std::string data_header(const Frame& frame, const Model& model) {
  const System& system = model.system;
  std::string header = text("Karpos data file, units = ", model.units.name, "\n\n");
  for (int kind = atom_kind; kind < kinds; ++kind) {
    if (system.type_counts[kind] == 0) continue;
    header += text(kind == atom_kind ? system.atoms.size() : system.terms[kind].types.size(), ' ',
                   kind_names[kind], "s\n", system.type_counts[kind], ' ', kind_names[kind], " types\n");
  }
  header += '\n';
  for (int axis = 0; axis < 3; ++axis) {
    put(header, frame.low[axis], frame.high[axis]);
    header += text("xyz"[axis], "lo ", "xyz"[axis], "hi\n");
  }
  for (int kind = atom_kind; kind < kinds; ++kind) {
    if (!system.labels[kind].empty()) header += text('\n', kind_titles[kind], " Type Labels\n\n");
    for (const auto& [label, type] : system.labels[kind]) header += text(type + 1, ' ', label, '\n');
  }
  header += "\nMasses\n\n";
  for (int type = 0; type < system.type_counts[atom_kind]; ++type) {
    // LAMMPS wants a mass even for a type that no atom has.
    const double mass = model.field.masses[type] > 0 ? model.field.masses[type] : 1;
    const std::string& name = model.field.names[type];
    header += text(type + 1, ' ', exact_digits(mass), name == text(type + 1) ? "" : " # " + name, '\n');
  }
  return header + coefficient_sections(system, model.field);
}

}  // namespace

void write_data(const Path& file, const Frame& frame, const Model& model, const Communicator& ranks) {
  const System& system = model.system;
  const JointFile joint(file, data_header(frame, model), ranks);
  const auto add_section = [&](const std::string& name, std::int64_t rows, const auto& write) {
    joint.append(text('\n', name, "\n\n"));
    constexpr std::int64_t piece_rows = 1 << 16;
    joint.append_in_turn(1 + rows / piece_rows, [&](std::int64_t piece) {
      const std::int64_t first = piece * piece_rows;
      return lines_of(std::min(piece_rows, rows - first),
                      [&](std::string& line, std::int64_t row) { write(line, first + row); });
    });
  };
  add_section(text("Atoms # ", system.style.name), std::ssize(frame.atoms),
              [&](std::string& line, std::int64_t row) {
                const Atom& atom = system.atoms[frame.first + row];
                const auto& [position, image, velocity, force] = frame.atoms[row];
                put(line, atom.id);
                if (system.style.has_molecule) put(line, atom.molecule);
                put(line, atom.type + 1);
                if (system.style.has_charge) put(line, atom.charge);
                put(line, position[0], position[1], position[2], image[0], image[1], image[2]);
              });
  add_section("Velocities", std::ssize(frame.atoms), [&](std::string& line, std::int64_t row) {
    const Triple& velocity = frame.atoms[row].velocity;
    put(line, system.atoms[frame.first + row].id, velocity[0], velocity[1], velocity[2]);
  });
  for (int kind = bond_kind; kind < kinds; ++kind) {
    const Terms& terms = system.terms[kind];
    const std::int64_t count = std::ssize(terms.types), first = count * ranks.rank() / ranks.size();
    if (count == 0) continue;
    add_section(text(kind_titles[kind], 's'), count * (ranks.rank() + 1) / ranks.size() - first,
                [&](std::string& line, std::int64_t row) {
                  put(line, first + row + 1, terms.types[first + row] + 1);
                  for (int member = 0; member <= kind; ++member)
                    put(line, system.atoms[terms.atoms[(first + row) * (kind + 1) + member]].id);
                });
  }
  joint.finish();
}

}  // namespace karpos::md
