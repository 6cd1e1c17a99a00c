#include <complex>
#include <numbers>

#include "lattice/fixture.hpp"
#include "lattice/gauge/files.hpp"

namespace karpos::test {
namespace {

struct MesonCase {
  std::string name, file, settings;
  std::vector<double> pion, rho, axial;
};

const std::string small_field = "lat.sample.l4444.ildg";
const std::vector<MesonCase> meson_cases{
    {"A",
     small_field,
     "quark: {kappa: 0.1, csw: 1.2, boundary_phases: [1, 1, 1, 1]}",
     {5.7631977410e-01, 1.7729016958e-02, 2.3127536774e-03, 1.6815682461e-02},
     {5.4046957558e-01, 1.5441025629e-02, 1.9307769659e-03, 1.4554470413e-02},
     {5.3587627027e-04, -1.4924387272e-02, -1.4675142307e-04, 1.3996901451e-02}},
    {"B",
     small_field,
     "quark: {kappa: 0.125, csw: 0}",
     {9.2328818484e-01, 5.7479352331e-02, 1.7003104764e-02, 5.2624621263e-02},
     {8.4618687661e-01, 4.9949280738e-02, 1.5396819165e-02, 4.5123130676e-02},
     {1.5631428917e-03, -4.1985887808e-02, -2.1279514286e-03, 3.6933503868e-02}},
    {"C",
     small_field,
     "quark: {kappa: 0.125, csw: 1.769}",
     {1.0848920574e+00, 9.7894015372e-02, 4.4762837821e-02, 9.1891230178e-02},
     {9.2166561725e-01, 7.0001248200e-02, 3.1852032813e-02, 6.4264300439e-02},
     {8.3381814708e-03, -6.0849278480e-02, -5.2091137410e-03, 5.2985713778e-02}},
    {"D",
     small_field,
     "quark: {kappa: 0.12, csw: 1.5, boundary_phases: [1, 1, 1, [0.5, sqrt(3)/2]]}\nmeasure: {source: "
     "{point: [1, 2, 3, 1]}}",
     {9.5388154451e-01, 6.7944538013e-02, 2.3736861529e-02, 6.5679916189e-02},
     {8.3669676744e-01, 5.1955018046e-02, 1.7126204459e-02, 4.8679642504e-02},
     {1.2405817656e-03, -4.6292395893e-02, -7.2941833886e-04, 4.2222977568e-02}},
    {"N",
     "wilson4444_3x3.nersc",
     "quark: {kappa: 0.141139, csw: 0}",
     {1.1942192219e+00, 9.1596063318e-02, 2.5136075026e-02, 9.1153086031e-02},
     {1.0181129640e+00, 6.6356412386e-02, 1.8627646663e-02, 6.6280292170e-02},
     {1.5728524150e-03, -4.5820670685e-02, -7.7277836703e-04, 4.5084098343e-02}},
    {"E",
     "lat.sample.l8888",
     "quark: {kappa: 0.134, csw: 1.769}",
     {1.3111620853e+00, 1.5484106451e-01, 4.1488062435e-02, 1.7787649574e-02, 1.1929676274e-02,
      1.5298277279e-02, 3.7065081303e-02, 1.4546210345e-01},
     {1.0024776966e+00, 7.5955365781e-02, 1.5976405359e-02, 6.1979252373e-03, 4.0091507560e-03,
      5.0579197934e-03, 1.3929368347e-02, 7.0022471284e-02},
     {6.2206074574e-03, -4.3598315729e-02, -8.9972384716e-03, -2.5125151471e-03, -3.3493459565e-04,
      1.5284756790e-03, 7.2751643072e-03, 4.8477930162e-02}}};

const std::string all_mesons = "measure.mesons=[pion, rho, axial, scalar]";

class MesonsParallel : public LatticeFixture {
 protected:
  Node expect_case(const MesonCase& given, std::vector<std::string> options) const {
    SCOPED_TRACE(given.name + ' ' + join(options, " "));
    options.push_back(all_mesons);
    Node results =
        run_lattice(text("gauge: {file: ", lattice_case(given.file), "}\n", given.settings), options);
    for (std::size_t time = 0; time < given.pion.size(); ++time) {
      EXPECT_NEAR(number(results["correlators.pion"].children[time]), given.pion[time],
                  1e-8 * given.pion[time]);
      EXPECT_NEAR(number(results["correlators.rho"].children[time]), given.rho[time], 1e-8 * given.rho[time]);
      EXPECT_NEAR(number(results["correlators.axial"].children[time]), given.axial[time],
                  1e-8 * given.pion[time]);
    }
    return results;
  }

  /// Links g(x) g(x + mu)^dagger for random g, which are unit links in another gauge.
  Path pure_gauge(const lattice::Coordinates& extents, bool is_random) const {
    using Matrix = std::array<std::complex<double>, 9>;
    const lattice::Layout layout(ranks(), extents, {});
    const auto turn_at = [&](const lattice::Coordinates& site) {
      Dice dice(layout.global_number(layout.wrapped(site)));
      Matrix turn{1, 0, 0, 0, 1, 0, 0, 0, 1};
      for (int row = 0; row < 3 && is_random; ++row) {
        const auto a = std::polar(0.6, dice.real(0, 7)), b = std::polar(0.8, dice.real(0, 7));
        for (int j = 0; j < 3; ++j) {
          auto &upper = turn[3 * row + j], &lower = turn[3 * ((row + 1) % 3) + j];
          std::tie(upper, lower) =
              std::pair(a * upper + b * lower, std::conj(a) * lower - std::conj(b) * upper);
        }
      }
      return turn;
    };
    std::vector<double> reals;
    lattice::for_each_site(layout.low, layout.size, [&](const lattice::Coordinates& site) {
      for (int axis = 0; axis < 4; ++axis) {
        auto next = site;
        ++next[axis];
        const Matrix here = turn_at(site), there = turn_at(next);
        for (int at = 0; at < 9; ++at) {
          std::complex<double> sum;
          for (int k = 0; k < 3; ++k) sum += here[at / 3 * 3 + k] * std::conj(there[at % 3 * 3 + k]);
          reals.insert(reals.end(), {sum.real(), sum.imag()});
        }
      }
    });
    lattice::write_links(scratch / "pure",
                         {.format = lattice::GaugeHeader::ildg, .extents = extents, .real_bytes = 8}, reals,
                         layout);
    return scratch / "pure";
  }
};

TEST_F(MesonsParallel, EverySolverGivesThePublishedCorrelators) {
  KARPOS_REQUIRE_REFERENCE(lattice_case(""));
  for (const MesonCase& given : std::span(meson_cases).first(5)) {
    for (const char* method : {"solver.method=auto", "solver.method=cg"}) expect_case(given, {method});
    expect_case(given, {"solver={method: multigrid, multigrid: {vectors: 7, setup_steps: 5}}"});
  }
}

TEST_F(MesonsParallel, AGaussianSourceInCoulombGaugeGivesMilcsCorrelators) {
  KARPOS_REQUIRE_REFERENCE(lattice_case(""));
  const Node found =
      run_lattice(text("gauge: {file: ", lattice_case(small_field), "}\n", meson_cases[0].settings),
                  {all_mesons, "quark.normalization=kappa", "measure.source.gaussian=1.5"})["correlators"];
  for (const auto& [meson, values] : {std::pair{"pion", std::array{282.1280, 17.83301, 3.974405, 16.84038}},
                                      {"rho", {267.8359, 16.26791, 3.620223, 15.37598}},
                                      {"scalar", {257.9199, 2.702611, 2.826722, 2.770272}}}) {
    for (int time = 0; time < 4; ++time)
      EXPECT_NEAR(number(found[meson].children[time]) / values[time], 1, 1e-4) << meson;
  }
}

TEST_F(MesonsParallel, NarrowerBatchesGiveTheSameCorrelatorsInAsFewSteps) {
  KARPOS_REQUIRE_REFERENCE(lattice_case(""));
  for (const char* solver : {"solver.method=bicgstab", "solver.method=cg",
                             "solver={method: multigrid, multigrid: {vectors: 7, setup_steps: 5, blocks: "
                             "[[2, 2, 2, 1], [2, 2, 1, 1]]}}"}) {
    const double steps = number(expect_case(meson_cases[3], {solver})["iterations"]);
    for (const char* batch : {"solver.batch=4", "solver.batch=1"})
      EXPECT_LT(number(expect_case(meson_cases[3], {solver, batch})["iterations"]), 1.3 * steps + 2);
  }
  expect_case(meson_cases[1], {"solver.batch=1"});
}

TEST_F(MesonsParallel, AnyAxisMayBeSplit) {
  KARPOS_REQUIRE_REFERENCE(lattice_case(""));
  for (int axis = 0; axis < 4 && ranks().size() <= 4; ++axis) {
    std::array parts{1, 1, 1, 1};
    parts[axis] = ranks().size();
    expect_case(meson_cases[3], {text("ranks=[", join(parts, ", "), ']'),
                                 "solver={method: multigrid, multigrid: {vectors: 5, setup_steps: 5}}"});
  }
}

/// The pion on unit links, antiperiodic in time.
double free_pion(const lattice::Coordinates& extents, double mass, int time) {
  double sum = 0;
  lattice::for_each_site({}, {extents[0], extents[1], extents[2], 1}, [&](lattice::Coordinates mode) {
    std::array<std::complex<double>, 5> parts{};
    for (mode[3] = 0; mode[3] < extents[3]; ++mode[3]) {
      std::array<double, 5> terms{0, 0, 0, 0, mass};
      double momentum = 0, squares = 0;
      for (int axis = 0; axis < 4; ++axis) {
        momentum = std::numbers::pi * (2 * mode[axis] + (axis == 3 ? 1 : 0)) / extents[axis];
        terms[axis] = std::sin(momentum);
        terms[4] += 1 - std::cos(momentum);
      }
      for (const double term : terms) squares += term * term;
      for (int part = 0; part < 5; ++part)
        parts[part] += std::polar(1.0, momentum * time) * terms[part] / (squares * extents[3]);
    }
    for (const auto& part : parts) sum += std::norm(part);
  });
  return 12 * sum / (extents[0] * extents[1] * extents[2]);
}

TEST_F(MesonsParallel, UnitLinksInAnyGaugeGiveTheFreePionOnOddAndUnequalLattices) {
  EXPECT_NEAR(free_pion({4, 4, 4, 8}, 0.5, 1), 4.0403714108e-02, 1e-11);
  for (const auto& [extents, solver] :
       {std::pair<lattice::Coordinates, const char*>{{3, 5, 2, 7}, "{method: bicgstab}"},
        {{3, 5, 2, 7}, "{method: cg}"},
        {{3, 5, 3, 7}, "{method: bicgstab, batch: 1}"},
        {{6, 2, 4, 12}, "{method: multigrid, multigrid: {vectors: 5, blocks: [[2, 2, 2, 2]]}}"},
        {{3, 6, 3, 12}, "{method: multigrid, multigrid: {vectors: 5}}"}}) {
    const Node results =
        run_lattice(text("gauge: {file: ", pure_gauge(extents, true), "}\nsolver: ", solver,
                         "\nquark: {kappa: 1/9, csw: 1.3, heavier: [0.1], normalization: kappa}"));
    for (int time = 0; time < extents[3]; ++time) {
      EXPECT_NEAR(number(results["correlators.pion"].children[time]) / free_pion(extents, 0.5, time),
                  4.5 * 4.5, 1e-7)
          << solver;
      EXPECT_NEAR(number(results["correlators.pion_1"].children[time]) / free_pion(extents, 1, time), 25,
                  1e-7)
          << solver;
    }
  }
}

TEST_F(MesonsParallel, SmearedSourcesDoNotDependOnTheGauge) {
  const auto mesons = [&](bool is_random, int steps) {
    return run_lattice(
        text("gauge: {file: ", pure_gauge({4, 6, 4, 4}, is_random), "}\nquark: {kappa: 0.1, csw: 0}\n",
             "measure: {source: {point: [3, 0, 1, 2], smearing: {steps: ", steps, "}}}"),
        {all_mesons})["correlators"];
  };
  const Node plain = mesons(false, 5), turned = mesons(true, 5);
  for (const Node& meson : plain.children)
    EXPECT_NEAR(number(turned[meson.key]["1"]), number(meson["1"]), 1e-12) << meson.key;
  EXPECT_LT(number(plain["pion.0"]), 0.1 * number(mesons(false, 0)["pion.0"]));
}

TEST_F(MesonsParallel, AHeavyQuarkIsRightOnTheFarthestSliceWithEverySolver) {
  const std::string yaml =
      "gauge: {extents: [2, 2, 2, 64], heatbath: {beta: 6, thermalization: 3}}\nquark: {kappa: 0.07, csw: "
      "1}\n";
  const Node tight = run_lattice(yaml + "solver: {method: cg, rtol: 1e-14}")["correlators.pion"];
  EXPECT_LT(number(tight["32"]), 1e-35);
  for (const char* solver : {"{}", "{method: multigrid, multigrid: {vectors: 4}}"}) {
    const Node found = run_lattice(text(yaml, "solver: ", solver))["correlators.pion"];
    for (int time = 0; time < 64; ++time)
      EXPECT_NEAR(number(found.children[time]) / number(tight.children[time]), 1, 1e-6) << solver;
  }
}

using Multigrid = MesonsParallel;

TEST_F(Multigrid, AutoTurnsToItForALightQuarkAloneAndToCgWhereNothingElseWorks) {
  run_lattice(
      "gauge: {extents: [12, 12, 8, 12], heatbath: {beta: 6, thermalization: 8, overrelaxation: 1}}\n"
      "quark: {kappa: 0.136, csw: 1.769}\nsolver: {rtol: 1e-6}\noutput: {gauge: {format: ildg}}");
  EXPECT_THAT(read_file(folder / "run.log"), HasSubstr("ending with multigrid"));
  run_lattice(text("gauge: {file: ", scratch.write("field", read_file(folder / "final.ildg")),
                   "}\nquark: {kappa: 0.1, csw: 1}"));
  EXPECT_THAT(read_file(folder / "run.log"), HasSubstr("ending with bicgstab"));
  run_lattice(
      "gauge: {extents: [4, 4, 4, 4], heatbath: {beta: 5, thermalization: 8}}\nquark: {kappa: 0.2, csw: "
      "1.769}");
  EXPECT_THAT(read_file(folder / "run.log"), HasSubstr("ending with cg"));
}

TEST_F(Multigrid, TakesFewStepsOnTwoLevelsAndOnThree) {
  KARPOS_REQUIRE_REFERENCE(lattice_case(""));
  EXPECT_GT(number(expect_case(meson_cases[5], {})["iterations"]), 100);
  EXPECT_LT(number(expect_case(meson_cases[5], {"solver.method=multigrid"})["iterations"]), 30);
  const std::string three_levels =
      "solver={method: multigrid, multigrid: {vectors: 12, blocks: [[2, 2, 2, 2], [2, 2, 2, 2]]}}";
  EXPECT_LT(number(expect_case(meson_cases[5], {three_levels})["iterations"]), 30);
}

TEST_F(Multigrid, ASolveThatFallsShortStopsTheRun) {
  const Error error = failure_of([&] {
    run_lattice(text("gauge: {file: ", pure_gauge({4, 4, 4, 4}, true),
                     "}\nquark: {kappa: 0.12, csw: 0}\nsolver: {max_iterations: 2}"));
  });
  EXPECT_EQ(error.status(), Exit::numerical_failure);
  EXPECT_THAT(error.what(), HasSubstr("iteration limit"));
}

}  // namespace
}  // namespace karpos::test
