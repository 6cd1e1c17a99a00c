#include "micromagnetics/module.hpp"
#include "micromagnetics/spline.hpp"
#include "micromagnetics/walls.hpp"
#include "support/support.hpp"

namespace karpos::test {
namespace {

using namespace micromagnetics;

TEST(Spline, ReproducesAnyCubicAndFindsItsSteepestPoint) {
  Dice dice(15);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<double> x{0}, y;
    for (int more = dice.between(3, 9); more > 0; --more) x.push_back(x.back() + dice.real(0.2, 2));
    const double steepest = dice.real(0, x.back()), probe = dice.real(0, x.back());
    const auto cubic = [&](double at) { return std::pow(at - steepest, 3) - 5 * at; };
    std::transform(x.begin(), x.end(), std::back_inserter(y), cubic);
    const Spline spline(x, y);
    EXPECT_NEAR(spline(probe), cubic(probe), 1e-9);
    EXPECT_NEAR(spline.steepest_descent(), steepest, 1e-9);
  }
}

TEST(Spline, ItsSwingsPastABendAreNotTheSteepestDescent) {
  const Spline spline({1000, 1200, 1300, 1400, 1500, 1600, 1800}, {0.63, 0.50, 0.36, 0.19, -0.02, 0, 0});
  EXPECT_NEAR(spline.steepest_descent(), 1430, 30);
}

TEST(Wall, IsFittedThroughNoiseAndOnlyWhereThereIsOne) {
  Dice dice(16);
  for (int trial = 0; trial < 50; ++trial) {
    const Wall truth{dice.coin() ? 0.8 : -0.6, dice.real(50e-9, 150e-9), dice.real(3e-9, 15e-9)};
    Curve profile, noise;
    for (int i = 0; i < 200; ++i) {
      profile.x.push_back(i * 1e-9);
      noise.y.push_back(0.01 * dice.normal());
      profile.y.push_back(truth(i * 1e-9) + noise.y.back());
    }
    noise.x = profile.x;
    const Wall fitted = fit_wall(profile).value_or(Wall{});
    EXPECT_NEAR(fitted.position, truth.position, 0.3e-9);
    EXPECT_NEAR(fitted.width, truth.width, 0.5e-9);
    EXPECT_NEAR(fitted.amplitude, truth.amplitude, 0.01);
    EXPECT_FALSE(fit_wall(noise));
  }
}

/// A sweep whose m along -z falls fastest at 1000 K times `material.alpha`.
SweepAnalysis analyse(const std::string& sweep) {
  const Job job = job_of(module(),
                         "{module: micromagnetics, model: llg3d, mesh: {nodes: [2, 2, 2], spacing: 1e-9}, "
                         "material: {preset: iron, alpha: 1}, stages: [{run: {steps: 1}}], sweep: " +
                             sweep + "}");
  std::vector<SweepPoint> points;
  for (std::size_t run = 0; run < job.runs(); ++run) {
    const Node input = job.input(run).settings;
    const double m =
        0.5 -
        0.5 *
            std::tanh((input["temperature"].expression()({}) - 1000 * input["material.alpha"].real()) / 200);
    points.push_back(
        {input, job.swept_values(run), {{"m_average.0", 0}, {"m_average.1", 0}, {"m_average.2", -m}}});
  }
  return module().find_model("llg3d")->analyse_sweep(points);
}

TEST(Curie, EachCurveOfASweepHasItsOwn) {
  const auto analysis = analyse(
      "{material.alpha: [0.8, 1], seed: [1, 2], temperature: [1400, 400, 600, 700, 800, 900, 1000, 1100, "
      "1200]}");
  ASSERT_EQ(analysis.results.size(), 8);
  EXPECT_EQ(analysis.results[3].name, "curves.0.curie_temperature");
  EXPECT_NEAR(std::get<double>(analysis.results[3].value), 800, 2);
  EXPECT_NEAR(std::get<double>(analysis.results[7].value), 1000, 2);
}

TEST(Curie, FollowsTheTemperatureThatTheLastStageHad) {
  const auto by_constant =
      analyse("{constants.T: [6, 8, 10, 12, 14]}, constants: {T: 0}, temperature: 100*T");
  EXPECT_NEAR(std::get<double>(by_constant.results.at(2).value), 1000, 1e-6);
  EXPECT_TRUE(
      analyse("{temperature: [600, 800, 1200, 1400], stages.0.run.temperature: [300]}").results.empty());
}

TEST(Curie, IsNotGuessedFromTooLittle) {
  for (const char* sweep : {"{temperature: [100, 200, 300, 400]}", "{temperature: [500, 1000, 1500]}"}) {
    const auto analysis = analyse(sweep);
    EXPECT_TRUE(std::holds_alternative<std::monostate>(analysis.results.back().value));
    EXPECT_THAT(analysis.warnings, testing::ElementsAre(HasSubstr("no Curie temperature")));
  }
  EXPECT_TRUE(analyse("{seed: [1, 2]}").results.empty());
}

TEST(Examples, CobaltsCuriePointLiesBetween1300And1500K) {
  const Scratch scratch;
  run(module(), read_file("config/micromagnetics/curie.yaml"), scratch / "a");
  EXPECT_NEAR(number(read_summary(scratch / "a")["results.curie_temperature"]), 1400, 100);
  EXPECT_THAT(read_file(scratch / "a/report.html"), HasSubstr("Curie temperature 1"));
}

TEST(Examples, TheFieldPushesTheDomainWall) {
  const Scratch scratch;
  run(module(), read_file("config/micromagnetics/domain_wall.yaml"), scratch / "a");
  // The wall moves at alpha gamma mu0 H times its width of about 8 nm: 13 nm here, towards the domain along
  // -x.
  EXPECT_NEAR(number(read_summary(scratch / "a")["results.wall.position"]), 59.5e-9 - 13e-9, 3e-9);
}

TEST(Examples, ThePeriodicFilmSettlesOnItsEasyAxis) {
  const Scratch scratch;
  run(module(), read_file("config/micromagnetics/periodic_film.yaml"), scratch / "a");
  EXPECT_NEAR(number(read_summary(scratch / "a")["results.m.2"]), 1, 1e-8);
}

}  // namespace
}  // namespace karpos::test
