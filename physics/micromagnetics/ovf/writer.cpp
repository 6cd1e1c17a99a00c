#include "micromagnetics/ovf/writer.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/joint_file.hpp"
#include "micromagnetics/ovf/format.hpp"

namespace karpos::micromagnetics::ovf {
namespace {

template <class Stored>
void append_binary(double value, int version, std::string& content) {
  auto bytes = std::bit_cast<std::array<char, sizeof(Stored)>>(static_cast<Stored>(value));
  reorder(bytes, version);
  content.append(bytes.data(), bytes.size());
}

std::string encoded(const std::vector<double>& values, const Description& description) {
  std::string content;
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (description.value_bytes == 0)
      content.append(exact_digits(values[at])).push_back(at % 3 == 2 ? '\n' : ' ');
    if (description.value_bytes == 4) append_binary<float>(values[at], description.version, content);
    if (description.value_bytes == 8) append_binary<double>(values[at], description.version, content);
  }
  return content;
}

/// A piece of an array of vectors, from whichever ranks hold it.
std::vector<double> gathered(const Array& array, const Box& piece, const Communicator& ranks) {
  Box own = piece;
  for (int axis = 0; axis < 3; ++axis) {
    own.first[axis] = std::max(piece.first[axis], array.owned.first[axis]);
    const auto end =
        std::min(piece.first[axis] + piece.count[axis], array.owned.first[axis] + array.owned.count[axis]);
    own.count[axis] = std::max<std::int64_t>(end - own.first[axis], 0);
  }
  std::vector<double> mine(own.size()), all(piece.size(), -0.0);  // adding -0 changes no number, not even +0
  if (!mine.empty()) array.get(own, mine);
  const std::int64_t length = 3 * own.count[2];
  for (std::int64_t row = 0; row * length < std::ssize(mine); ++row) {
    const std::int64_t k = own.first[0] - piece.first[0] + row / own.count[1],
                       j = own.first[1] - piece.first[1] + row % own.count[1];
    std::copy_n(&mine[row * length], length,
                &all[3 * ((k * piece.count[1] + j) * piece.count[2] + own.first[2] - piece.first[2])]);
  }
  ranks.sum(all);
  return all;
}

std::string header(const Shape& shape, const Description& description) {
  std::string lines = description.version == 1 ? "# OOMMF: rectangular mesh v1.0\n" : "# OOMMF OVF 2.0\n";
  lines += text("# Segment count: 1\n# Begin: Segment\n# Begin: Header\n# Title: Magnetization\n",
                "# Desc: Total simulation time: ", exact_digits(description.time),
                " s\n# meshunit: m\n# meshtype: rectangular\n");
  for (int axis = 0; axis < 3; ++axis) {
    const double corner = description.corner[axis], spacing = description.spacing[axis];
    const auto add = [&](const char* key, const std::string& value) {
      lines += text("# ", "xyz"[axis], key, ": ", value, '\n');
    };
    add("nodes", text(shape[2 - axis]));
    add("stepsize", exact_digits(spacing));
    add("base", exact_digits(corner + spacing / 2));
    add("min", exact_digits(corner));
    add("max", exact_digits(corner + static_cast<double>(shape[2 - axis]) * spacing));
  }
  if (description.version == 1) {
    return lines + text("# valueunit: A/m\n# valuemultiplier: 1\n# ValueRangeMinMag: 0\n# ValueRangeMaxMag: ",
                        exact_digits(description.largest_value), "\n# End: Header\n");
  }
  return lines +
         "# valuedim: 3\n# valuelabels: Magnetization_x Magnetization_y Magnetization_z\n# valueunits: A/m "
         "A/m A/m\n# End: Header\n";
}

}  // namespace

void write(const Path& path, const Array& magnetisation, const Description& description,
           const Communicator& ranks) {
  const bool is_text = description.value_bytes == 0;
  const std::string kind = is_text ? "Data Text\n" : text("Data Binary ", description.value_bytes, '\n');
  const JointFile joint(path,
                        text(header(magnetisation.shape, description), "# Begin: ", kind,
                             is_text ? "" : encoded({check_value(description.value_bytes)}, description)),
                        ranks);
  for (const Box& piece : Box{Shape(4), magnetisation.shape}.pieces()) {
    const auto values = gathered(magnetisation, piece, ranks);
    joint.append(ranks.is_root() ? encoded(values, description) : "");
  }
  // There may be one beside every snapshot, and the next checkpoint syncs them all.
  joint.finish(text(is_text ? "" : "\n", "# End: ", kind, "# End: Segment\n"), false);
}

}  // namespace karpos::micromagnetics::ovf
