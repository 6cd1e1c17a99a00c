// The fields and energies of the cell-centred model, and how the input builds a magnet.
#include "micromagnetics/cells/physics.hpp"
#include "micromagnetics/cells_fixture.hpp"

namespace karpos::test {
namespace {

using micromagnetics::cells::mu0;

const Settings every_term{
    "material={Ms: 8e5, A: 1.3e-11, alpha: 0.1, Ku: 5e5, Ku_axis: [1, 2, 2], K1: 4.8e4, "
    "cubic_axes: [[0.6, 0.8, 0], [-0.8, 0.6, 0]], D_interface: 3e-3}",
    "field.H=[1e4, -2e4, 3e4]", twisted_start};

TEST(TermsParallel, EachFieldAndEnergyMatchesOommf) {
  const Path file = reference_file("micromagnetics/cases/terms_8x6x4.csv");
  KARPOS_REQUIRE_REFERENCE(file)
  const auto rows = read_rows(file);
  for (const auto& [precision, tolerance] : {std::pair{"double", 1e-9}, {"single", 3e-6}}) {
    const Settings set = every_term + Settings{text("precision=", precision)};
    const Inspection found(set), bulk(set + Settings{"material.D_interface=0", "material.D_bulk=2e-3"});
    const auto expect = [&, fraction = tolerance](const Inspection& magnet, const std::string& term,
                                                  int first, double energy) {
      SCOPED_TRACE(term);
      EXPECT_NEAR(magnet.row.at("energy_" + term), energy, fraction * std::abs(energy));
      if (first == 0) return;
      std::vector<double> expected(3 * rows.size());
      for (const auto& row : rows)
        std::copy_n(row.begin() + first, 3,
                    expected.begin() + 3 * std::lround(row[0] + 8 * (row[1] + 6 * row[2])));
      expect_same_field(magnet.fields.at("H_" + term), expected, fraction);
    };
    expect(found, "exchange", 6, 1.182982447405e-18);
    expect(found, "uniaxial", 9, 9.635735883338e-19);
    expect(found, "cubic", 12, 2.865896104012e-20);
    expect(found, "zeeman", 0, -1.281330845598e-20);
    expect(found, "dmi", 15, 6.479105950256e-19);
    expect(bulk, "dmi", 18, -3.028292073641e-19);
    expect(found, "demag", 21, 3.551884031958e-19);
    expect_same_field({found.row.at("mx"), found.row.at("my"), found.row.at("mz")},
                      {0.612516681836, 0.207422188390, 0.081628139210}, tolerance);
  }
}

TEST(TermsParallel, EveryFieldIsTheGradientOfItsEnergy) {
  Dice dice(73);
  for (int trial = 0; trial < 8; ++trial) {
    const Settings set{
        ("material={Ms: 8e5 + 1e4*i, A: 1.3e-11 + 1e-12*j, Ku: 5e5, Ku2: 1e5 + 1e4*k, Ku_axis: [1, j, 2], "
         "K1: "
         "4e4, K2: -9e4, "
         "cubic_axes: [[cos(i), sin(i), 0], [0, 0, 1]], D_interface: 3e-3, D_bulk: 1e-3 * (j - 1.5)}"),
        "mesh.cells=[5, 4, 3]",
        "geometry=i + j + k != 4",
        "regions={top: {shape: {layers: [2, 2]}, material: {Ms: 4e5, D_interface: 1e-3}}}",
        "couplings=[{between: [top, rest], J: -1e-3, D_bulk: 2e-3}]",
        "field.B=[1e7*x, 0.1, 0]",
        text("dmi_boundary=", trial % 2 == 0 ? "open" : "ghost"),
        text("mesh.periodic=[", std::boolalpha, dice.coin(), ", ", dice.coin(), ", ", dice.coin(), ']')};
    const int i = 4 * dice.between(0, 1), j = dice.between(1, 3), k = i == 0 ? 0 : dice.between(0, 2),
              cell = i + 5 * (j + 4 * k);
    const auto nudged = [&](double angle) {
      const std::string polar =
          text("(0.4 + 0.3*i + 0.5*k + (i == ", i, " && j == ", j, " && k == ", k, ") * ", angle, ')');
      return Inspection(set + Settings{text("initial.m=[\"sin", polar, "*cos(j)\", \"sin", polar,
                                            "*sin(j)\", \"cos", polar, "\"]")});
    };
    const Inspection middle = nudged(0), up = nudged(1e-4), down = nudged(-1e-4);
    for (const std::string term : micromagnetics::cells::term_names) {
      double work = 0;
      for (int at = 3 * cell; at < 3 * cell + 3; ++at)
        work += middle.fields.at("H_" + term)[at] * (up.fields.at("m")[at] - down.fields.at("m")[at]);
      work *= mu0 * (k == 2 ? 4e5 : 8e5 + 1e4 * i) * 15e-27;
      EXPECT_NEAR(down.row.at("energy_" + term) - up.row.at("energy_" + term), work,
                  1e-6 * std::abs(work) + 1e-32)
          << term << trial;
    }
  }
}

TEST(TermsParallel, UniformBodiesHaveTheirDemagnetisingFactors) {
  const auto expect = [](const std::string& mesh, const Triple& factors, double tolerance) {
    const auto field = Inspection({"mesh=" + mesh, "initial.m=[1, 1, 1]"}).fields.at("H_demag");
    Triple found{};
    for (std::size_t at = 0; at < field.size(); ++at)
      found[at % 3] -= field[at] * std::sqrt(27.0) / 8e5 / static_cast<double>(field.size());
    EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(tolerance), factors)) << mesh;
  };
  expect("{cells: [13, 7, 3], size: [2e-8, 2e-8, 2e-8]}", {1.0 / 3, 1.0 / 3, 1.0 / 3}, 1e-10);
  expect("{cells: [40, 1, 1], size: [2e-8, 2e-8, 2e-8]}", {1.0 / 3, 1.0 / 3, 1.0 / 3}, 1e-10);
  expect("{cells: [5, 3, 4], size: [1e-8, 9e-9, 9e-9], periodic: [true, false, false]}", {0, 0.5, 0.5}, 1e-6);
  expect("{cells: [6, 6, 1], spacing: 2e-9, periodic: [false, false, true]}", {0.5, 0.5, 0}, 1e-6);
  expect("{cells: [7, 16, 2], spacing: 2e-9, periodic: [true, true, false]}", {0, 0, 1}, 1e-5);
  expect("{cells: [1, 9, 1], spacing: 2e-9, periodic: [true, false, true]}", {0, 1, 0}, 1e-5);
  expect("{cells: [3, 4, 5], spacing: 2e-9, periodic: [true, true, true]}", {0, 0, 0}, 1e-12);
}

TEST(TermsParallel, EndlessLayersHaveAFieldAcrossThemAlone) {
  for (const std::string cells : {"300, 1, 1", "120, 120, 1", "130, 9, 2"}) {
    const Inspection layers({"mesh={cells: [" + cells + "], spacing: 2e-9, periodic: [true, true, true]}",
                             "initial.m=[cos(i*i/50), sin(i*i/50), 0.5]"});
    std::vector<double> expected = layers.fields.at("m");
    for (std::size_t at = 0; at < expected.size(); ++at)
      expected[at] = at % 3 == 0 ? 8e5 * (layers.row.at("mx") - expected[at]) : 0;
    expect_same_field(layers.fields.at("H_demag"), expected, 2e-5);
  }
}

TEST(TermsParallel, APeriodicBoxIsTheSameAsTwoOfIt) {
  const Settings set =
      every_term + Settings{"initial.m=[sin(2*pi*i/3) + 0.3, cos(pi*j/2 + 1), sin(pi*k + 1) + cos(2*pi*i/3)]",
                            "mesh.cells=[3, 4, 2]"};
  for (const auto& [periodic, cells] : {std::pair{"true, false, false", "6, 4, 2"},
                                        {"true, true, false", "3, 8, 2"},
                                        {"false, true, true", "3, 4, 4"},
                                        {"true, true, true", "6, 4, 2"}}) {
    const Settings once = set + Settings{text("mesh.periodic=[", periodic, ']')};
    const Inspection small(once), large(once + Settings{text("mesh.cells=[", cells, ']')});
    for (const char* energy : {"energy_demag", "energy_exchange", "energy_dmi"})
      EXPECT_NEAR(large.row.at(energy), 2 * small.row.at(energy), 1e-5 * small.row.at("energy_demag"))
          << periodic << energy;
  }
}

TEST(TermsParallel, VacuumIsAMissingNeighbourWhateverItsConstants) {
  const Inspection alone(every_term + Settings{"mesh.cells=[5, 6, 3]"});
  for (const std::string cut : {"geometry=i < 5 && k < 3", "material.Ms=(i < 5 && k < 3) * 8e5",
                                "geometry={box: {min: [0, 0, 0], max: [9e-9, 1, 1]}, layers: [0, 2]}",
                                "regions.hole={shape: i > 4 || k > 2, material: {Ms: 0, A: 1e-10}}"}) {
    const Inspection carved(every_term + Settings{cut});
    for (const auto& [name, value] : alone.row)
      EXPECT_NEAR(carved.row.at(name), value, 1e-11 * std::abs(value)) << cut << name;
  }
}

TEST(TermsParallel, BulkDmiIsTheSameAlongEveryAxis) {
  for (const std::string rule : {"open", "ghost"}) {
    const Settings set{"material.D_bulk=2e-3", "mesh.spacing=2e-9", "dmi_boundary=" + rule};
    const Inspection along_x(set + Settings{"mesh.cells=[9, 1, 1]", "initial.m=[0.5, cos(i/3), sin(i/3)]"});
    const Inspection along_y(set + Settings{"mesh.cells=[1, 9, 1]", "initial.m=[sin(j/3), 0.5, cos(j/3)]"});
    const Inspection along_z(set + Settings{"mesh.cells=[1, 1, 9]", "initial.m=[cos(k/3), sin(k/3), 0.5]"});
    for (const char* name : {"energy_dmi", "energy_total", "max_torque"})
      expect_same_field({along_y.row.at(name), along_z.row.at(name)},
                        {along_x.row.at(name), along_x.row.at(name)}, 1e-12);
  }
}

TEST(TermsParallel, TheGhostRuleActsAlongAnAxisOfOneCell) {
  // Each of the four missing neighbours across x and y adds D^2 / (2 A mu0 Ms) times the part of m across its
  // w.
  const double each = 9e-6 / (2 * 1.3e-11 * mu0 * 8e5);
  const Inspection cell(
      {"mesh.cells=[1, 1, 1]", "material.D_interface=3e-3", "dmi_boundary=ghost", "initial.m=[0.6, 0, 0.8]"});
  expect_same_field(cell.fields.at("H_dmi"), {2 * each * 0.6, 0, 4 * each * 0.8}, 1e-14);
}

TEST(TermsParallel, BondsBetweenRegionsFollowTheirRule) {
  const Settings pair{
      "mesh.cells=[1, 2, 1]", "material.D_interface=1e-3", "initial.m=[0, 0, 1]",
      "regions.far={shape: j == 1, m: [0, 1, 0], material: {A: 3.9e-11, Ms: 4e5, D_interface: 3e-3}}"};
  const auto expect = [&](const std::string& coupling, double stiffness, double dmi) {
    const auto row = Inspection(pair + Settings{"couplings=[" + coupling + "]"}).row;
    EXPECT_NEAR(row.at("energy_exchange"), 15e-27 * stiffness * 2 / 6.25e-18, 1e-32) << coupling;
    EXPECT_NEAR(row.at("energy_dmi"), 15e-27 * dmi / 2.5e-9, 1e-32) << coupling;
    EXPECT_NEAR(row.at("mz"), 2.0 / 3, 1e-15);
    EXPECT_NEAR(row.at("far_my"), 1, 1e-15);
  };
  expect("", 1.95e-11, 1.5e-3);
  expect("{between: [rest, far], scale: 0.5, D_interface: -2e-3}", 0.975e-11, -2e-3);
  expect("{between: [far, rest], A: -1e-12}", -1e-12, 1.5e-3);
  expect("{between: [far, rest], J: 1e-3}", 1.25e-12, 1.5e-3);
  EXPECT_EQ(Inspection(pair + Settings{"regions.far.material.D_interface=-1e-3"}).row.at("energy_dmi"), 0);
  EXPECT_NEAR(Inspection(pair).row.at("max_angle"), std::numbers::pi / 2, 1e-15);
}

TEST(TermsParallel, DmiOfARegionActsThereAlone) {
  const Settings set{twisted_start, "mesh.cells=[8, 6, 1]"};
  const Inspection half(set + Settings{"material.D_bulk=2e-3", "geometry=i >= 4"});
  expect_same_field(Inspection(set + Settings{"regions.right={shape: i >= 4, material: {D_bulk: 2e-3}}"})
                        .fields.at("H_dmi"),
                    half.fields.at("H_dmi"), 1e-14);
}

TEST(TermsParallel, ShapesAndStartsAreWhatTheirNamesSay) {
  const Settings film{"mesh={cells: [50, 50, 1], spacing: 2e-9, origin: [-5e-8, 1e-8, 0]}", "demag=false"};
  const auto cells = [&](const std::string& shape) {
    const auto m = Inspection(film + Settings{"geometry=" + shape}).fields.at("m");
    return std::ranges::count(m, 1);
  };
  EXPECT_EQ(cells("{cylinder: {radius: 50e-9}}"), 1976);
  EXPECT_EQ(cells("{ellipsoid: {radii: [50e-9, 50e-9, 1e-9]}, where: x > 0}"), 988);
  EXPECT_EQ(cells("{cylinder: {radius: 1e-9, axis: x, height: 20e-9, center: [0, 11e-9, 1e-9]}}"), 10);
  const auto start = [&](const std::string& state) {
    return Inspection(film + Settings{"initial=" + state});
  };
  EXPECT_NEAR(start("{skyrmion: {radius: 15e-9}}").row.at("skyrmion_number"), -1, 1e-6);
  EXPECT_NEAR(start("{skyrmion: {radius: 15e-9, polarity: 1, helicity: pi/2}}").row.at("skyrmion_number"), 1,
              1e-6);
  const Inspection vortex = start("{vortex: {circulation: -1, polarity: -1}}");
  EXPECT_NEAR(vortex.row.at("skyrmion_number"), -0.5, 1e-6);
  EXPECT_NEAR(vortex.fields.at("m")[3 * 25], -1, 1e-3);
  EXPECT_NEAR(start("{wall: {from: [0, 0, 2], through: [1, 0, 1], width: 2e-9, axis: y, position: 85e-9}}")
                  .row.at("mz"),
              0.5, 1e-4);
  const Inspection random = start("{random: true}");
  EXPECT_LT(std::hypot(random.row.at("mx"), random.row.at("my"), random.row.at("mz")), 0.05);
  EXPECT_NE(Inspection(film + Settings{"initial={random: true}", "seed=1"}).row.at("mx"),
            random.row.at("mx"));
}

TEST(TermsParallel, MistakesAreNamed) {
  for (const auto& [setting, message] : std::vector<std::pair<std::string, std::string>>{
           {"model=lg3d", "the models are cells, llg3d"},
           {"mesh.spacing=[1e-9, 1e-9, 1]", "within a factor"},
           {"material.Ku=1e5", "'Ku' needs 'Ku_axis'"},
           {"material.A=1e-11 * (3 - j)", "'A' is negative in cell (0, 4, "},
           {"material.Ms=8e5 / i", "'Ms' is not finite in cell (0, "},
           {"material.Ms=8e5 + t", "cannot vary in time"},
           {"material.Ms=0", "no cell is magnetic"},
           {"material.cubic_axes=[[1, 0, 0], [1, 1, 0]]", "not at right angles"},
           {"geometry=x > 1", "no cell is magnetic"},
           {"geometry={}", "a shape needs"},
           {"regions={'a,b': {shape: 1}}", "cannot name a region"},
           {"couplings=[{between: [rest, top], J: 1}]", "no region 'top'"},
           {"initial.m=[i - 2, 0, 0]", "no direction in cell (2, "},
           {"initial={wall: {from: [1, 0, 0], through: [-2, 0, 0], width: 1e-9}}", "not in line"},
           {"zhang_li={J: [1e12, 0, 0]}", "takes 'P' with 'J'"},
           {"field.B=[1/t, 0, 0]", "not finite at t = 0"},
           {"stages=[{run: {steps: 1, temperature: 300}}]", "keep dt below"},
           {"stages=[{run: {steps: 1, dt: 1e-14, tolerance: 1e-7}}]", "keep to no tolerance"},
           {"stages=[{run: {steps: 1, dt: 1e-14, method: dormand_prince}}]", "heun's fixed step"}}) {
    EXPECT_THAT(magnet_errors({setting}), HasSubstr(message));
  }
  const auto warnings = [](const std::string& setting) {
    return join(job_of(micromagnetics::module(), small_magnet, {setting}).warnings(), "");
  };
  EXPECT_THAT(warnings("stages=[{run: {steps: 1, dt: 1e-12}}]"), HasSubstr("unstable"));
  EXPECT_THAT(warnings("mesh.spacing=2e-8"), HasSubstr("exchange length"));
  EXPECT_EQ(warnings("stages=[{run: {steps: 1, dt: 1e-14}}]"), "");
}

TEST(Terms, TheBenchmarkFilmIsForecastUnder250BytesACell) {
  const Job film =
      job_of(micromagnetics::module(), small_magnet, {"precision=single", "mesh.cells=[2048, 2048, 1]"});
  EXPECT_NEAR(film.memory() / (2048 * 2048), 170, 15);
}

}  // namespace
}  // namespace karpos::test
