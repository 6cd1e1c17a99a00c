#include "md/files/frames.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/text.hpp"
#include "io/joint_file.hpp"
#include "parallel/backend.hpp"

namespace karpos::md {
namespace {

constexpr std::array kind_titles{"Atom", "Bond", "Angle", "Dihedral"};

/// In the shortest digits that read back exactly, and followed by a space.
template <class... Numbers>
void put(std::string& line, Numbers... numbers) {
  std::array<char, 32 * sizeof...(numbers)> digits;
  char* end = digits.data();
  ((end = std::to_chars(end, digits.data() + digits.size() - 1, numbers).ptr, *end++ = ' '), ...);
  line.append(digits.data(), end);
}

/// The lines that `write(line, row)` makes for each row, on all threads.
template <class Write>
std::string lines_of(std::int64_t rows, const Write& write) {
  std::vector<std::string> parts(Backend::threads());
  const auto count = static_cast<int>(parts.size());
  for_each_task(count, [&](int part) {
    std::string lines;
    for (std::int64_t row = rows * part / count; row < rows * (part + 1) / count; ++row) {
      write(lines, row);
      lines.back() = '\n';
    }
    parts[part] = std::move(lines);
  });
  for (const std::string& part : std::span(parts).subspan(1)) parts.front() += part;
  return std::move(parts.front());
}

void put_column(std::string& line, const Frame& frame, const Frame::Motion& motion, const Atom& atom,
                int column) {
  if (column == 3) return put(line, atom.charge);
  if (column < 3) return put(line, column == 0 ? atom.id : column == 1 ? atom.molecule : atom.type + 1);
  const int group = (column - 4) / 3, axis = (column - 4) % 3;
  if (group == 3) return put(line, motion.image[axis]);
  const double fraction = (motion.position[axis] - frame.low[axis]) / (frame.high[axis] - frame.low[axis]);
  put(line, std::array{motion.position[axis], frame.unwrapped(motion, axis), fraction, 0.0,
                       motion.velocity[axis], motion.force[axis]}[group]);
}

template <class Value>
std::string bytes_of(const Value& value) {
  static_assert(std::endian::native == std::endian::little);
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Fortran's form, with the length at both ends.
std::string record_of(const std::string& content) {
  const std::string length = bytes_of(static_cast<std::int32_t>(content.size()));
  return length + content + length;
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
  for (const System::Section& section : system.sections) {
    if (section.name == "masses") continue;
    header += text('\n', section.heading.text, "\n\n");
    for (const SourceLine& row : section.rows) header += row.text + '\n';
  }
  return header;
}

}  // namespace

std::string dump_frame(const Frame& frame, const System& system, std::int64_t step,
                       const std::vector<std::string>& columns, bool is_root) {
  std::string heading = text("ITEM: TIMESTEP\n", step, "\nITEM: NUMBER OF ATOMS\n", system.size(),
                             "\nITEM: BOX BOUNDS pp pp pp\n");
  for (int axis = 0; axis < 3; ++axis)
    heading += text(exact_digits(frame.low[axis]), ' ', exact_digits(frame.high[axis]), '\n');
  heading += text("ITEM: ATOMS ", join(columns, " "), '\n');
  std::vector<int> places(columns.size());
  std::ranges::transform(columns, places.begin(), [](const std::string& name) {
    return static_cast<int>(std::ranges::find(dump_columns, name) - dump_columns.begin());
  });
  return (is_root ? heading : "") +
         lines_of(std::ssize(frame.atoms), [&](std::string& line, std::int64_t row) {
           for (const int place : places)
             put_column(line, frame, frame.atoms[row], system.atoms[frame.first + row], place);
         });
}

std::string dcd_header(int atoms, std::int64_t frames, std::int64_t first_step, std::int64_t last_step,
                       double step_length) {
  const auto word = [](std::int64_t value) {
    return static_cast<std::int32_t>(std::min<std::int64_t>(value, INT32_MAX));
  };
  std::array<std::int32_t, 20> words{word(frames), word(first_step),
                                     word(frames > 1 ? (last_step - first_step) / (frames - 1) : 1),
                                     word(last_step)};
  words[9] = std::bit_cast<std::int32_t>(static_cast<float>(step_length));
  words[10] = 1;   // frames hold the box
  words[19] = 24;  // CHARMM's version
  std::string title = "Written by Karpos";
  title.resize(80, ' ');
  return record_of("CORD" + bytes_of(words)) + record_of(bytes_of(1) + title) + record_of(bytes_of(atoms));
}

std::vector<std::string> dcd_frame(const Frame& frame, int atoms, bool is_unwrapped,
                                   const Communicator& ranks) {
  const auto length = [&](int axis) { return frame.high[axis] - frame.low[axis]; };
  const std::string bound = bytes_of(static_cast<std::int32_t>(atoms * sizeof(float)));
  std::vector<std::string> sections(3);
  if (ranks.is_root())
    sections[0] = record_of(bytes_of(std::array{length(0), 0.0, length(1), 0.0, 0.0, length(2)}));
  for (int axis = 0; axis < 3; ++axis) {
    if (ranks.is_root()) sections[axis] += bound;
    for (const Frame::Motion& atom : frame.atoms)
      sections[axis] +=
          bytes_of(static_cast<float>(is_unwrapped ? frame.unwrapped(atom, axis) : atom.position[axis]));
    if (ranks.rank() == ranks.size() - 1) sections[axis] += bound;
  }
  return sections;
}

void write_data(const Path& file, const Frame& frame, const Model& model, const Communicator& ranks) {
  const System& system = model.system;
  const Path unfinished = unfinished_name(file);
  ranks.on_root([&] {
    std::filesystem::remove(unfinished);
    append_to_file(unfinished, data_header(frame, model));
  });
  const auto add_section = [&](const std::string& name, std::int64_t rows, const auto& write) {
    ranks.on_root([&] { append_to_file(unfinished, text('\n', name, "\n\n")); });
    append_in_turn(unfinished, lines_of(rows, write), ranks);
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
  ranks.on_root([&] {
    sync_to_disk(unfinished);
    std::filesystem::rename(unfinished, file);
  });
}

}  // namespace karpos::md
