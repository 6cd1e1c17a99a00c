// Meshes that are stored with their axes in another order.
#include "base/text.hpp"
#include "hydro/fixture.hpp"

namespace karpos::test {
namespace {

using TurnedGasParallel = HydroFixture;
using Cells = std::vector<int>;

/// In three steps, a corner of the mesh cannot tell how far away the other walls are.
const std::string corner = R"yaml(module: hydro
mesh: {}
initial:
  density: "1 + (i < 4 && j < 4 && k < 4) * (i/3 + j/5 + k/7)"
  pressure: "1 + (i < 4 && j < 3 && k < 4) * (2 + sin(i + 2*j + 3*k))"
stages: [{run: {steps: 3}}]
output: {series: {steps: 1}, checkpoint: off}
)yaml";

std::vector<std::string> settings_for(const std::string& scheme, const Cells& cells) {
  std::vector<std::string> sizes, sides, velocity, gauge, gravity;
  for (std::size_t axis = 0; axis < cells.size(); ++axis) {
    sizes.push_back(text(cells[axis] * (axis + 4.0) / 4));
    sides.push_back(text("xyz"[axis], ": wall"));
    velocity.push_back(text("'(i == 2 && j == 1 && k < 3) * ", axis == 1 ? 4 : 0.5 + axis, '\''));
    gauge.push_back(text(axis + 1.2));
    gravity.push_back(text(0.01 * (axis + 1)));
  }
  const auto list = [](const auto& items) { return text('[', join(items, ", "), ']'); };
  std::vector set{"scheme=" + scheme, text("mesh={cells: ", list(cells), ", size: ", list(sizes), '}'),
                  text("boundaries={", join(sides, ", "), '}'), "initial.velocity=" + list(velocity),
                  "gauges.a=" + list(gauge)};
  if (scheme == "cloverleaf") {
    set.emplace_back("time_step={initial: 1}");
    return set;
  }
  set.insert(set.end(), {"gravity=" + list(gravity), "tracers={dye: i + 2*j + 3*k < 5}",
                         text("initial.deposit={energy: 2, center: ", list(gauge), ", radius: 1.9}")});
  return set;
}

TEST_F(TurnedGasParallel, ACornerIsTheSameInEveryOrderOfTheAxes) {
  constexpr int side = 8;
  for (const std::string scheme : {"godunov", "cloverleaf"}) {
    const auto observe = [&](const Cells& cells) {
      simulate(corner, settings_for(scheme, cells));
      std::map<std::string, std::vector<double>> seen;
      for (const char* column :
           {"dt", "dt_cause", "dt_i", "dt_j", "a_velocity_x", "a_velocity_y", "a_pressure"})
        seen[column] = series(column);
      for (const std::string name : {"density", "velocity", scheme == "godunov" ? "dye" : "pressure"}) {
        const int nodes = scheme == "cloverleaf" && name == "velocity" ? 1 : 0,
                  components = name == "velocity" ? 3 : 1;
        const auto whole = final_field(name, nodes == 1 ? "PointData" : "CellData");
        for (int row = 0; row < (cells.size() == 3 ? side * side : side); ++row) {
          const auto first = whole.begin() +
                             (row / side * (cells[1] + nodes) + row % side) * (cells[0] + nodes) * components;
          seen[name].insert(seen[name].end(), first, first + side * components);
        }
      }
      return seen;
    };
    // The first of each list keeps its order.
    for (const auto& meshes :
         {std::vector<Cells>{{15, 17}, {15, 31}},
          {{15, 15, 17}, {15, 31, 15}, {15, 15, 31}, {15, 32, 31}, {15, 31, 32}, {64, 15, 31}}}) {
      const auto expected = observe(meshes.front());
      for (const Cells& cells : std::span(meshes).subspan(1)) {
        SCOPED_TRACE(scheme + ' ' + join(cells, " x "));
        for (const auto& [name, values] : observe(cells))
          EXPECT_THAT(values, testing::Pointwise(testing::DoubleNear(1e-12), expected.at(name))) << name;
      }
    }
  }
}

TEST_F(TurnedGasParallel, StatesArePaintedAndTotalsNamedByTheInputsAxes) {
  const std::vector<std::string> narrow{"mesh={cells: [4, 12], size: [4, 24]}",
                                        "boundaries={x: wall, y: wall}", "stages.0.run.steps=0"};
  const auto with = [&](std::vector<std::string> more) {
    more.insert(more.begin(), narrow.begin(), narrow.end());
    return more;
  };
  simulate(corner,
           with({"scheme=cloverleaf", "gauges={in: [1.5, 19], out: [2.5, 19]}",
                 ("initial={states: [{density: 1, energy: 1}, {density: 3, energy: 1, velocity: [0, 2], "
                  "box: {lower: [1, 18], upper: [2, 20]}}]}")}));
  EXPECT_THAT((std::array{series("in_density")[0], series("out_density")[0], series("in_velocity_x")[0],
                          series("in_velocity_y")[0]}),
              testing::ElementsAre(3, 1, 0, 2));
  const Node results = simulate(
      corner, with({"initial={density: 1, pressure: 1, velocity: [0.5, 0]}", "stages.0.run={time: 1}",
                    "boundaries={x: periodic, y: [{inflow: {density: 1, pressure: 1, velocity: [0.5, 0]}}, "
                    "outflow]}"}));
  EXPECT_NEAR(number(results["momentum.0"]), 48, 1e-12);
  EXPECT_NEAR(number(results["momentum.1"]), 0, 1e-12);
}

TEST_F(TurnedGasParallel, AWallLetsNothingThroughBesideAnObliqueInflow) {
  const std::string inflow = "{inflow: {density: 1, pressure: 0.1, velocity: [5, 5]}}";
  for (const std::string cells : {"16, 16", "8, 32", "32, 8"}) {
    for (const std::string& sides :
         {"x: wall, y: [" + inflow + ", wall]", "y: wall, x: [" + inflow + ", wall]"}) {
      const std::string velocity = sides[0] == 'x' ? "1 - x/2 + 4*y, 5" : "5, 1 - y/2 + 4*x";
      const Node results =
          simulate(corner, {"mesh={size: [1, 1], cells: [" + cells + "]}", "boundaries={" + sides + '}',
                            "initial={density: 1, pressure: 0.1, velocity: [" + velocity + "]}",
                            "stages.0.run={time: 0.03}"});
      EXPECT_NEAR(number(results["mass"]), 1.15, 1e-13) << cells << "; " << sides;
    }
  }
}

TEST_F(TurnedGasParallel, ATallSquareDuctKeepsItsSymmetryToTheLastBit) {
  simulate(corner,
           {"mesh={cells: [16, 16, 40], size: [1, 1, 2]}", "boundaries={x: wall, y: wall, z: wall}",
            "initial={density: 1 + i*j/99, pressure: 'i + j + k < 9 ? 9 : 1'}", "stages.0.run.steps=12"});
  const auto density = final_field("density");
  std::vector<double> swapped(density.size());
  for (std::size_t cell = 0; cell < density.size(); ++cell)
    swapped[cell] = density[cell / 256 * 256 + cell % 16 * 16 + cell / 16 % 16];
  EXPECT_TRUE(density == swapped);
}

}  // namespace
}  // namespace karpos::test
