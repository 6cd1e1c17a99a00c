#include "md/files/frames.hpp"

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "md/files/rows.hpp"

namespace karpos::md {
namespace {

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

}  // namespace karpos::md
