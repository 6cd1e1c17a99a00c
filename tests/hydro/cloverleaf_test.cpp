#include "base/text.hpp"
#include "hydro/fixture.hpp"
#include "parallel/backend.hpp"

namespace karpos::test {
namespace {

struct Deck {
  std::string name;
  int steps;
  std::array<double, 6> summary;  ///< Time, volume, mass, pressure, internal and kinetic energy.
  double tolerance = 1e-10;       ///< Relative; wider where the reference reads stale ghost values.

  friend std::ostream& operator<<(std::ostream& stream, const Deck& deck) { return stream << deck.name; }
};

// From CloverLeaf_ref 1.3 and CloverLeaf3D_ref 1.2.
const std::vector<Deck> decks{
    {"tp1",
     75,
     {3.0000000000000018, 20, 12.000000000000018, 0.5012394223821477, 25.06197111910738, 1.8228036731025794}},
    {"corner20_1step",
     1,
     {0.04, 100, 28.000000000000234, 0.17193793066666518, 42.984482666666096, 0.015394676777526008}},
    {"corner20_2steps",
     2,
     {0.08, 100, 28.000000000000206, 0.1717590827955664, 42.939770698891394, 0.05879747831451463}},
    {"corner120",
     87,
     {3.473067189436105, 100, 27.999999999957037, 0.1514041988246709, 37.851049706164616, 5.056626019896635}},
    {"corner96_long",
     388,
     {15.509005683083522, 100, 28.33261282232607, 0.16384503129500624, 40.96125782374687,
      2.7131682742313386}},
    {"oblong",
     100,
     {4.000000000000003, 100, 29.152685398174654, 0.1621355309648164, 40.53388274120637, 5.596852811553169}},
    {"circle",
     59,
     {3.0372986914921167, 48, 30.654742264769904, 0.44063808996733594, 52.876570796080436,
      3.800003457528762}},
    {"moving",
     60,
     {1.4590361632303768, 20, 22.00000000000009, 0.09328667538397896, 4.664333769199052, 4.511089896450555}},
    {"wall_leak",
     40,
     {4.080720637393058, 12, 11.40614589292944, 0.38777699983914643, 11.63330999517439, 0.46358775681622005}},
    {"points",
     30,
     {10.144364436574426, 480, 480.9999791772206, 0.4266088769759174, 511.9306523711012, 2.7876345553606963}},
    {"sod",
     161,
     {0.20048559735700736, 0.01, 0.005625000000000014, 0.520374824538039, 0.013009370613450746,
      0.0007273900198803622}},
    {"corner24_3d",
     40,
     {1.6000000000000008, 1000, 217.3888729836391, 0.09602638601520934, 240.06596503792326,
      9.355119577115744}},
    {"sphere_3d",
     20,
     {1.624595986244881, 105, 55.622254539805155, 0.2382108215528134, 62.53034065763687, 1.3393114346153556}},
    {"tp1_3d",
     75,
     {3.0000000000000018, 40, 23.99999997442282, 0.5012394215361917, 50.12394215361918, 3.6456073719125697},
     1e-7},
    {"corner96_3d",
     75,
     {2.9818313453064604, 1000, 217.3931762170725, 0.09510146726903208, 237.75366817228905,
      11.974563822774064},
     1e-7},
    {"tp2",
     87,
     {0.5029723568326947, 100, 27.999999999773273, 0.1671412738317997, 41.785318456137155,
      1.1931689875630687}},
};

Path deck_file(const std::string& name) { return reference_file("hydro/cases/" + name + ".in"); }

class DecksParallel : public HydroFixture, public testing::WithParamInterface<Deck> {};

TEST_P(DecksParallel, MatchTheReference) {
  const Deck& deck = GetParam();
  KARPOS_REQUIRE_REFERENCE(deck_file(deck.name))
  const Node results = simulate(read_file(deck_file(deck.name)), {"output.checkpoint=off"});
  EXPECT_EQ(number(read_summary(folder)["steps"]), deck.steps);
  EXPECT_NEAR(number(read_summary(folder)["time"]) / deck.summary[0], 1, deck.tolerance);
  const std::array names{"volume", "mass", "pressure", "internal_energy", "kinetic_energy"};
  for (std::size_t index = 0; index < names.size(); ++index) {
    EXPECT_NEAR(number(results[names[index]]) / deck.summary[index + 1], 1, deck.tolerance) << names[index];
  }
  if (results.has("test_problem")) {
    EXPECT_EQ(results["test_problem.verdict"].text, "PASSED");
  }
}

INSTANTIATE_TEST_SUITE_P(Hydro, DecksParallel, testing::ValuesIn(decks), testing::PrintToStringParamName());

using Cloverleaf = HydroFixture;

TEST_F(Cloverleaf, TheTestProblemsGiveTheirKineticEnergies) {
  EXPECT_LT(number(example("cloverleaf_corner")["test_problem.relative_difference"]), 1e-10);
  if (!Backend::is_gpu()) return;  // the large ones take minutes on a CPU
  // Problem 3 magnifies rounding.
  for (const auto& [name, tolerance] :
       std::map<std::string, double>{{"tp3", 2e-3}, {"tp4", 1e-10}, {"tp5", 1e-8}}) {
    KARPOS_REQUIRE_REFERENCE(deck_file(name))
    const double difference = number(
        simulate(read_file(deck_file(name)), {"output.checkpoint=off"})["test_problem.relative_difference"]);
    EXPECT_LT(difference, tolerance) << name;
    std::cout << name << " differs by " << difference << '\n';
  }
}

const std::string box = R"(module: hydro
scheme: cloverleaf
mesh: {cells: [20, 30], size: [2, 3]}
boundaries: {x: wall, y: wall}
initial: {density: 1, pressure: 1}
time_step: {initial: 1}
stages: [{run: {steps: 1}}]
)";

class CloverleafParallel : public HydroFixture {
 protected:
  /// The first step's length, cause and cell.
  std::vector<double> first_step(const std::vector<std::string>& set) const {
    simulate(box, set);
    return {series("dt").back(), series("dt_cause").back(), series("dt_i").back(), series("dt_j").back()};
  }
};

TEST_F(CloverleafParallel, TheStepNamesItsCellAndCause) {
  const auto is = [](const std::vector<double>& expected) {
    return testing::Pointwise(testing::DoubleNear(1e-15), expected);
  };
  EXPECT_THAT(first_step({}), is({0.07 / std::sqrt(1.4), 1, 0, 0})) << "a tie goes to the lowest index";
  EXPECT_THAT(first_step({"initial.pressure='(i == 17 && j == 22) || (i == 3 && j == 28) ? 4 : 1'",
                          "time_step.sound=0.5"}),
              is({0.05 / std::sqrt(5.6), 1, 17, 22}));
  EXPECT_THAT(first_step({"initial.velocity=[0, 'j > 20 && j < 30 ? 5 : 0']"}), is({0.01, 3, 0, 20}));
  EXPECT_THAT(first_step({"initial.velocity=['i == 7 ? 0.1 : 0', 0]", "time_step.divergence=0.001"}),
              is({0.001, 5, 7, 0}));
  EXPECT_THAT(first_step({"time_step={initial: 0.001, rise: 2}"}), is({0.002, 6, -1, -1}));
  EXPECT_THAT(first_step({"time_step.maximum=0.003"}), is({0.003, 7, -1, -1}));
}

TEST_F(CloverleafParallel, AStepBelowTheMinimumNamesTheCellAndItsState) {
  const Error error =
      failure_of([&] { simulate(box, {"initial.pressure='i == 17 && j == 22 ? 1e14 : 1'"}); });
  EXPECT_EQ(error.status(), Exit::numerical_failure);
  EXPECT_THAT(
      error.what(),
      HasSubstr(
          "set by sound in cell (17, 22), which has density 1, velocity_x 0, velocity_y 0, pressure 1e+14"));
}

TEST_F(CloverleafParallel, ANegativeStateStopsTheRun) {
  const Error error = failure_of([&] {
    simulate(box, {"initial.pressure='i == 17 && j == 22 ? 1e4 : 1'", "time_step.sound=9"});
  });
  EXPECT_EQ(error.status(), Exit::numerical_failure);
  EXPECT_THAT(error.what(), testing::ContainsRegex(
                                "after step 1, .* not finite in cell .1[5-9], 2[0-4]., which has density"));
}

TEST_F(CloverleafParallel, TheLastStepOvershootsAsInTheReference) {
  // Ten steps of 0.3 come to 2.9999999999999996, and twelve of 0.25 to exactly 3; neither ends the run.
  for (const auto& [set, steps] :
       std::map<std::string, int>{{"{maximum: 0.3, initial: 1}", 11}, {"{maximum: 0.25, initial: 1}", 13}}) {
    simulate(box, {"mesh.size=[200, 300]", "time_step=" + set, "stages.0.run={time: 3}"});
    EXPECT_EQ(number(read_summary(folder)["steps"]), steps);
  }
}

TEST_F(CloverleafParallel, AResumedRunEqualsAnUnbrokenOneBitForBit) {
  const std::vector<std::string> set{"mesh={cells: [9, 8, 7], size: [1, 1, 1]}",
                                     "boundaries.z=wall",
                                     "initial.pressure=1 + x*y*z",
                                     "time_step={initial: 0.01}",
                                     "stages.0.run={steps: 7}",
                                     "output.series.steps=2"};
  simulate(box, set);
  for (int attempt = 1; attempt <= 7; ++attempt)
    run(hydro::module(), box, scratch / "b", {set, true, false, "0:0.000000001"});
  for (const char* file : {"series.csv", "fields/step-000000007.vtkhdf"})
    EXPECT_TRUE(read_file(scratch / "b" / file) == read_file(folder / file)) << file;
}

/// Ranks and threads cut the grid in other places, and small grids put those next to the walls.
TEST_F(CloverleafParallel, AnyCutOfTheGridGivesTheSameSummary) {
  Dice dice(18);
  for (int trial = 0; trial < 16; ++trial) {
    const bool is_solid = trial % 2 == 1;
    const auto count = [&] { return dice.coin() ? dice.between(3, 6) : dice.between(7, 30); };
    const int nx = count(), ny = count(), nz = count();
    const std::vector<std::string> set{
        is_solid ? text("mesh={cells: [", nx, ',', ny, ',', nz, "], size: [1, 1, 1]}")
                 : text("mesh={cells: [", nx, ',', ny, "], size: [1, 1]}"),
        is_solid ? "boundaries.z=wall" : "seed=1", "stages.0.run.steps=6",
        text("initial={density: 2 + sin(5*x + 7*y + 3*z), energy: 2 + cos(4*x*y + 6*z), velocity: "
             "[0.2*sin(9*y), 0.2*cos(5*x + z)",
             is_solid ? ", 0.1*x]}" : "]}")};
    const auto final_row = [&](const Communicator& team) {
      const auto input = job_of(hydro::module(), box, set).input(0);
      const auto simulation = hydro::module().create(input.settings, team);
      simulation->initialise();
      Clock clock;
      simulation->begin_stage(input.settings["stages.0.run"], clock);
      Leg leg(clock, {.step = 6}, {}, [](auto /*row*/) {});
      simulation->advance(leg);
      return simulation->measure();
    };
    EXPECT_THAT(final_row(ranks()), testing::Pointwise(testing::DoubleNear(1e-13), final_row({})))
        << join(set, " ");
  }
}

TEST(Hydro, NeedsAtMost14DoublesACellIn2DAnd18In3D) {
  for (const char* scheme : {"scheme=cloverleaf", "scheme=godunov"}) {
    const auto doubles = [&](std::vector<std::string> set, double cells) {
      set.insert(set.end(), {scheme, "time_step={}"});
      return job_of(hydro::module(), box, set).memory() / sizeof(double) / cells;
    };
    EXPECT_LE(doubles({"mesh.cells=[960, 960]"}, 960.0 * 960), 14);
    EXPECT_LE(
        doubles({"mesh={cells: [256, 256, 256], size: [1, 1, 1]}", "boundaries.z=wall"}, 256.0 * 256 * 256),
        18);
  }
}

}  // namespace
}  // namespace karpos::test
