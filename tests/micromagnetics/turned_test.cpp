// Meshes that are stored with their axes in another order.
#include <algorithm>

#include "micromagnetics/cells_fixture.hpp"

namespace karpos::test {
namespace {

using TurnedMagnetParallel = MagnetTest;

/// The first keeps its order, and the others take every other one.
const std::vector<std::string> meshes{"5, 6, 4",   "5, 12, 4",  "5, 6, 11",
                                      "5, 13, 12", "5, 12, 13", "64, 6, 13"};

TEST_F(TurnedMagnetParallel, VacuumAroundAMagnetChangesNothing) {
  const Settings magnet{
      twisted_start,
      "geometry=i < 5 && j < 6 && k < 4 && i + j != 3",
      "material={Ms: 8e5 + 1e4*j, A: 1.3e-11 * (1 + k/9), alpha: 0.1, D_interface: 1e-3, D_bulk: 5e-4}",
      "regions.top={shape: k == 2 && j > 1, material: {Ms: 5e5}}",
      "field.B=[0.1*sin(1e8*y - 1e12*t), 1e7*z, 1e7*x*cos(1e12*t)]",
      "zhang_li={J: [1e12, 1e11*i, -2e12], P: 0.5, beta: 0.1}",
      "stages.0.run={steps: 5, dt: 2e-14}"};
  const auto observe = [&](const std::string& cells) {
    const Settings set = magnet + Settings{"mesh.cells=[" + cells + "]"};
    simulate(set);
    // The row comes by way of the OVF file.
    const Settings again = set + Settings{"initial={file: " + (scratch / "a/final.ovf").string() + '}'};
    return Inspection(again).row;
  };
  const auto expected = observe(meshes.front());
  for (const std::string& cells : std::span(meshes).subspan(1)) {
    for (const auto& [name, value] : observe(cells))
      EXPECT_NEAR(value, expected.at(name), 1e-10 * std::abs(expected.at(name))) << name << " on " << cells;
  }
}

/// On several ranks the first run cuts the wire along its length, and the second keeps its rows whole.
TEST_F(TurnedMagnetParallel, AWarmWireWithoutAStrayFieldIsTheSameInEveryCut) {
  const auto observe = [&](const std::string& demag) {
    simulate({"mesh.cells=[2, 3, 50]", "mesh.periodic=[false, false, true]", twisted_start, "demag=" + demag,
              "material={Ms: 1e-4 * (1 + k/50), A: 1e-21, alpha: 0.1, D_bulk: 1e-13}", "temperature=1e-7",
              "stages.0.run={steps: 5, dt: 2e-14}"});
    return column("my");
  };
  EXPECT_THAT(observe("false"), testing::Pointwise(testing::DoubleNear(1e-10), observe("true")));
}

TEST_F(TurnedMagnetParallel, Llg3dDoesNotMindWhichAxisIsWhich) {
  const std::string wire =
      "{module: micromagnetics, model: llg3d, material: {preset: cobalt}, stages: [{run: {steps: 20}}]}";
  std::vector<double> expected;
  std::string names = "ijk";
  do {
    // The axes named by a, b and c have 23, 11 and 4 nodes.
    const char a = names[0], b = names[1], c = names[2];
    const auto nodes = [&](char name) { return name == a ? 23 : name == b ? 11 : 4; };
    const auto wraps = [&](char name) { return name == b ? "true" : "false"; };
    const std::string mesh =
        text("mesh={spacing: 1e-9, nodes: [", nodes('i'), ", ", nodes('j'), ", ", nodes('k'),
             "], periodic: [", wraps('i'), ", ", wraps('j'), ", ", wraps('k'), "]}");
    simulate({mesh, text("initial.m=[cos(", a, "/3), sin(", b, " - ", c, "), 0.5]"), "output.series.steps=10",
              text("field.H=[1e6*cos(", a, " - 1e12*t), 1e5*", c, ", 1e6*sin(", b, ")]")},
             wire);
    if (expected.empty()) expected = column("my");
    EXPECT_THAT(column("my"), testing::Pointwise(testing::DoubleNear(1e-12), expected)) << names;

    simulate({mesh, "initial.m=[cos(i), sin(i), 0]", "stages.0.run.steps=0"}, wire);
    const auto profile = read_rows(scratch / "a/profiles.csv");
    ASSERT_EQ(profile.size(), nodes('i'));
    for (std::size_t i = 0; i < profile.size(); ++i)
      EXPECT_NEAR(profile[i].end()[-2], std::sin(i), 1e-12) << names;
  } while (std::ranges::next_permutation(names).found);
}

}  // namespace
}  // namespace karpos::test
