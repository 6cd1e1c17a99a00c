// LAMMPS's answers, at the tolerances that come with them.
#include <regex>

#include "base/text.hpp"
#include "config/yaml.hpp"
#include "md/fixture.hpp"

namespace karpos::test {
namespace {

const std::map<std::string, std::string> energy_names{
    {"evdwl", "vdw"},    {"ecoul", "coulomb_real"}, {"elong", "coulomb_long"}, {"ebond", "bond"},
    {"eangle", "angle"}, {"edihed", "dihedral"},    {"ke", "kinetic"}};
const std::vector<std::string> pressure_names{"pxx", "pyy", "pzz", "pxy", "pxz", "pyz"};

class Lammps : public MdFixture, public testing::WithParamInterface<Variant> {
 protected:
  void SetUp() override { KARPOS_REQUIRE_REFERENCE(reference_file("md/cases")); }

  static Path file_of(const std::string& system, const std::string& name) {
    return reference_file("md/cases") / system / name;
  }
  static Node entries_of(const std::string& system) {
    return parse_yaml(read_file(file_of(system, "reference.yaml")));
  }

  /// `converged_mesh` stands in for an Ewald sum.
  Node run_entry(const std::string& system, const Node& entry, int steps,
                 const std::string& converged_mesh) const {
    Path atoms = file_of(system, entry.has("data") ? entry["data"].text : "tiny.data");
    if (entry.has("change"))
      atoms = scratch.write(
          "changed.data",
          std::regex_replace(read_file(atoms),
                             std::regex("\n(1 \\d+ \\d+) \\S+( \\S+ \\S+ \\S+ \\S+ \\S+ \\S+\n)"),
                             "\n$1 1.5$2"));
    std::string yaml = text("module: md\nunits: real\nsystem: {data: ", atoms,
                            ", parameters: ", file_of(system, entry["parm"].text), "}\n");
    if (const Node* mesh = entry.find("kspace")) {
      yaml += text("coulomb: {splitting: ", (*mesh)["g"].text,
                   ", order: ", mesh->has("order") ? (*mesh)["order"].text : "7",
                   ", mesh: ", mesh->has("mesh") ? to_inline_yaml((*mesh)["mesh"]) : converged_mesh, "}\n");
    }
    yaml += text("stages:\n- run:\n    steps: ", steps,
                 "\n    dt: ", entry.has("dt") ? entry["dt"].text : "1", '\n');
    if (const Node* bath = entry.find("thermostat"))
      yaml +=
          text("    thermostat: {temperature: ", (*bath)["T"].text, ", tau: ", (*bath)["tau"].text, "}\n");
    if (const Node* bath = entry.find("barostat"))
      yaml += text("    barostat: {pressure: ", (*bath)["P"].text, ", tau: ", (*bath)["tau"].text,
                   ", couple: ", (*bath)["couple"].text, "}\n");
    return run_md(yaml, GetParam().options());
  }

  void expect_first_step(const std::string& system, const Node& entry,
                         const std::string& converged_mesh) const {
    SCOPED_TRACE(text(system, ' ', entry.key));
    const bool is_double = GetParam().is_double();
    const Node results = run_entry(system, entry, 0, converged_mesh), &expected = entry["step0"];
    for (const auto& [theirs, ours] : energy_names) {
      const double value = number(expected[theirs]);
      // The references are printed to 1e-13 or so.
      const double tolerance = ours.starts_with("coulomb")
                                   ? (is_double ? 1e-4 : 2e-3)
                                   : (is_double ? 1e-9 : 1e-5) * std::abs(value) + 1e-12;
      EXPECT_NEAR(number(results["energy"][ours]), value, tolerance) << ours;
    }
    for (const std::string& name : pressure_names) {
      const double value = number(expected[name]);
      EXPECT_NEAR(number(results["pressure_tensor"][name]), value,
                  is_double ? 1e-4 + 1e-9 * std::abs(value) : 0.05 + 1e-5 * std::abs(value))
          << name;
    }
    EXPECT_NEAR(number(results["temperature"]), number(expected["temp"]), 1e-8);
    if (!entry.has("forces")) return;
    const Gap gap = gap_between(
        dumped("fx"),
        read_triples(file_of(system, entry[entry["forces"].is_map() ? "forces.file" : "forces"].text)));
    EXPECT_LT(is_double ? gap.largest : gap.rms, is_double ? 1e-5 : 1e-4 * gap.rms_of_expected);
  }

  void expect_hundredth_step(const std::string& system, const Node& entry,
                             const std::string& converged_mesh = {}) const {
    SCOPED_TRACE(text(system, ' ', entry.key));
    const bool is_double = GetParam().is_double();
    const Node results = run_entry(system, entry, 100, converged_mesh), &expected = entry["step100"];
    const double scale = std::abs(number(expected["pe"])),
                 tolerance = is_double ? 1e-6 * scale + 1e-3 : 2e-5 * scale + 0.02;
    for (const auto& [theirs, ours] : energy_names)
      EXPECT_NEAR(number(results["energy"][ours]), number(expected[theirs]), tolerance) << ours;
    // With one strain rate LAMMPS still counts three in this sum, which is then not conserved.
    if (!entry.has("barostat") || entry["barostat.couple"].text != "xyz") {
      EXPECT_NEAR(number(results["energy.conserved"]), number(expected["econserve"]), tolerance);
    }
    for (const std::string& name : pressure_names)
      EXPECT_NEAR(number(results["pressure_tensor"][name]), number(expected[name]), is_double ? 0.01 : 0.5)
          << name;
    for (const char* name : {"lx", "ly", "lz"})
      EXPECT_NEAR(number(results["box"][name]), number(expected[name]), is_double ? 1e-6 : 1e-4);
    if (entry.has("positions")) {
      EXPECT_LT(gap_between(dumped("xu"), read_triples(file_of(system, entry["positions"].text))).largest,
                is_double ? 1e-5 : 2e-3);
    }
  }
};

using LammpsParallel = Lammps;

TEST_P(LammpsParallel, TinyAtStepZero) {
  for (const Node entries = entries_of("tiny"); const Node& entry : entries.children) {
    if (entry.has("step0")) expect_first_step("tiny", entry, "[40, 45, 48]");
  }
}

TEST_P(Lammps, TinyAfterAHundredSteps) {
  const Node entries = entries_of("tiny");
  for (const char* name : {"nve", "nvt", "npt_iso", "npt_xy"})
    expect_hundredth_step("tiny", entries[name], "[32, 36, 40]");
}

TEST_P(Lammps, RealSystemsAtStepZero) {
  for (const char* name : {"as_published", "warm"})
    expect_first_step("dopc", entries_of("dopc")[name], "[80, 80, 96]");
  for (const char* name : {"as_generated", "warm"})
    expect_first_step("peptide", entries_of("peptide")[name], "[80, 80, 108]");
  expect_first_step("dopc", entries_of("dopc")["warm_production"], {});
  expect_first_step("peg", entries_of("peg")["static"], {});
}

TEST_P(Lammps, RealSystemsAfterAHundredSteps) {
  for (const char* name : {"warm_nve", "warm_npt_xy"})
    expect_hundredth_step("dopc", entries_of("dopc")[name]);
  expect_hundredth_step("peptide", entries_of("peptide")["warm_nve"]);
  expect_hundredth_step("peg", entries_of("peg")["nve"]);
}

INSTANTIATE_TEST_SUITE_P(Md, Lammps, testing::ValuesIn(all_variants), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Md, LammpsParallel, testing::ValuesIn(all_variants),
                         testing::PrintToStringParamName());

using FreshSystems = MdFixture;

TEST_F(FreshSystems, ThePeptideIsMinimisedAndThenRuns) {
  const Path files = reference_file("md/cases/peptide");
  KARPOS_REQUIRE_REFERENCE(files);
  const std::string system = text("module: md\nunits: real\nsystem: {data: ", files / "DATA.FILE.gz",
                                  ", parameters: ", files / "PARM.FILE", "}\n");
  const Node results = run_md(system + R"(stages:
- minimize: {force: 1.0}
- run: {steps: 1000, dt: 10, initial_temperature: 310, thermostat: {temperature: 310, tau: 500}})");
  const auto rows = read_rows(folder / "series.csv");
  const auto minimised =
      std::find_if(rows.rbegin(), rows.rend(), [](const auto& row) { return row[2] == 0; });
  EXPECT_LT((*minimised)[5], -22'000);
  EXPECT_NEAR(number(results["temperature"]), 310, 25);
  EXPECT_EQ(number(results["lipids"]), 128);
}

}  // namespace
}  // namespace karpos::test
