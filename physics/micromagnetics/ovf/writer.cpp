#include "micromagnetics/ovf/writer.hpp"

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
  // Ranks that share out y take turns in every plane.
  std::array<std::int64_t, 1> fewest_rows{magnetisation.owned.count[1]};
  ranks.minimum(fewest_rows);
  const bool goes_by_plane = fewest_rows[0] < magnetisation.shape[1];
  for (std::int64_t round = 0; round < (goes_by_plane ? magnetisation.shape[0] : 1); ++round) {
    Box own = magnetisation.owned;
    if (goes_by_plane) {
      own.first[0] = round;
      own.count[0] = 1;
    }
    const auto pieces = own.pieces();
    const auto make = [&](std::int64_t index) {
      std::vector<double> values(pieces.empty() ? 0 : pieces[index].size());
      if (!values.empty()) magnetisation.get(pieces[index], values);
      return encoded(values, description);
    };
    joint.append_in_turn(std::max<std::int64_t>(1, std::ssize(pieces)), make);
  }
  // There may be one beside every snapshot, and the next checkpoint syncs them all.
  joint.finish(text(is_text ? "" : "\n", "# End: ", kind, "# End: Segment\n"), false);
}

}  // namespace karpos::micromagnetics::ovf
