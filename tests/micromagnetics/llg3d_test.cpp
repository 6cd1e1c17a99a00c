#include "base/text.hpp"
#include "micromagnetics/llg3d/model.hpp"
#include "micromagnetics/module.hpp"
#include "support/support.hpp"

namespace karpos::test {
namespace {

using micromagnetics::llg3d::Material;
using testing::DoubleNear;
using testing::Pointwise;

const std::string base = R"(module: micromagnetics
model: llg3d
mesh: {nodes: [12, 7, 5], spacing: 1e-9}
material: {preset: cobalt}
stages: [{run: {steps: 40}}]
)";

Job job(const std::vector<std::string>& set) { return job_of(micromagnetics::module(), base, set); }

std::string errors_of(const std::vector<std::string>& set) {
  return failure_of([&] { job(set); }).what();
}

class Llg3dParallel : public testing::Test {
 protected:
  /// Runs into the folder "a", and returns the results.
  Node simulate(const std::vector<std::string>& set) const {
    run(micromagnetics::module(), base, scratch / "a", {.set = set, .overwrite = true});
    return read_summary(scratch / "a")["results"];
  }

  static std::vector<double> vector(const Node& list) {
    return {number(list["0"]), number(list["1"]), number(list["2"])};
  }

  void expect_reference_series(const std::string& element, const std::string& precision,
                               double tolerance) const {
    const Path file = reference_file("micromagnetics/cases/llg3d_" + element + "_12x7x5.csv");
    KARPOS_REQUIRE_REFERENCE(file)
    const std::string polar = "(0.3 + 0.2*i + 0.1*j - 0.05*k)", turn = "(0.15*i - 0.2*j + 0.3*k)";
    simulate(
        {"material.preset=" + element, "precision=" + precision, "field.H=[1e5, 0, 0]",
         "stages.0.run.steps=1000", "output.series.steps=50",
         text("initial.m=[cos", polar, ", sin", polar, "*cos", turn, ", sin", polar, "*sin", turn, ']')});
    std::vector<double> found, expected;
    for (const auto& row : read_rows(scratch / "a/series.csv"))
      found.insert(found.end(), {row[0], row[3], row[4], row[5]});
    for (const auto& row : read_rows(file)) expected.insert(expected.end(), row.begin(), row.end());
    EXPECT_THAT(found, Pointwise(DoubleNear(tolerance), expected));
  }

  void expect_thermal_mean(const std::string& element, double temperature, const std::string& stage,
                           double mean) const {
    for (const std::string precision : {"double", "single"}) {
      const Node results = simulate({"material.preset=" + element, "precision=" + precision,
                                     text("temperature=", temperature), "mesh.nodes=[24, 12, 12]",
                                     "field.H=[2e6, 0, 0]", "stages.0.run=" + stage, "output.series=true"});
      EXPECT_NEAR(number(results["m_average.0"]), mean, 0.005) << precision;
      EXPECT_THAT(number(results["m_average_error.0"]), testing::AllOf(testing::Gt(2e-4), testing::Lt(2e-3)));
    }
  }

  Scratch scratch;
};

TEST(Llg3d, CoefficientsAreThoseOfTheReference) {
  const std::map<std::string, std::array<double, 3>> expected{
      {"cobalt", {7.542857143e-6, 1.307428571e11, 1.442854314e13}},
      {"iron", {4.348235294e-6, 9.938823529e9, 1.224190563e13}},
      {"nickel", {6.465306122e-6, -4.094693878e9, 2.076103100e13}}};
  for (const auto& [element, coefficients] : expected) {
    const Node input = job({"material.preset=" + element, "field.H=[1e5, 0, 0]"}).resolved();
    const Material material = Material::of(input["material"]);
    EXPECT_NEAR(material.exchange_rate() / coefficients[0], 1, 1e-9);
    EXPECT_NEAR(material.anisotropy_rate(material.uniaxial + material.cubic_first) / coefficients[1], 1,
                1e-9);
    EXPECT_NEAR(material.noise_rate(300, 1e-9, 1e-14) / coefficients[2], 1, 1e-9);
    EXPECT_NEAR(
        micromagnetics::llg3d::Drive::of(input, input["stages.0.run"]).field_rate * 1e5 / 2.211681228e10, 1,
        1e-9);
  }
}

TEST(Llg3d, WarnsPastTheStabilityLimit) {
  // At a damping of 1/2 the limit is a CFL number of 0.143, which for cobalt is dt = 1.9e-14 s.
  EXPECT_THAT(job({"stages.0.run.dt=1.88e-14"}).warnings(), testing::IsEmpty());
  EXPECT_THAT(job({"stages.0.run.dt=1.92e-14"}).warnings(), testing::ElementsAre(HasSubstr("unstable")));
  EXPECT_THAT(errors_of({"mesh.spacing=0.5e-9"}), HasSubstr("the default dt of 1e-14 s is unstable"));
  EXPECT_THAT(job({"material.alpha=0"}).warnings(), testing::ElementsAre(HasSubstr("no damping")));
}

TEST(Llg3d, RefusesWhatItCannotSimulate) {
  EXPECT_THAT(errors_of({"material={Ms: 1e6}"}), HasSubstr("missing key 'material.alpha'"));
  EXPECT_THAT(errors_of({"material={Ms: 1e6, A: 1e-11, alpha: 1}", "stages.0.run.temperature=1"}),
              HasSubstr("lattice_constant"));
  EXPECT_THAT(errors_of({"material.Ku_axis=[0, 0, 0]"}), HasSubstr("cannot be zero"));
  EXPECT_THAT(errors_of({"material.cubic_axes=[[1, 0, 0], [1, 1, 0]]"}), HasSubstr("right angles"));
  EXPECT_THAT(errors_of({"initial.m=[0, 0, 0]"}), HasSubstr("no direction"));
  EXPECT_THAT(errors_of({"initial.walls=1", "material.Ku=0"}), HasSubstr("needs A, and Ku or K1"));
  EXPECT_THAT(errors_of({"mesh.nodes=[1e6, 1e6, 1]"}), HasSubstr("at most"));
}

TEST(Llg3d, NeedsAtMostSevenRealsANode) {
  const double nodes = 256.0 * 256 * 256;
  EXPECT_LE(job({"mesh.nodes=[256, 256, 256]"}).memory(), 7 * sizeof(double) * nodes);
  EXPECT_LE(job({"mesh.nodes=[256, 256, 256]", "precision=single"}).memory(), 7 * sizeof(float) * nodes);
}

TEST_F(Llg3dParallel, ColdCobaltFollowsTheReference) { expect_reference_series("cobalt", "double", 1e-10); }
TEST_F(Llg3dParallel, ColdIronFollowsTheReference) { expect_reference_series("iron", "double", 1e-10); }
TEST_F(Llg3dParallel, SinglePrecisionFollowsTheReference) { expect_reference_series("iron", "single", 2e-6); }

TEST_F(Llg3dParallel, WarmCobalt) {
  expect_thermal_mean("cobalt", 700, "{steps: 20000, average_from: 2000}", 0.778);
}
TEST_F(Llg3dParallel, WarmIron) {
  expect_thermal_mean("iron", 600, "{steps: 20000, average_from: 2000}", 0.761);
}
TEST_F(Llg3dParallel, WarmCobaltWithShortSteps) {
  expect_thermal_mean("cobalt", 700, "{steps: 60000, dt: 2.5e-15, average_from: 8000}", 0.764);
}

TEST_F(Llg3dParallel, HotCobaltWire) {
  run(micromagnetics::module(), read_file("config/micromagnetics/cobalt_wire.yaml"), scratch / "a");
  const Node results = read_summary(scratch / "a")["results"];
  EXPECT_NEAR(number(results["m_average.0"]), 0.562, 0.010);
  EXPECT_EQ(number(results["samples"]), 1001);
}

TEST_F(Llg3dParallel, OneSpinPrecessesAsTheClosedFormSays) {
  const double angle = 1.76e11 * 0.5 * 2e-11, damping = 0.1;
  const Node results = simulate({"mesh.nodes=[1, 1, 1]", "material={Ms: 8e5, A: 0, alpha: 0.1}",
                                 "field.B=[0, 0, 0.5]", "stages.0.run={time: 2e-11}"});
  const double shrinking = 1 / std::cosh(damping * angle);
  EXPECT_THAT(vector(results["m"]),
              Pointwise(DoubleNear(1e-6), {shrinking * std::cos(angle), shrinking * std::sin(angle),
                                           std::tanh(damping * angle)}));
  EXPECT_EQ(number(read_summary(scratch / "a")["steps"]), 2000);
}

TEST_F(Llg3dParallel, FreeSpinsFollowLangevinsLaw) {
  // The model's noise is that of the temperature (1 + alpha^2) T spacing / lattice_constant.
  const double x = 8e5 * 1e-24 * 0.02 / (1.38e-23 * 1.25 * 300);
  const Node results = simulate(
      {"mesh.spacing=1e-8", "material={Ms: 8e5, A: 0, alpha: 0.5, lattice_constant: 1e-8}", "temperature=300",
       "field.B=[0, 0, 0.02]", "stages.0.run={steps: 12000, dt: 1e-12, average_from: 4000}"});
  EXPECT_NEAR(number(results["m_average.2"]), 1 / std::tanh(x) - 1 / x, 0.01);
}

TEST_F(Llg3dParallel, AnisotropyTurnsWithItsAxes) {
  const std::vector<std::string> common{"material.K1=3e5", "material.K2=-2e5", "mesh.nodes=[3, 1, 1]",
                                        "stages.0.run.steps=500"};
  auto plain = common, turned = common;
  plain.emplace_back("initial.m=[1, 2, 3]");
  turned.insert(turned.end(), {"initial.m=[-1, 2, 3]", "material.Ku_axis=[3, 4, 0]",
                               "material.cubic_axes=[[3, 4, 0], [-4, 3, 0]]"});
  const auto m = vector(simulate(plain)["m"]);
  EXPECT_THAT(vector(simulate(turned)["m"]),
              Pointwise(DoubleNear(1e-12), {0.6 * m[0] - 0.8 * m[1], 0.8 * m[0] + 0.6 * m[1], m[2]}));
}

TEST_F(Llg3dParallel, StagesKeepTheNoiseGoingAndOverridesLastOneStage) {
  const Node whole = simulate({"temperature=500"});
  const Node parts = simulate({"temperature=500",
                               "stages=[{run: {steps: 15}}, {run: {steps: 0, temperature: 0, field: {B: [1, "
                               "1, 1]}}}, {run: {steps: 25}}]"});
  EXPECT_EQ(vector(parts["m"]), vector(whole["m"]));
  EXPECT_EQ(number(parts["samples"]), 26);
  EXPECT_NE(vector(simulate({"temperature=500", "seed=1"})["m"]), vector(whole["m"]));
}

TEST_F(Llg3dParallel, TheTimeAverageTakesEveryStepWhateverTheOutput) {
  const Node dense = simulate({"temperature=500", "stages.0.run.average_from=30"});
  const auto rows = read_rows(scratch / "a/series.csv");
  double sum = 0;
  for (int step = 30; step <= 40; ++step) sum += rows.at(step)[3];
  EXPECT_NEAR(number(dense["m_average.0"]), sum / 11, 1e-15);
  const Node sparse =
      simulate({"temperature=500", "stages.0.run.average_from=30",
                "output={series: {time: 7.5e-14}, fields: {steps: 7}, profiles: {steps: 3}}"});
  EXPECT_EQ(vector(sparse["m_average"]), vector(dense["m_average"]));
  EXPECT_EQ(read_rows(scratch / "a/series.csv").at(1)[0], 8);
  EXPECT_EQ(simulate({"stages.0.run.average_from=41"})["m_average"].shape, Node::Shape::nothing);
}

TEST_F(Llg3dParallel, ProfilesAreTrapezoidMeansOverYAndZ) {
  simulate({"initial.m=['j == 0 ? 0 : cos(i)', 'j == 0 ? 0 : sin(i)', j == 0]", "stages.0.run.steps=0",
            "mesh.origin=[5e-9, 0, 0]"});
  const auto rows = read_rows(scratch / "a/profiles.csv");
  EXPECT_EQ(rows.size(), 12);
  for (int i = 0; i < std::ssize(rows); ++i) {
    EXPECT_THAT(rows[i], Pointwise(DoubleNear(1e-15), {0.0, 0.0, 0.0, (5 + i) * 1e-9, std::cos(i) * 11 / 12,
                                                       std::sin(i) * 11 / 12, 1.0 / 12}));
  }
}

TEST_F(Llg3dParallel, SnapshotsLeaveOutFlatAxesAsVtkWants) {
  const std::map<std::string, Shape> shapes{
      {"[6, 5, 4]", {4, 5, 6, 3}}, {"[6, 1, 4]", {4, 6, 3}}, {"[1, 5, 1]", {5, 3}}, {"[1, 1, 1]", {1, 3}}};
  for (const auto& [nodes, shape] : shapes) {
    simulate({"mesh.nodes=" + nodes, "stages.0.run.steps=0"});
    const Hdf5File file(scratch / "a/fields/step-000000000.vtkhdf", ranks());
    EXPECT_EQ(file.text_attribute("/VTKHDF", "Type"), "ImageData");
    EXPECT_EQ(file.shape("/VTKHDF/PointData", "m"), shape);
  }
}

TEST_F(Llg3dParallel, WallsStartAsInLlg3d) {
  // The figures are from llg3d 3.5.1: init_type double_dw on 20 x 3 x 3 nodes.
  EXPECT_NEAR(number(simulate({"initial.walls=2", "mesh.nodes=[20, 3, 3]", "stages.0.run.steps=0"})["m.0"]),
              -0.471658, 1e-6);
  const Node wall = simulate({"initial.walls=1", "mesh.nodes=[101, 2, 2]", "stages.0.run.steps=0"})["wall"];
  EXPECT_NEAR(number(wall["position"]), 50e-9, 1e-12);
  EXPECT_NEAR(number(wall["width"]), std::sqrt(30e-12 / 520e3), 1e-15);
}

TEST_F(Llg3dParallel, ANaNStopsTheRunWithItsStepAndNode) {
  const Error error = failure_of(
      [&] { simulate({"field.H=[0, 0, '(i == 9 && j == 4 && k == 3 && t > 6.5e-14) * 1e200']"}); });
  EXPECT_EQ(error.status(), Exit::numerical_failure);
  EXPECT_THAT(error.what(), HasSubstr("node (9, 4, 3) in step 7"));
  EXPECT_EQ(read_rows(scratch / "a/series.csv").size(), 7);
}

TEST_F(Llg3dParallel, BadValuesOfExpressionsAreInputErrors) {
  EXPECT_THAT(failure_of([&] { simulate({"initial.m=[i - 10, 0, 0]"}); }).what(),
              HasSubstr("no direction at node (10, 0, 0)"));
  EXPECT_THAT(failure_of([&] { simulate({"temperature=10 - 1e14*t"}); }).what(),
              HasSubstr("the temperature falls to"));
}

TEST_F(Llg3dParallel, AResumedRunEqualsAnUnbrokenOneBitForBit) {
  for (const std::string precision : {"single", "double"}) {
    const std::vector<std::string> set{
        "precision=" + precision, "temperature=600 + 1e15*t", "field.B=[1e12*t*i, 0, 1]",
        "stages=[{run: {steps: 4}}, {run: {time: 5e-14, dt: 5e-15, average_from: 3}}]",
        "output={profiles: {steps: 5}, fields: {steps: 6}}"};
    const Node whole = simulate(set);
    const Path broken = scratch / precision;
    int attempts = 1;
    while (run(micromagnetics::module(), base, broken, {set, true, false, "0:0.000000001"}) != Exit::done &&
           attempts < 50)
      ++attempts;
    EXPECT_EQ(attempts, 14);
    for (const char* file : {"series.csv", "profiles.csv", "fields/step-000000014.vtkhdf",
                             "checkpoints/step-000000014-stage-1.h5"}) {
      EXPECT_TRUE(read_file(broken / file) == read_file(scratch / "a" / file)) << file;
    }
    EXPECT_EQ(vector(read_summary(broken)["results.m_average_error"]), vector(whole["m_average_error"]));
  }
}

TEST_F(Llg3dParallel, ARunStoredInFormatOneResumes) {
  const Node whole = simulate({"temperature=300", "mesh.nodes=[5, 3, 2]"});
  ranks().on_root([&] {
    std::filesystem::copy("tests/data/llg3d-format-1", scratch / "old",
                          std::filesystem::copy_options::recursive);
  });
  run(micromagnetics::module(), base, scratch / "old",
      {.set = {"temperature=300", "mesh.nodes=[5, 3, 2]"}, .resume = true});
  EXPECT_THAT(read_file(scratch / "old/run.log"), HasSubstr("resuming from"));
  EXPECT_THAT(vector(read_summary(scratch / "old")["results.m_average"]),
              Pointwise(DoubleNear(1e-7), vector(whole["m_average"])));
}

}  // namespace
}  // namespace karpos::test
