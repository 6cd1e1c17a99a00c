#include "base/text.hpp"
#include "md/fixture.hpp"

namespace karpos::test {
namespace {

const std::string thermostat = "thermostat: {temperature: 300, tau: 200}",
                  barostat = thermostat + ", barostat: {pressure: 1, tau: 2000, couple: ";

class DynamicsParallel : public MdFixture {
 protected:
  Dice dice{3};
  const Sample sample = chains_in_solvent(dice, "pair_modify shift yes\n");
  const std::string system = input_of(sample);

  /// Of the conserved energy, over the series.
  double spread_of_energy(const std::string& settings, double dt) const {
    run_md(text(system, "stages: [{run: {time: 200, dt: ", dt, ", ", settings, "}}]"),
           {"output.series={time: 10}", "coulomb={accuracy: 1e-8, order: 7}"});
    std::vector<double> energies;
    for (const auto& row : read_rows(folder / "series.csv")) energies.push_back(row[7]);
    wait_for_all();
    return std::ranges::max(energies) - std::ranges::min(energies);
  }
};

TEST_F(DynamicsParallel, TheErrorOfTheConservedEnergyFallsWithTheSquareOfTheStep) {
  for (const std::string& settings : {std::string("zero_momentum: false"), thermostat, barostat + "xyz}",
                                      barostat + "xy}", barostat + "none}"}) {
    const double coarse = spread_of_energy(settings, 5), fine = spread_of_energy(settings, 1.25);
    EXPECT_LT(coarse, 0.5) << settings;
    EXPECT_LT(fine, coarse / 8) << settings;
  }
}

TEST_F(DynamicsParallel, DrawnVelocitiesHaveTheTemperatureAndNoMomentum) {
  const auto momentum = [&] {
    double sum = 0;
    for (const auto& [id, velocity] : dumped("vx"))
      sum += (sample.atoms[id - 1].type == 1 ? 30 : 50) * velocity[0];
    return std::abs(sum);
  };
  EXPECT_NEAR(number(run_md(system + "stages: [{run: {steps: 0, initial_temperature: 250}}]")["temperature"]),
              250, 1e-10);
  EXPECT_LT(momentum(), 1e-12);
  run_md(system + "stages: [{run: {steps: 1}}]");
  EXPECT_GT(momentum(), 0.01);
  run_md(system + "stages: [{run: {steps: 1, zero_momentum: true}}]");
  EXPECT_LT(momentum(), 1e-12);
}

TEST_F(DynamicsParallel, StoppingAndLookingChangeNoByte) {
  const std::string yaml = text(
      system,
      "precision: mixed\nneighbors: {skin: 0.3}\nanalysis: {every: 3}\nstages:\n- minimize: {steps: 9}\n",
      "- run: {steps: 12, dt: 8, initial_temperature: 400, zero_momentum: true, ", barostat, "xy}}\n",
      "- run: {steps: 5, dt: 8, thermostat: {temperature: '300 + t', tau: 100, method: langevin}}\n");
  const std::vector<std::string> outputs{"output.series={steps: 2}", "output.trajectory={steps: 4}"};
  run(md::module(), yaml, scratch / "whole", {.set = outputs});
  run(md::module(), yaml, scratch / "unseen", {.set = {"output.fields=false", "output.checkpoint=false"}});
  int attempts = 1;
  while (run(md::module(), yaml, folder, {outputs, true, false, "0:0.000000001"}) == Exit::stopped_early &&
         attempts < 50)
    ++attempts;
  EXPECT_EQ(attempts, 26);
  for (const char* file : {"series.csv", md::data_name, md::rdf_name, md::profiles_name})
    EXPECT_TRUE(read_file(folder / file) == read_file(scratch / "whole" / file)) << file;
  EXPECT_TRUE(read_tree(folder / "fields") == read_tree(scratch / "whole/fields"));
  EXPECT_TRUE(read_file(scratch / "unseen" / md::data_name) == read_file(folder / md::data_name));
}

TEST_F(DynamicsParallel, ANewRunStartsFromACheckpointWithItsBox) {
  const std::string mesh = "coulomb: {splitting: 0.3, mesh: [12, 12, 15]}\n";
  run(md::module(), text(system, mesh, "stages: [{run: {steps: 30, dt: 5, ", barostat, "none}}}]"),
      scratch / "first");
  const Node before = read_summary(scratch / "first")["results"];
  const Node after =
      run_md(text(system, mesh, "neighbors: {skin: 0.1}\nstages: [{run: {steps: 0}}]\ninitial: {checkpoint: ",
                  Folder{scratch / "first"}.list_checkpoints().back().path, '}'));
  for (const char* name : {"energy.potential", "temperature", "box.lx", "box.lz"})
    EXPECT_NEAR(number(after[name]), number(before[name]), 1e-9) << name;

  const std::string branch = text(system, "stages: [{run: {steps: 0}}]\ninitial: {checkpoint: ",
                                  Folder{scratch / "first"}.list_checkpoints().back().path, '}');
  EXPECT_THAT(failure_of([&] { job_of(md::module(), branch, {"units=metal"}); }).what(),
              testing::HasSubstr("this checkpoint is in real units, but the run is in metal units"));
}

TEST_F(DynamicsParallel, AtomsOnTopOfEachOtherStopARunButNotTheMinimiser) {
  Sample piled = sample;
  piled.atoms[21].position = piled.atoms[26].position;
  const Error error = failure_of([&] { run_md(input_of(piled) + "stages: [{run: {steps: 5}}]"); });
  EXPECT_EQ(error.status(), Exit::numerical_failure);
  EXPECT_THAT(error.what(), HasSubstr("step 0: atom 22 "));
  for (const char* precision : {"precision=double", "precision=mixed"}) {
    const Node results = run_md(input_of(piled) + "stages: [{minimize: {force: 0.2}}]", {precision});
    EXPECT_LT(number(results["max_force"]), 0.2);
    EXPECT_EQ(dumped("vx").at(7), sample.atoms[6].velocity);
  }
}

TEST_F(DynamicsParallel, ABlowUpNamesItsStepAndAtom) {
  Sample fast = sample;
  fast.atoms[99].velocity[1] = 2;
  const Error error = failure_of([&] { run_md(input_of(fast) + "stages: [{run: {steps: 5, dt: 5}}]"); });
  EXPECT_EQ(error.status(), Exit::numerical_failure);
  EXPECT_THAT(error.what(), HasSubstr("step 1: atom 100 moved"));
}

using Ensembles = MdFixture;

const std::string ideal_gas = R"(module: md
units: lj
system: {lattice: {cells: [6, 6, 6], density: 0.5}, commands: [pair_style lj/cut 1.5, pair_coeff 1 1 0 1, mass 1 2]}
analysis: {every: 10}
)";

TEST_F(Ensembles, LangevinHeatsAnIdealGasWhichStaysUniformAndObeysItsLaw) {
  const Node results = run_md(ideal_gas +
                              "stages: [{run: {steps: 3000, dt: 0.05, average_from: 500, thermostat: "
                              "{temperature: 1.5, tau: 0.5, method: langevin}}}]");
  EXPECT_NEAR(number(results["average.temperature.value"]), 1.5, 0.015);
  EXPECT_NEAR(number(results["average.pressure.value"]), 0.5 * 1.5, 0.0075);
  const auto mean = [&](const char* file, std::size_t first_row) {
    const auto rows = read_rows(folder / file);
    double sum = 0;
    for (const auto& row : std::span(rows).subspan(first_row)) sum += row[1];
    return sum / static_cast<double>(rows.size() - first_row);
  };
  EXPECT_NEAR(mean(md::rdf_name, 50), 1, 0.02);
  EXPECT_NEAR(mean(md::profiles_name, 0), 2 * 0.5, 1e-12);
}

TEST_F(Ensembles, TheBarostatFindsTheDensityOfAnIdealGas) {
  const Node results = run_md(ideal_gas + R"(stages:
- run: {steps: 4000, dt: 0.05, initial_temperature: 1, average_from: 1000,
        thermostat: {temperature: 1, tau: 1, method: langevin}, barostat: {pressure: 0.3, tau: 2, couple: xyz}})");
  EXPECT_NEAR(number(results["average.density.value"]), 2 * 0.3, 0.012);
}

using MdExamples = MdFixture;

TEST_F(MdExamples, TheCrystalMelts) {
  const Node results = run_md(read_file("config/md/melt.yaml"), {"system.lattice.cells=[10, 10, 10]"});
  EXPECT_NEAR(read_rows(folder / "series.csv").front()[5] / 4000, -6.7733681, 1e-7);
  EXPECT_NEAR(number(results["average.temperature.value"]), 0.70, 0.015);
}

TEST_F(MdExamples, TheBilayerHoldsTogether) {
  const Node results = run_md(read_file("config/md/bilayer.yaml"),
                              {"stages.1.run.steps=4000", "stages.1.run.average_from=2000"});
  EXPECT_NEAR(number(results["average.temperature.value"]), 310, 5);
  // The density settles within these 40 ps, but the area takes five times as long.
  EXPECT_NEAR(number(results["average.density.value"]), 1.018, 0.01);
  EXPECT_NEAR(64 * number(results["area_per_lipid"]), number(results["box.lx"]) * number(results["box.ly"]),
              1e-9);
  const auto rows = read_rows(folder / md::profiles_name);
  EXPECT_THAT(read_file(folder / md::profiles_name), testing::StartsWith("z,W,CM,"));
  EXPECT_GT(rows[0][1], 0.8);
  EXPECT_LT(rows[100][1], 0.01);
  for (const char* title : {"Area per lipid", "Surface tension", "Density profiles", "Radial distribution"})
    EXPECT_THAT(read_file(folder / "report.html"), HasSubstr(title));
}

}  // namespace
}  // namespace karpos::test
