// Steps in time and descents of the cell-centred model.
#include "micromagnetics/cells/physics.hpp"
#include "micromagnetics/cells_fixture.hpp"

namespace karpos::test {
namespace {

using micromagnetics::blend;
using testing::DoubleNear;
using testing::Pointwise;

class Dynamics : public MagnetTest {
 protected:
  /// Rows of t in ns and m, which the series must hold too.
  void expect_curve(const Path& file, double tolerance) const {
    const std::array found{column("time"), column("mx"), column("my"), column("mz")};
    for (const auto& row : read_rows(file)) {
      const auto at = std::ranges::upper_bound(found[0], row[0] * 1e-9 + 1e-18) - found[0].begin() - 1;
      EXPECT_NEAR(found[0][at], row[0] * 1e-9, 1e-18);
      EXPECT_THAT((Triple{found[1][at], found[2][at], found[3][at]}),
                  Pointwise(DoubleNear(tolerance), std::span(row).subspan(1)))
          << row[0];
    }
  }

  /// One column where another first turns negative.
  double at_first_zero(const std::string& crossing, const std::string& wanted) const {
    const auto sign = column(crossing), values = column(wanted);
    const auto at = std::ranges::find_if(sign, [](double value) { return value < 0; }) - sign.begin();
    return std::lerp(values.at(at - 1), values.at(at), sign[at - 1] / (sign[at - 1] - sign[at]));
  }
};
using MagnetDynamicsParallel = Dynamics;

const Settings one_spin{"mesh={cells: [1, 1, 1], spacing: [10e-9, 10e-9, 2e-9]}", "demag=false"};

const Settings all_at_once{"mesh={cells: [7, 5, 3], spacing: 3e-9, periodic: [true, true, false]}",
                           ("material={Ms: 8e5, A: 1e-11, alpha: 0.3, Ku: 3e5, Ku_axis: [0, 0, 1], K1: 4e4, "
                            "D_interface: 1e-3, D_bulk: 1e-3}"),
                           "geometry=i + j != 3",
                           "regions.top={shape: k == 2, material: {Ms: 5e5, gamma0: 2e5}}",
                           "initial={random: true}",
                           "field.B=[0.1*sin(1e12*t)*j, sin(i - 1e12*t), t > 2.5e-14]",
                           "zhang_li={J: [1e12, 1e11*i, 1e24*t], P: 0.5, beta: 0.1}",
                           "slonczewski={J: 1e12*(k == 0), P: 0.5, Lambda: 2, p: [1, 0, 0]}",
                           "spin_orbit={J: 1e12, theta_SH: 0.2, field_like: 0.3, p: [0, 1, 0]}"};

TEST_F(Dynamics, StandardProblem4MatchesOommf) {
  const Path curve = reference_file("micromagnetics/cases/sp4_field1_128x32.csv");
  KARPOS_REQUIRE_REFERENCE(curve)
  simulate({}, magnet_example("standard_problem_4"));
  expect_curve(curve, 1e-3);
  EXPECT_THAT((std::array{column("mx")[1], column("my")[1], column("mz")[1]}),
              Pointwise(DoubleNear(1e-5), {0.966958, 0.125297, 0.0}));
  EXPECT_NEAR(column("energy_exchange")[1], 8.925215e-20, 8.9e-24);
  EXPECT_NEAR(column("energy_demag")[1], 5.405191e-19, 5.4e-23);
  EXPECT_NEAR(at_first_zero("mx", "time"), 138.608e-12, 0.05e-12);
  EXPECT_NEAR(at_first_zero("mx", "my"), 0.7327, 1e-3);
  EXPECT_NEAR(at_first_zero("mx", "mz"), -0.1324, 1e-3);
  EXPECT_THAT(read_file(scratch / "a/report.html"), HasSubstr("conic-gradient"));
  simulate({"precision=single", "output.series.time=5e-12"}, magnet_example("standard_problem_4"));
  expect_curve(curve, 1e-2);
}

TEST_F(MagnetDynamicsParallel, TheSStateIsOommfsCellByCell) {
  const Path state = reference_file("micromagnetics/cases/sp4_s_state_128x32.omf");
  KARPOS_REQUIRE_REFERENCE(state)
  const std::string problem = magnet_example("standard_problem_4");
  simulate({"stages=[{minimize: {}}]"}, problem);
  const auto read = [&](const Path& file) {
    return Inspection({"initial.file=" + absolute(file).string()}, problem).fields.at("m");
  };
  expect_same_field(read(scratch / "a/final.ovf"), read(state), 1e-5);
}

TEST_F(Dynamics, StandardProblem3CrossesAtItsPublishedSize) {
  run(micromagnetics::module(), magnet_example("standard_problem_3"), scratch / "a");
  const auto energy = [&](int point) {
    return number(read_summary(scratch / text("a/point-000", point))["results.energy.total"]);
  };
  const double before = energy(5) - energy(1), after = energy(6) - energy(2);
  EXPECT_NEAR(8.4 + 0.1 * before / (before - after), 8.47, 0.04);
}

TEST_F(Dynamics, StandardProblem5MatchesOommf) {
  EXPECT_THAT(triple_of(simulate({}, magnet_example("standard_problem_5"))["m"]),
              Pointwise(DoubleNear(1e-4), Triple{-0.234729, -0.094460, 0.022881}));
}

TEST_F(MagnetDynamicsParallel, DmiTiltsAnEdge) {
  const Settings wire{"mesh={cells: [200, 1, 1], spacing: [0.5e-9, 1e-9, 1e-9]}", "geometry=1",
                      "initial.m=[0, 0, 1]",
                      "regions={first: {shape: i == 0}, tenth: {shape: i == 10}, last: {shape: i == 199}}"};
  const Node results = simulate(wire, magnet_example("skyrmion"));
  EXPECT_NEAR(number(results["regions.first.m.0"]), 0.635815, 1e-5);
  EXPECT_NEAR(number(results["regions.tenth.m.0"]), 0.292218, 1e-5);
  EXPECT_NEAR(number(results["regions.last.m.0"]), -0.635815, 1e-5);
  EXPECT_NEAR(number(results["m.2"]), 0.985010, 1e-5);
  EXPECT_NEAR(number(results["energy.total"]), -1.970487e-21, 2e-26);
}

TEST_F(MagnetDynamicsParallel, TheSkyrmionMatchesOommf) {
  const Node results = simulate({}, magnet_example("skyrmion"));
  EXPECT_NEAR(number(results["m.2"]), 0.581705, 1e-4);
  EXPECT_NEAR(number(results["skyrmion_number"]), -0.909, 0.01);
  for (const auto& [name, energy] : {std::pair{"exchange", 8.614183e-19},
                                     {"uniaxial", 7.227305e-19},
                                     {"dmi", -1.842814e-18},
                                     {"total", -2.586647e-19}})
    EXPECT_NEAR(number(results["energy"][name]), energy, 1e-4 * std::abs(energy));
  const auto m =
      Inspection({"initial.file=" + (scratch / "a/final.ovf").string()}, magnet_example("skyrmion"))
          .fields.at("m");
  const auto mz = [&](int i) { return m[3 * (25 * 50 + i) + 2]; };
  const auto radius = [](int i) { return std::hypot(2 * i - 49, 1); };
  EXPECT_NEAR(std::lerp(radius(35), radius(36), mz(35) / (mz(35) - mz(36))), 21.891, 0.02);
}

TEST_F(Dynamics, BulkDmiTwistsTheRodIntoOneTurnOfAHelix) {
  const Node results = simulate({}, magnet_example("helix"));
  EXPECT_NEAR(number(results["max_angle"]), 2 * std::numbers::pi / 70, 1e-6);
  const double continuum = -1.58e-3 * 1.58e-3 / (4 * 8.78e-12) * 70e-9 * 2e-9 * 2e-9;
  EXPECT_NEAR(number(results["energy.total"]) / continuum, 1, 0.005);
}

TEST_F(Dynamics, TheIronSquareClosesItsFluxAlongTheEasyAxes) {
  const Node results = simulate({"initial.stretched_file=config/micromagnetics/flux_closure.ovf",
                                 "regions={low: {shape: y < 32e-9 && abs(x - 96e-9) < 32e-9}}"},
                                magnet_example("flux_closure"));
  EXPECT_THAT(triple_of(results["m"]), Pointwise(DoubleNear(0.01), Triple{}));
  EXPECT_GT(number(results["regions.low.m.0"]), 0.98);
  EXPECT_NEAR(number(results["skyrmion_number"]), 0.5, 0.01);
  EXPECT_GT(number(results["energy.cubic"]), 0);
}

TEST_F(MagnetDynamicsParallel, OneSpinFollowsTheClosedForm) {
  for (const std::string method : {"", ", dt: 1e-14"}) {
    const Node results = simulate(one_spin + Settings{"field.H=[0, 0, 1e5]", "output.series=true",
                                                      "stages=[{run: {time: 2e-10" + method + "}}]"});
    EXPECT_THAT(triple_of(results["m"]),
                Pointwise(DoubleNear(1e-5), Triple{-0.29887993, -0.86084890, 0.41183730}))
        << method;
  }
}

TEST_F(Dynamics, StepsLandOnOutputsAndOnTheEdgesOfAPulse) {
  // With no damping, a spin turns by gamma0 times the integral of H.
  for (const std::string method : {"max_dt: 1e-9, tolerance: 1e-9", "dt: 3e-13"}) {
    const Node results =
        simulate(one_spin + Settings{"field.H=[0, 0, 't > 5.001e-11 && t <= 5.021e-11 ? 1e5 : 0']",
                                     "output.series.time=1e-11",
                                     "stages=[{run: {time: 1e-10, alpha: 0, " + method + "}}]"});
    EXPECT_NEAR(number(results["m.1"]), std::sin(2.211e5 * 1e5 * 2e-13), 1e-7) << method;
    const auto times = column("time");
    EXPECT_EQ(times.size(), 11);
    for (std::size_t row = 0; row < times.size(); ++row)
      EXPECT_NEAR(times[row], 1e-11 * static_cast<double>(row), 1e-24);
  }
}

TEST_F(MagnetDynamicsParallel, AFieldInSpaceAndTimeIsTheSameHoweverItIsWritten) {
  const auto with = [&](const std::string& field) {
    return triple_of(simulate(
        {twisted_start, "field.B=[0, 0, " + field + "]", "stages=[{run: {steps: 10, dt: 1e-14}}]"})["m"]);
  };
  const Triple whole = with("sin(i + j - 1e13*t)");
  EXPECT_THAT(with("sin(i + j)*cos(1e13*t) - sin(1e13*t)*cos(i + j)"), Pointwise(DoubleNear(1e-14), whole));
  EXPECT_THAT(with("(j + 1)*sin(1e13*t)"), Pointwise(DoubleNear(1e-14), with("abs((j + 1)*sin(1e13*t))")));
  EXPECT_THAT(with("sin(i + j)"), Not(Pointwise(DoubleNear(1e-5), whole)));
}

TEST_F(Dynamics, SlonczewskisTorqueMatchesOommf) {
  const Path curve = reference_file("micromagnetics/cases/slonczewski_macrospin.csv");
  KARPOS_REQUIRE_REFERENCE(curve)
  simulate(one_spin +
           Settings{"material={Ms: 8e5, Ku: 5e4, Ku_axis: [0, 0, 1], alpha: 0.02}", "initial.m=[0.1, 0, 1]",
                    "slonczewski={J: 1e11, P: 0.6, Lambda: 1.5, epsilon_prime: 0.03, p: [0, 0, -1]}",
                    "output.series.time=2e-12",
                    text("stages=[{run: {time: ", read_rows(curve).back()[0], "e-9}}]")});
  expect_curve(curve, 1e-3);
  EXPECT_NEAR(at_first_zero("mz", "time"), 0.756e-9, 1e-12);
}

TEST_F(Dynamics, SpinOrbitTorqueFollowsTheClosedForm) {
  // Without damping m.p = tanh(rate t), and the field-like part turns m about p at a share of that rate.
  const double turn = 2.211e5 * 1.054571817e-34 * 1e12 /
                      (micromagnetics::cells::mu0 * 1.602176634e-19 * 2e-9 * 8e5) * 0.3 / 2 * 1e-10;
  const Node results =
      simulate(one_spin + Settings{"spin_orbit={J: 1e12, theta_SH: 0.3, field_like: 0.5, p: [0, 0, 3]}",
                                   "stages=[{run: {time: 1e-10, alpha: 0, tolerance: 1e-9}}]"});
  EXPECT_THAT(triple_of(results["m"]),
              Pointwise(DoubleNear(1e-7), Triple{std::cos(turn / 2) / std::cosh(turn),
                                                 std::sin(turn / 2) / std::cosh(turn), std::tanh(turn)}));
}

TEST_F(Dynamics, FreeSpinsFollowBoltzmannsLaw) {
  for (const std::string stage : {"precision=double", "precision=single"}) {
    simulate({stage, "mesh={cells: [1501, 3, 1], spacing: 10e-9}", "demag=false", "temperature=300",
              "initial.m=[0, 0, 1]",
              text("material={Ms: 8e5, alpha: ", stage.ends_with("double") ? 0.5 : 1, '}'),
              "field.H=[0, 0, 4e3*(j == 0) + 1.2e4*(j == 1)]",
              ("regions={weak: {shape: j == 0}, strong: {shape: j == 1}, axial: {shape: j == 2, material: "
               "{Ku: 1e4, Ku_axis: [0, 0, 1]}}}"),
              "stages=[{run: {time: 15e-9, dt: 2e-12}}]", "output.series.steps=25"});
    const auto late_mean = [&](const std::string& name) {
      const auto values = column(name);
      return std::reduce(values.end() - 200, values.end()) / 200;
    };
    EXPECT_NEAR(late_mean("weak_mz"), 0.304952, 0.01);
    EXPECT_NEAR(late_mean("strong_mz"), 0.662583, 0.01);
    EXPECT_NEAR(1 - late_mean("energy_uniaxial") / (1e4 * 1501e-24), 0.572145, 0.01);
  }
}

TEST_F(MagnetDynamicsParallel, ACurrentDrivesTheWallAtOommfsSpeed) {
  const double current = -100 * 1.602176634e-19 * 8e5 * 1.09 / (0.5 * 9.2740100783e-24);
  for (const Settings& set : {Settings{},
                              {"mesh.cells=[1, 400, 1]", "initial.wall.axis=y",
                               text("zhang_li={P: 0.5, beta: 0.3, J: [0, ", current, ", 0]}")}}) {
    simulate(set, magnet_example("current_driven_wall"));
    EXPECT_NEAR(200e-9 * (column("mz")[50] - column("mz")[10]) / 0.4e-9, 101.64, 0.1);
  }
}

TEST_F(MagnetDynamicsParallel, ASingleDomainSwitchesAtStonerAndWohlfarthsField) {
  // At 45 degrees to the axis, it switches at half of 2 Ku / Ms.
  const Node results =
      simulate(one_spin +
               Settings{"material={Ms: 8e5, Ku: 4.02e4, Ku_axis: [1, 1, 0]}",
                        "stages=[{hysteresis: {B: [[0.1, 0, 0], [-0.1, 0, 0], [0.1, 0, 0]], points: 201}}]"});
  EXPECT_EQ(column("Bx").size(), 401);
  EXPECT_NEAR(column("Bx")[200], -0.1, 1e-15);
  EXPECT_LE(std::ranges::max(column("max_torque")), 0.01);
  EXPECT_NEAR(number(results["hysteresis.coercive_fields.0"]), -0.05025, 5e-4);
  EXPECT_NEAR(number(results["hysteresis.coercive_fields.1"]), 0.05025, 5e-4);
  EXPECT_NEAR(number(results["hysteresis.remanence.0"]), std::sqrt(0.5), 1e-6);
}

TEST_F(Dynamics, TheHysteresisExampleSwitchesItsLayersInTurn) {
  const Node results = simulate({}, magnet_example("hysteresis"));
  EXPECT_GT(at_first_zero("soft_mx", "Bx"), at_first_zero("hard_mx", "Bx") + 0.02);
  EXPECT_NEAR(number(results["hysteresis.remanence.0"]), -number(results["hysteresis.remanence.1"]), 1e-5);
  EXPECT_THAT(read_file(scratch / "a/report.html"), HasSubstr("Hysteresis loop"));
}

TEST_F(MagnetDynamicsParallel, TheMinimiserRepeatsAndStopsOnTheLargestTorque) {
  // One stiff cell among many that are at rest hardly shows in the mean torque.
  const Settings set{"mesh.cells=[12, 11, 1]", "initial={random: true}", "stages=[{minimize: {torque: 0.1}}]",
                     "regions.pin={shape: i + j == 0, material: {Ku: 1e6, Ku_axis: [1, 1, 1]}}"};
  EXPECT_LE(number(simulate(set)["max_torque"]), 0.1);
  const std::string first = read_file(scratch / "a/series.csv");
  EXPECT_GT(column("max_torque").end()[-2], 0.1);
  simulate(set);
  EXPECT_TRUE(read_file(scratch / "a/series.csv") == first);
  const Error failure = failure_of([&] { simulate(set + Settings{"stages.0.minimize.max_iterations=3"}); });
  EXPECT_EQ(failure.status(), Exit::numerical_failure);
  EXPECT_THAT(failure.what(), HasSubstr("after 3 iterations"));
}

TEST_F(MagnetDynamicsParallel, AStateOfNoTorqueStaysAsItIs) {
  const Node results = simulate({"demag=false", "stages=[{minimize: {}}, {run: {time: 1e-9}}]"});
  EXPECT_EQ(triple_of(results["m"]), (Triple{1, 0, 0}));
}

TEST_F(MagnetDynamicsParallel, ALoopAlongAnAxisSwitchesWhereTheStateBecomesUnstable) {
  // A single domain switches at 2 Ku / Ms, and with a bias across its axis on Stoner and Wohlfarth's astroid.
  for (const char* precision : {"precision=double", "precision=single"}) {
    const Node results =
        simulate({precision, "demag=false", "initial={m: [1, 0, 0]}",
                  "material={Ms: 8e5, A: 1e-11, Ku: 2.2e4, Ku_axis: [1, 0, 0]}",
                  "stages=[{hysteresis: {B: [[0.1, 0, 0], [-0.1, 0, 0], [0.1, 0, 0]], points: 21}}]"});
    EXPECT_EQ(column("step")[0], 1);
    EXPECT_NEAR(number(results["hysteresis.coercive_fields.0"]), -0.055, 1e-6);
    EXPECT_NEAR(number(results["hysteresis.coercive_fields.1"]), 0.055, 1e-6);
  }
  const Node biased = simulate(
      one_spin + Settings{"material={Ms: 8e5, Ku: 4e4, Ku_axis: [1, 0, 0]}",
                          "stages=[{hysteresis: {B: [[0.1, 0, 0.06], [-0.1, 0, 0.06]], points: 201}}]"});
  EXPECT_NEAR(number(biased["hysteresis.coercive_fields.0"]),
              -0.1 * std::pow(1 - std::pow(0.6, 2.0 / 3), 1.5), 1e-3);
  EXPECT_NEAR(number(biased["hysteresis.remanence.0"]), 0.8, 1e-6);
}

TEST_F(MagnetDynamicsParallel, TheMinimiserCopesWithAWeakRegionOrSaysWhyNot) {
  const Settings set{"mesh={cells: [7, 5, 1], spacing: 3e-9}", "initial={m: [1, 0.1, 0]}",
                     "field={B: [0.1, 0.005, 0]}", "regions.weak={shape: i == 3, material: {Ms: 2e4}}",
                     "stages=[{minimize: {max_iterations: 3000}}]"};
  EXPECT_LE(number(simulate(set)["max_torque"]), 0.01);
  EXPECT_THAT(failure_of([&] {
                simulate(set + Settings{"precision=single", "regions.weak.material.Ms=1"});
              }).what(),
              HasSubstr("precision: double"));
}

TEST_F(MagnetDynamicsParallel, NoiseFollowsFromTheSeedOnAnyMeshAndRanks) {
  const Settings hot = all_at_once + Settings{"temperature=300 + 10*i",
                                              "stages=[{run: {steps: 20, dt: 1e-14, average_from: 5}}]"};
  const Node results = simulate(hot);
  const Triple m = triple_of(results["m"]);
  EXPECT_THAT(m, Pointwise(DoubleNear(1e-7), Triple{0.00932117, 0.09458538, -0.16720148}));
  EXPECT_EQ(number(results["samples"]), 16);
  EXPECT_EQ(triple_of(simulate(hot)["m"]), m);
  EXPECT_THAT(triple_of(simulate(hot + Settings{"precision=single"})["m"]), Pointwise(DoubleNear(1e-6), m));
  const Settings uniform = hot + Settings{"initial={m: [1, 0, 0]}"};
  EXPECT_NE(triple_of(simulate(uniform + Settings{"seed=1"})["m"]), triple_of(simulate(uniform)["m"]));
  for (const std::string drive : {"temperature=0", "zhang_li.P=0", "slonczewski.J=0", "spin_orbit.J=0"})
    EXPECT_THAT(triple_of(simulate(hot + Settings{drive})["m"]), Not(Pointwise(DoubleNear(1e-6), m)))
        << drive;
}

TEST_F(MagnetDynamicsParallel, HeunAndDormandPrinceAgreeWithEveryTermOn) {
  const auto with = [&](const std::string& method) {
    return triple_of(simulate(all_at_once + Settings{"stages=[{run: {time: 2e-13, " + method + "}}]"})["m"]);
  };
  // Heun's error falls with the square of the step.
  EXPECT_THAT(blend(4.0 / 3, with("dt: 2.5e-15"), -1.0 / 3, with("dt: 5e-15")),
              Pointwise(DoubleNear(1e-7), with("tolerance: 1e-10")));
}

TEST_F(MagnetDynamicsParallel, AResumedMagnetEqualsAnUnbrokenOneBitForBit) {
  for (const std::string precision : {"single", "double"}) {
    const Settings set =
        all_at_once +
        Settings{
            "precision=" + precision, "output.fields.steps=7",
            "stages=[{run: {steps: 6}}, {run: {steps: 4, dt: 1e-14, temperature: 300, average_from: 1}}, "
            "{minimize: {torque: 1.5e6}}, {hysteresis: {B: [[2, 0, 0], [0, 2, 0]], points: 3, torque: "
            "1e3}}]"};
    simulate(set);
    const Path broken = scratch / precision;
    int attempts = 1;
    while (run(micromagnetics::module(), small_magnet, broken, {set, true, false, "0:0.000000001"}) !=
               Exit::done &&
           attempts < 200)
      ++attempts;
    EXPECT_GT(attempts, 15);
    for (const char* file : {"series.csv", "final.ovf", "fields/step-000000007.ovf"})
      EXPECT_TRUE(read_file(broken / file) == read_file(scratch / "a" / file)) << file;
  }
}

TEST_F(MagnetDynamicsParallel, ABranchTakesOnItsOwnGeometry) {
  simulate({twisted_start});
  const Settings set{"geometry=j < 3",
                     "initial.checkpoint=" + (scratch / "a/checkpoints/step-000000000-stage-0.h5").string()};
  run(micromagnetics::module(), small_magnet, scratch / "b", {set});
  EXPECT_NEAR(number(read_summary(scratch / "b")["results.m.0"]),
              Inspection({twisted_start, "geometry=j < 3"}).row.at("mx"), 1e-15);
}

TEST_F(MagnetDynamicsParallel, RegionsAndCouplingsThatDoNothingAreWarnedOf) {
  simulate(
      {"regions={low: {shape: k == 0}, spacer: {shape: k == 1, material: {Ms: 0}}, high: {shape: k == 2}, "
       "far: {shape: x > 4}}",
       "couplings=[{between: [low, high], J: 1e-3}, {between: [high, rest], scale: 2}]"});
  const std::string log = read_file(scratch / "a/run.log");
  EXPECT_THAT(log,
              testing::AllOf(HasSubstr("'far' has no cells"), HasSubstr("'low' and 'high' do not touch")));
  EXPECT_THAT(log, Not(testing::AnyOf(HasSubstr("'spacer'"), HasSubstr("'rest'"))));
}

TEST_F(MagnetDynamicsParallel, AStateThatBlowsUpIsAFailure) {
  for (const std::string stage :
       {"{steps: 3, dt: 1e-14, field: {B: [0, 1e200, 0]}}", "{steps: 3, field: {B: [0, 1e200*t, 0]}}"})
    EXPECT_EQ(failure_of([&] {
                simulate({"output.series=off", "stages=[{run: " + stage + "}]"});
              }).status(),
              Exit::numerical_failure);
}

}  // namespace
}  // namespace karpos::test
