#include <numbers>
#include <numeric>

#include "base/text.hpp"
#include "hydro/fixture.hpp"

namespace karpos::test {
namespace {

using GodunovParallel = HydroFixture;
using HydroExamples = HydroFixture;

double mean(const std::vector<double>& values, std::size_t first, std::size_t end) {
  return std::accumulate(values.data() + first, values.data() + end, 0.0) / static_cast<double>(end - first);
}

testing::Matcher<std::vector<double>> stays(double value, double tolerance) {
  return testing::Each(testing::DoubleNear(value, tolerance));
}

TEST_F(GodunovParallel, SodsTubeConvergesToTheExactSolution) {
  const double coarse = number(example("sod")["error.l1"]);
  EXPECT_LT(coarse, 1.5e-3);
  EXPECT_EQ(series("time").back(), 0.2);
  EXPECT_NEAR(mean(final_field("pressure"), 210, 330), 0.303130178050647, 1e-4);
  EXPECT_LT(number(example("sod", {"mesh={cells: [800], size: [1]}", "boundaries={x: outflow}",
                                   "initial.velocity=[0]"})["error.l1"]),
            0.6 * coarse);
}

TEST_F(GodunovParallel, SedovsShockIsAtTheRightRadiusAndExactlySymmetric) {
  const Node results = example("sedov");
  EXPECT_NEAR(number(results["total_energy"]), 0.984074 / 4, 1e-14);
  const auto density = final_field("density");
  constexpr int cells = 128;
  std::vector<double> diagonal, transposed;
  for (int place = 0; place < cells * cells; ++place)
    transposed.push_back(density[place % cells * cells + place / cells]);
  for (int index = 0; index < cells; ++index) diagonal.push_back(density[index * (cells + 1)]);
  const auto peak = [](auto first) {
    return (static_cast<double>(std::max_element(first, first + cells) - first) + 0.5) * 1.2 / cells;
  };
  EXPECT_NEAR(peak(density.begin()), 1, 0.02);
  EXPECT_NEAR(peak(diagonal.begin()) * std::sqrt(2), 1, 0.02);
  EXPECT_TRUE(density == transposed);
  // The pressure at the centre is 0.3729 of that behind the shock, 2 s^2 / (gamma + 1) with s = 1/2.
  EXPECT_NEAR(series("centre_pressure").back(), 0.3729 * 0.5 / 2.4, 0.003);
}

TEST_F(GodunovParallel, SedovIn3DHasTheRightRadiusAndMirrorSymmetry) {
  simulate(
      R"({module: hydro, mesh: {cells: [40, 40, 40], size: [2.4, 2.4, 2.4], origin: [-1.2, -1.2, -1.2]}, gas: {gamma: 5/3},
               boundaries: {x: wall, y: wall, z: wall}, stages: [{run: {time: 1}}],
               initial: {density: 1, pressure: 0, deposit: {energy: 0.49359, center: [0, 0, 0], radius: 0.15}}})");
  EXPECT_THAT(series("total_energy"), stays(0.49359, 1e-14));
  const auto density = final_field("density");
  EXPECT_TRUE(std::equal(density.begin(), density.end(), density.rbegin()));
  const auto axis = density.begin() + (20 * 40 + 20) * 40 + 20;
  EXPECT_NEAR((static_cast<double>(std::max_element(axis, axis + 20) - axis) + 0.5) * 0.06, 1, 0.06);
}

TEST_F(GodunovParallel, NohsShockHasTheRightSpeedAndDensity) {
  const Node results = example("noh");
  EXPECT_LT(number(results["error.l1"]), 0.01);
  EXPECT_LT(number(results["error.pressure.l1"]), 0.003);
  EXPECT_NEAR(mean(final_field("density"), 10, 35), 4, 0.01);
  EXPECT_NEAR(number(results["mass"]), 1.6, 1e-13) << "the inflow brings a mass of 1 each unit of time";
}

TEST_F(GodunovParallel, RarefactionsStayPositiveUpToATrueVacuum) {
  EXPECT_LT(number(example("double_rarefaction")["error.l1"]), 2.5e-3);
  EXPECT_LT(
      number(example("double_rarefaction", {"constants.speed=10", "stages.0.run.time=0.04"})["error.l1"]),
      0.01);
  EXPECT_THAT(final_field("density"), testing::Each(testing::Gt(0)));
}

TEST_F(HydroExamples, ASmoothWaveShowsSecondOrder) {
  run(hydro::module(), read_file("config/hydro/smooth_wave.yaml"), folder);
  const auto error = [&](std::size_t point) {
    return number(read_summary(Folder{folder}.point(point).path)["results.error.l1"]);
  };
  EXPECT_GT(error(0) / error(1), 3.8);
  EXPECT_GT(error(1) / error(2), 3.8);
}

TEST_F(HydroExamples, KelvinHelmholtzGrowsAndKeepsItsDye) {
  example("kelvin_helmholtz", {"mesh.cells=[128, 128]"});
  const auto across = series("layer_velocity_y"), dye = series("mass_of_dye");
  EXPECT_GT(*std::max_element(across.begin(), across.end()) - *std::min_element(across.begin(), across.end()),
            10 * across.front());
  EXPECT_THAT(dye, stays(dye.front(), 1e-14));
  EXPECT_THAT(final_field("dye"), stays(0.5, 0.51));
  EXPECT_THAT(read_file(folder / "report.html"), HasSubstr("Final density; x across"));
}

TEST_F(HydroExamples, HeavyGasFallsThroughLightGas) {
  example("rayleigh_taylor", {"mesh.cells=[16, 16, 48]"});
  EXPECT_THAT(series("mass"), stays(0.5625, 1e-12));
  const auto kinetic = series("kinetic_energy");
  EXPECT_GT(kinetic.back(), 10 * kinetic.front());
}

const std::string closed = R"(module: hydro
mesh: {cells: [23, 17], size: [1, 1]}
boundaries: {x: wall, y: wall}
initial: {density: 1, pressure: 1}
stages: [{run: {steps: 60}}]
output: {series: {steps: 1}}
)";

TEST_F(GodunovParallel, ViolentClosedBoxesConserveMassEnergyAndTracers) {
  // Cells that jump by orders of magnitude in cold, fast gas need the repair of negative cells at most steps.
  Dice dice(20);
  for (int trial = 0; trial < 12; ++trial) {
    const int dimensions = 1 + trial % 3;
    std::vector<std::string> cells, sides, velocity;
    for (int axis = 0; axis < dimensions; ++axis) {
      cells.push_back(text(dice.between(1, 14)));
      sides.push_back(text("xyz"[axis], dice.coin() ? ": wall" : ": periodic"));
      velocity.push_back(text("30*sin(", dice.real(1, 9), "*i*i + 5*j*j + 3*k*k + 1)"));
    }
    const std::vector<std::string> set{
        text("mesh={cells: [", join(cells, ", "), "], size: [", join(std::vector(dimensions, 1), ", "), "]}"),
        text("boundaries={", join(sides, ", "), '}'),
        text("initial={density: 10^(2*sin(7*i*i + 3*j*j + k*k)), pressure: 1e-3, velocity: [",
             join(velocity, ", "), "]}"),
        text("gas.gamma=", dice.real(1.1, 3)), "tracers={all: 1, some: i > 2}"};
    SCOPED_TRACE(join(set, " "));
    simulate(closed, set);
    for (const char* column : {"mass", "total_energy", "mass_of_some"}) {
      const auto values = series(column);
      EXPECT_THAT(values, stays(values.front(), 1e-13 * values.front())) << column;
    }
    EXPECT_THAT(final_field("all"), stays(1, 1e-9));
  }
}

/// Long rows are cut into tiles. Two periods from the walls, each period is like the middle one of five.
TEST_F(GodunovParallel, InBothSchemesALongRowRepeatsAShortOne) {
  const std::string fold = "abs(x - 26*floor(x/26) - 13)";
  for (const auto& [scheme, dimensions] :
       {std::pair{"godunov", 1}, {"godunov", 2}, {"godunov", 3}, {"cloverleaf", 2}, {"cloverleaf", 3}}) {
    SCOPED_TRACE(text(scheme, " in ", dimensions, 'D'));
    const auto densities = [&, scheme = scheme, dimensions = dimensions](int length) {
      const std::string lengths =
          text('[', length, dimensions > 1 ? ", 4" : "", dimensions > 2 ? ", 3]" : "]");
      simulate(text("{module: hydro, scheme: ", scheme, ", mesh: {cells: ", lengths, ", size: ", lengths,
                    "}, boundaries: {x: wall", dimensions > 1 ? ", y: wall" : "",
                    dimensions > 2 ? ", z: wall" : "", "}, initial: {density: '2 + ", fold,
                    "/9 + j/7 + k/9', pressure: '2 + cos(", fold, "/2)'}, ",
                    "stages: [{run: {steps: 5}}], output: {checkpoint: off}}"));
      return final_field("density");
    };
    constexpr int period = 26, length = period * 256;
    const auto few = densities(5 * period), many = densities(length);
    ASSERT_EQ(many.size() * 5, few.size() * 256);
    int different = 0;
    for (int cell = 0; cell < std::ssize(many); ++cell) {
      const int number = cell % length / period, alike = number < 2 ? number : std::max(2, number - 251);
      different += many[cell] == few[(cell / length * 5 + alike) * period + cell % period] ? 0 : 1;
    }
    EXPECT_EQ(different, 0);
  }
}

TEST_F(GodunovParallel, GasFallsFreely) {
  const Node results = simulate(closed, {"boundaries={x: periodic, y: periodic}", "gravity=[1, -2]",
                                         "initial.pressure=0", "stages.0.run={time: 0.5}"});
  EXPECT_NEAR(number(results["momentum.0"]), 0.5, 1e-14);
  EXPECT_NEAR(number(results["momentum.1"]), -1, 1e-14);
  EXPECT_NEAR(number(results["internal_energy"]), 0, 1e-14);
}

TEST_F(GodunovParallel, UnderGravityWallsHoldTheMassAndTheEnergyWithItsPotential) {
  const Node results = simulate(closed, {"gravity=[0, -2]"});
  EXPECT_THAT(series("mass"), stays(1, 1e-14));
  const auto density = final_field("density");
  double potential = 0;
  for (int place = 0; place < 23 * 17; ++place) {
    const int row = place / 23;
    potential += 2 * density[place] * (row + 0.5) / 17 / (23 * 17);
  }
  EXPECT_LT(potential, 0.99);
  EXPECT_NEAR(number(results["total_energy"]) + potential, 2.5 + 1, 1e-13);
}

TEST_F(GodunovParallel, ColdAndThinningGasSurvivesGravity) {
  for (const char* pressure : {"0", "1e-4", "0.1"}) {
    simulate(closed, {"mesh.cells=[3, 60]", "gravity=[0, -1]", text("initial.pressure=", pressure),
                      "stages.0.run={time: 2.5}"});
    EXPECT_THAT(series("mass"), stays(1, 1e-13));
    EXPECT_GT(mean(final_field("density"), 0, 90), 1.5) << "it has fallen into the lower half";
  }
}

TEST_F(GodunovParallel, AMach10InflowLimitsTheStepFromTheStart) {
  const Node results =
      simulate(R"({module: hydro, mesh: {cells: [200], size: [1]}, initial: {density: 1.4, pressure: 1},
      boundaries: {x: [{inflow: {density: 8, pressure: 116.5, velocity: [8.25]}}, outflow]},
      exact: {density: "x < 10*t ? 8 : 1.4"}, stages: [{run: {time: 0.08}}], output: {series: {steps: 1}}})");
  EXPECT_EQ(series("dt_cause").at(1), 9);
  EXPECT_LT(number(results["error.l1"]), 0.03);
}

TEST_F(GodunovParallel, ATracerOnADenseDiscStaysBetweenItsBounds) {
  const std::string disc = "(x - 0.5)^2 + (y - 0.5)^2 < 0.04";
  simulate(closed,
           {"mesh.cells=[48, 48]", "boundaries={x: periodic, y: periodic}", "tracers={dye: '" + disc + "'}",
            "initial={density: '" + disc + " ? 1000 : 1', pressure: 1, velocity: [10, 10]}"});
  EXPECT_THAT(final_field("dye"), stays(0.5, 0.5 + 1e-9));
}

TEST_F(GodunovParallel, ASmoothTracerShowsSecondOrder) {
  std::vector<double> errors;
  for (const int cells : {32, 64}) {
    simulate(closed,
             {text("mesh.cells=[", cells, ", ", cells, ']'), "boundaries={x: periodic, y: periodic}",
              "initial.velocity=[1, 1]", "tracers={dye: sin(2*pi*(x + y))}", "stages.0.run={time: 0.5}"});
    auto dye = final_field("dye");
    for (int place = 0; place < cells * cells; ++place) {
      const int diagonal = place % cells + place / cells + 1;
      dye[place] = std::abs(dye[place] - std::sin(2 * std::numbers::pi * diagonal / cells));
    }
    errors.push_back(mean(dye, 0, dye.size()));
  }
  EXPECT_GT(errors[0] / errors[1], 3.5);
}

TEST_F(GodunovParallel, DepositsWrapAndGaugesOnAFaceTakeTheUpperCell) {
  simulate(closed, {"mesh.cells=[10, 10]", "boundaries.x=periodic", "initial.density=1 + i",
                    "gauges={a: [0.3, 0], b: [0.6, 0], c: [1, 0]}",
                    "initial.deposit={energy: 0.05, center: [0, 0]}", "stages.0.run.steps=0"});
  EXPECT_THAT((std::array{series("a_density")[0], series("b_density")[0], series("c_density")[0]}),
              testing::ElementsAre(4, 7, 10));
  EXPECT_DOUBLE_EQ(series("c_pressure")[0], 1 + 0.4 * 0.025 / 0.01);
}

TEST_F(GodunovParallel, AnInflowCarriesItsTracerIn) {
  const Node results = simulate(
      closed,
      {"boundaries.x=[{inflow: {density: 1, pressure: 1, velocity: [2, 0], tracers: {smoke: 0.5}}}, outflow]",
       "initial.velocity=[2, 0]", "tracers={smoke: 0}", "stages.0.run={time: 0.2}"});
  EXPECT_NEAR(number(results["tracers.smoke"]), 0.5 * 2 * 0.2, 1e-13);
  EXPECT_THAT(final_field("pressure"), stays(1, 1e-13));
}

TEST_F(GodunovParallel, TheStepIsTheCourantLimitAndLandsOnOutputTimes) {
  simulate(closed, {"initial.velocity=['i == 19 && j == 15 ? 9 : 0', 0]", "time_step.cfl=0.5",
                    "stages.0.run.steps=1"});
  EXPECT_DOUBLE_EQ(series("dt").back(), 0.5 / ((9 + std::sqrt(1.4)) * 23 + std::sqrt(1.4) * 17));
  EXPECT_THAT((std::array{series("dt_cause").back(), series("dt_i").back(), series("dt_j").back()}),
              testing::ElementsAre(2, 19, 15));
  simulate(closed, {"stages.0.run={time: 0.6}", "output.series={time: 0.25}"});
  EXPECT_THAT(series("time"), testing::ElementsAre(0, 0.25, 0.5, 0.6));
  EXPECT_THAT(series("dt_cause"), testing::ElementsAre(0, 1, 1, 1));
}

TEST_F(GodunovParallel, AResumedRunEqualsAnUnbrokenOneBitForBit) {
  const std::vector<std::string> set{"initial.velocity=[30*sin(9*i*j), 1]", "initial.pressure=0.001",
                                     "tracers={dye: x}", "gauges={probe: [0.9, 0.9]}",
                                     "stages.0.run.steps=9"};
  simulate(closed, set);
  for (int attempt = 1; attempt <= 9; ++attempt)
    run(hydro::module(), closed, scratch / "b", {set, true, false, "0:0.000000001"});
  for (const char* file : {"series.csv", "fields/step-000000009.vtkhdf"})
    EXPECT_TRUE(read_file(scratch / "b" / file) == read_file(folder / file)) << file;
}

TEST_F(GodunovParallel, AnImpossibleStartNamesItsCell) {
  const Error error =
      failure_of([&] { simulate(closed, {"initial.pressure='i == 20 && j == 16 ? -2 : 1'"}); });
  EXPECT_EQ(error.status(), Exit::bad_input);
  EXPECT_THAT(error.what(),
              HasSubstr("cell (20, 16), which has density 1, velocity_x 0, velocity_y 0, pressure -2"));
}

TEST(Godunov, RefusesInputThatDoesNotFitTogether) {
  const std::map<std::string, std::string> causes{
      {"mesh.size=[1]", "'mesh.size' needs 2 values"},
      {"boundaries={x: wall}", "missing key 'boundaries.y'"},
      {"boundaries.z=wall", "no z axis"},
      {"boundaries.x=[wall, periodic]", "so is the other"},
      {"boundaries.x={inflow: {density: 1, pressure: 1, velocity: [1, 0], tracers: {a: 1}}}",
       "no tracer 'a'"},
      {"initial={density: 1}", "needs a density, and a pressure"},
      {"time_step.rise=2", "needs 'scheme: cloverleaf'"},
      {"tracers={a/b: 1}", "cannot be used as a name"},
      {"gauges={far: [2, 0]}", "outside the mesh"},
      {"stages.0.run={}", "needs 'steps' or 'time'"}};
  for (const auto& [change, cause] : causes)
    EXPECT_THAT(hydro_errors(closed, {change}), HasSubstr(cause)) << change;
}

}  // namespace
}  // namespace karpos::test
