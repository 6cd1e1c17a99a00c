#include "hydro/module.hpp"

#include "base/text.hpp"
#include "hydro/check.hpp"
#include "hydro/cloverleaf/deck.hpp"
#include "hydro/problem.hpp"
#include "hydro/simulation.hpp"
#include "parallel/backend.hpp"

namespace karpos::hydro {
namespace {

/// One value for each axis of the mesh.
Key per_axis(const Key& key) { return key.list(1, 3); }

Key boundaries_key() {
  const Key inflow =
      Key::section("inflow", "gas of a fixed state outside",
                   {Key::real("density", "its density").above(0).required(),
                    Key::real("pressure", "its pressure").at_least(0).required(),
                    per_axis(Key::real("velocity", "its velocity")).required(),
                    Key::dictionary("tracers", "its share of each tracer, 0 by default", Key::real("", ""))});
  const std::vector forms{Key::choice("", "", {"wall", "outflow", "periodic"}),
                          Key::section("", "", {inflow.required()})};
  std::vector<Key> axes;
  axes.reserve(axis_names.size());
  for (const std::string& axis : axis_names) {
    axes.push_back(Key::either(axis, "both sides, or the lower and the upper",
                               {forms[0], forms[1], Key::either("", "", forms).list(2)}));
  }
  return Key::section("boundaries", "what lies past each end of each axis", axes);
}

Key states_key() {
  return Key::section("states",
                      "CloverLeaf's states: the first fills the mesh, and the others are painted over it",
                      {Key::real("density", "density").above(0).required(),
                       Key::real("energy", "internal energy per mass").at_least(0).required(),
                       per_axis(Key::real("velocity", "velocity, 0 by default")),
                       Key::section("box", "paint a rectangle or cuboid",
                                    {per_axis(Key::real("lower", "one corner")).required(),
                                     per_axis(Key::real("upper", "the other")).required()}),
                       Key::section("ball", "paint a circle or sphere",
                                    {per_axis(Key::real("center", "its centre")).required(),
                                     Key::real("radius", "its radius").at_least(0).required()}),
                       per_axis(Key::real("point", "paint the cell with this lower corner"))})
      .at_most_one_of({"box", "ball", "point"})
      .list(1, 1000);
}

Key initial_key() {
  const Key deposit =
      Key::section("deposit", "add an exact amount of internal energy",
                   {Key::real("energy", "the amount, within the mesh").at_least(0).required(),
                    per_axis(Key::real("center", "where")).required(),
                    Key::real("radius", "to the cells whose centres lie this near, or else the nearest")
                        .at_least(0)
                        .defaults_to("0")});
  Key initial =
      Key::section(
          "initial", "the gas at the start",
          {Key::expression("density", "density").above(0),
           Key::expression("pressure", "pressure").at_least(0),
           Key::expression("energy", "internal energy per mass, in place of the pressure").at_least(0),
           per_axis(Key::expression("velocity", "velocity, 0 by default")), deposit, states_key()})
          .at_most_one_of({"pressure", "energy", "states"});
  for (const char* key : {"density", "velocity", "deposit"})
    initial = initial.at_most_one_of({key, "states"});
  return initial;
}

Key time_step_key() {
  const auto positive = [](const char* name, const char* help) { return Key::real(name, help).above(0); };
  return Key::section(
      "time_step", "limits on the step",
      {positive("cfl", "godunov: the CFL number, 0.8 by default").at_most(1),
       positive("sound", "cloverleaf: safety factor for sound, 0.7 in 2D and 0.75 in 3D"),
       positive("flow", "cloverleaf: safety factor for the flow along an axis, 0.5"),
       positive("divergence", "cloverleaf: safety factor for the divergence, 0.7 in 2D and 0.5 in 3D"),
       positive("initial", "cloverleaf: the step that the first rises from, 0.1"),
       positive("rise", "cloverleaf: the most that a step may grow, 1.5 in 2D and 1.05 in 3D"),
       positive("maximum", "the longest step; 1 for cloverleaf"),
       Key::real("minimum",
                 "a shorter step stops the run; 1e-7 for cloverleaf, and else 1e-12 of the run's length")
           .at_least(0)});
}

std::vector<Benchmark> benchmarks() {
  const auto blast = [&](const std::string& scheme, int dimensions, int cells, int steps) {
    const auto vector = [&](auto value) {
      return text('[', join(std::vector(dimensions, value), ", "), ']');
    };
    return Benchmark{
        .name = text(scheme, ' ', cells, '^', dimensions),
        .input = text(
            "{module: hydro, scheme: ", scheme, ", mesh: {cells: ", vector(cells), ", size: ", vector(10),
            "}, boundaries: {x: wall, y: wall", dimensions == 3 ? ", z: wall" : "",
            "}, initial: {density: '1 + sin(x)/2', pressure: 'y < 2 ? 1 : 0.1'}, stages: [{run: {steps: ",
            steps, "}}]}"),
        .bytes_per_work = 16.0 * (dimensions + 2),
        .check = "kinetic_energy"};
  };
  std::vector cases{blast("cloverleaf", 2, 960, 10), blast("cloverleaf", 2, 1920, 4),
                    blast("cloverleaf", 3, 96, 4),   blast("godunov", 2, 960, 10),
                    blast("godunov", 3, 96, 4),      blast("godunov", 3, 256, 1)};
  cases.insert(cases.end(), {blast("godunov", 2, 256, 400).as_whole_run(),
                             blast("cloverleaf", 2, 960, 200).as_whole_run()});
  if (Backend::is_gpu())
    cases.insert(cases.end(), {blast("cloverleaf", 2, 7680, 4), blast("cloverleaf", 3, 256, 4),
                               blast("cloverleaf", 2, 3840, 1000).as_whole_run()});
  return cases;
}

}  // namespace

Module module() {
  return {
      .name = "hydro",
      .help =
          "shocks in an ideal gas, by a conservative Godunov scheme or as CloverLeaf does; any consistent "
          "units",
      .work_unit = "cell-steps",
      .keys =
          {Key::choice("scheme", "how the gas is advanced", {"godunov", "cloverleaf"}).defaults_to("godunov"),
           CellBox::key().required(),
           Key::section("gas", "an ideal gas",
                        {Key::real("gamma", "ratio of specific heats").above(1).defaults_to("1.4")})
               .defaults_to("{}"),
           boundaries_key().required(), initial_key().required(),
           per_axis(Key::real("gravity", "a uniform acceleration")),
           Key::dictionary("tracers", "passive tracers by name, each with its share of the mass at the start",
                           Key::expression("", "")),
           Key::dictionary("gauges", "positions by name; the state of the cell at each goes in the series",
                           per_axis(Key::real("", ""))),
           Key::section(
               "exact", "a solution to measure the final error against",
               {Key::expression("density", "its density"), Key::expression("pressure", "its pressure")}),
           time_step_key(),
           Key::integer("test_problem",
                        "cloverleaf: compare the final kinetic energy with that of this test problem")
               .at_least(1)},
      .stages = {Key::section("run", "steps until either limit is reached", length_keys(""))},
      .default_series = "{steps: 10}",
      .read_other_format = cloverleaf::read_deck,
      .check = check_input,
      .memory = memory,
      .create = create_simulation,
      .benchmarks = benchmarks()};
}

}  // namespace karpos::hydro
