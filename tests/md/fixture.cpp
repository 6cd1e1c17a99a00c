#include "md/fixture.hpp"

#include <cmath>

#include "base/text.hpp"
#include "md/files/record.hpp"

namespace karpos::test {

std::vector<std::string> Variant::options() const {
  return {"precision=" + precision, text("neighbors.clusters=", in_clusters ? "true" : "false")};
}

std::ostream& operator<<(std::ostream& stream, const Variant& variant) {
  return stream << variant.precision << (variant.in_clusters ? "_clusters" : "_atoms");
}

std::string Sample::data() const {
  const auto digits = [](const Triple& values) {
    return text(exact_digits(values[0]), ' ', exact_digits(values[1]), ' ', exact_digits(values[2]));
  };
  std::string file = "a sample\n\n";
  for (int kind = 0; kind < md::kinds; ++kind) {
    file += text(kind == 0 ? atoms.size() : terms[kind].size(), ' ', md::kind_names[kind], "s\n", types[kind],
                 ' ', md::kind_names[kind], " types\n");
  }
  for (int axis = 0; axis < 3; ++axis)
    file += text("0 ", exact_digits(lengths[axis]), ' ', "xyz"[axis], "lo ", "xyz"[axis], "hi\n");
  file += "\nAtoms # full\n\n";
  for (const md::Atom& atom : atoms)
    file += text(atom.id, ' ', atom.molecule, ' ', atom.type + 1, ' ', exact_digits(atom.charge), ' ',
                 digits(atom.position), '\n');
  file += "\nVelocities\n\n";
  for (const md::Atom& atom : atoms) file += text(atom.id, ' ', digits(atom.velocity), '\n');
  for (int kind = 1; kind < md::kinds; ++kind) {
    if (!terms[kind].empty())
      file += text('\n', std::array{"Bonds", "Angles", "Dihedrals"}[kind - 1], "\n\n");
    for (std::size_t term = 0; term < terms[kind].size(); ++term) {
      file += text(term + 1);
      for (const int number : terms[kind][term]) file += text(' ', number + 1);
      file += '\n';
    }
  }
  return file;
}

Sample chains_in_solvent(Dice& dice, const std::string& more_parameters) {
  constexpr double spacing = 4.6;
  Sample sample{.lengths = {8 * spacing, 5 * spacing, 5 * spacing}, .types = {3, 1, 2, 2}};
  for (int site = 0; site < 200; ++site) {
    const int row = site / 8, layer = row / 5, bead = site % 8;
    const bool is_chain = row % 3 == 0 && bead < 5;
    const double zigzag = bead % 2 == 0 ? 0.9 : -0.9;
    sample.atoms.push_back(
        {.id = site + 1,
         .molecule = is_chain ? row + 1 : 0,
         .type = is_chain ? bead % 2 : 2,
         .charge = is_chain ? std::array{0.3, -0.2, 0.0, 0.1, -0.2}[bead] : 0,
         .position = {(bead + 2 * row + dice.real(-0.05, 0.05)) * spacing, row % 5 * spacing + zigzag,
                      (layer + dice.real(-0.1, 0.1)) * spacing},
         .velocity = {0.002 * dice.normal(), 0.002 * dice.normal(), 0.002 * dice.normal()}});
    for (int kind = 1; is_chain && kind <= std::min(bead, 3); ++kind) {
      std::vector term{bead % sample.types[kind]};
      for (int member = site - kind; member <= site; ++member) term.push_back(member);
      sample.terms[kind].push_back(term);
    }
  }
  sample.parameters = R"(pair_style lj/spica/coul/long 10 11
bond_style harmonic
angle_style hybrid spica harmonic
dihedral_style hybrid charmm quadratic
special_bonds lj 0 0.3 0.5 coul 0 0.4 1
mass * 50
mass 2 30
pair_coeff * * lj9_6 0.5 4.2
pair_coeff 1 1 lj12_5 0.4 4.4 8
pair_coeff * 3 lj12_4 0.7 4.1
bond_coeff 1 5 4.2
angle_coeff 1 spica 4 70
angle_coeff 2 harmonic 6 110
dihedral_coeff 1 charmm 0.1 3 40 0
dihedral_coeff 2 quadratic 0.5 170
)" + more_parameters;
  return sample;
}

std::string MdFixture::input_of(const Sample& sample) const {
  return text("module: md\nunits: real\nsystem:\n  data: ", scratch.write("sample.data", sample.data()),
              "\n  parameters: ", scratch.write("sample.parm", sample.parameters), '\n');
}

Node MdFixture::run_md(const std::string& yaml, std::vector<std::string> options) const {
  options.insert(options.begin(), {"output.fields=false", "output.checkpoint=false", "output.trajectory=true",
                                   "output.dump=[id, type, xu, yu, zu, vx, vy, vz, fx, fy, fz]"});
  EXPECT_EQ(run(md::module(), yaml, folder, {.set = options, .overwrite = true}), Exit::done);
  Node results = read_summary(folder)["results"];
  wait_for_all();
  return results;
}

std::map<std::int64_t, Triple> MdFixture::dumped(const std::string& first_column) const {
  const int first = first_column == "xu" ? 2 : first_column == "vx" ? 5 : 8;
  std::map<std::int64_t, Triple> values;
  for (md::Records lines(folder / md::dump_name); lines.next();) {
    const md::Record& row = lines.record();
    if (row.size() == 11)
      values[*parse_integer(row[0])] = {row.real(first, ""), row.real(first + 1, ""),
                                        row.real(first + 2, "")};
  }
  wait_for_all();
  return values;
}

std::map<std::int64_t, Triple> read_triples(const Path& file) {
  std::map<std::int64_t, Triple> values;
  for (md::Records lines(file); lines.next();) {
    const md::Record& row = lines.record();
    values[*parse_integer(row[0])] = {row.real(1, ""), row.real(2, ""), row.real(3, "")};
  }
  return values;
}

Gap gap_between(const std::map<std::int64_t, Triple>& found, const std::map<std::int64_t, Triple>& expected) {
  EXPECT_FALSE(expected.empty());
  Gap gap;
  const double count = 3.0 * static_cast<double>(expected.size());
  for (const auto& [id, values] : expected) {
    for (int axis = 0; axis < 3; ++axis) {
      const double difference = std::abs(found.at(id)[axis] - values[axis]);
      gap = {std::max(gap.largest, difference), gap.rms + difference * difference / count,
             gap.rms_of_expected + values[axis] * values[axis] / count};
    }
  }
  return {gap.largest, std::sqrt(gap.rms), std::sqrt(gap.rms_of_expected)};
}

}  // namespace karpos::test
