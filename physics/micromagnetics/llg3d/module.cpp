#include "micromagnetics/llg3d/module.hpp"

#include "base/text.hpp"
#include "micromagnetics/curie.hpp"
#include "micromagnetics/llg3d/check.hpp"
#include "micromagnetics/llg3d/model.hpp"
#include "micromagnetics/llg3d/simulation.hpp"
#include "micromagnetics/settings.hpp"

namespace karpos::micromagnetics::llg3d {
namespace {

Key mesh_key() {
  return Key::section(
      "mesh", "a box of nodes, (nodes - 1) spacings long on each axis",
      {Key::integer("nodes", "nodes along x, y and z").at_least(1).at_most(1e8).list(3).required(),
       Key::real("spacing", "distance between nodes").in("m").above(0).required(),
       Key::real("origin", "where the first node is").in("m").list(3).defaults_to("[0, 0, 0]"),
       Key::flag("periodic",
                 "for each axis, whether the first node follows the last; if not, its ends mirror")
           .list(3)
           .defaults_to("[false, false, false]")});
}

Key material_key() {
  return Key::section("material", "a preset, your own constants, or a preset with some of them changed",
                      {Key::choice("preset", "constants of an element, as llg3d has them", preset_names()),
                       Key::real("Ms", "saturation magnetisation").in("A/m").above(0),
                       Key::real("A", "exchange stiffness").in("J/m").at_least(0),
                       Key::real("alpha", "damping, llg3d's lambda").at_least(0),
                       Key::real("lattice_constant",
                                 "llg3d's a_eff; the noise is that of temperature x spacing / a_eff")
                           .in("m")
                           .above(0),
                       Key::real("Ku", "uniaxial anisotropy").in("J/m^3"),
                       Key::real("Ku_axis", "its axis, x by default").list(3),
                       Key::real("K1", "cubic anisotropy").in("J/m^3"),
                       Key::real("K2", "its second-order constant, equal to K1 by default").in("J/m^3"),
                       Key::real("cubic_axes", "two of the cube's axes, at right angles; x and y by default")
                           .list(3)
                           .list(2)})
      .checked_by(check_material);
}

Key temperature_key(const std::string& help) {
  return Key::schedule("temperature", help).in("K").at_least(0);
}

Key initial_key() {
  return Key::one_of(
      "initial", "the magnetisation at the start",
      {Key::expression("m", "its direction, of any length").list(3),
       Key::integer("walls", "one domain wall across x, or two, of width sqrt(A/K)").at_least(1).at_most(2)});
}

Key run_stage() {
  return timed_stage("run", "Heun steps of fixed length", "s",
                     {Key::real("dt", "time step").in("s").above(0).defaults_to("1e-14"),
                      Key::integer("average_from", "step of the stage at which the time average starts")
                          .at_least(0)
                          .defaults_to("0"),
                      temperature_key("replaces the temperature for this stage"),
                      field_key("replaces the applied field for this stage")});
}

std::vector<Benchmark> benchmarks() {
  struct Size {
    std::vector<int> nodes;
    int steps;
  };
  std::vector<Benchmark> all;
  for (const auto& [nodes, steps] :
       {Size{{300, 21, 21}, 1000}, Size{{3000, 21, 21}, 100}, Size{{256, 256, 256}, 10}}) {
    for (const std::string precision : {"single", "double"}) {
      all.push_back({.name = text("llg3d ", join(nodes, "x"), ' ', precision),
                     .input = text("{module: micromagnetics, model: llg3d, precision: ", precision,
                                   ", mesh: {nodes: [", join(nodes, ", "),
                                   "], spacing: 1e-9}, material: {preset: cobalt}, temperature: 1100, ",
                                   "stages: [{run: {steps: ", steps, "}}]}"),
                     .bytes_per_work = precision == "single" ? 24.0 : 48.0,
                     .check = "mx",
                     // A GPU's own count, less the rims of its tiles.
                     .flops_per_work = 250});
    }
  }
  all.insert(all.end(), {all[1].as_whole_run(), all[3].as_whole_run({"stages.0.run.steps=300"})});
  return all;
}

}  // namespace

Module model() {
  return {.name = "micromagnetics",
          .help = "the llg3d package's model: a hot box of nodes, with no demagnetising field",
          .work_unit = "node-steps",
          .time_unit = "s",
          .precisions = {"double", "single"},
          .keys = {Key::choice("model", "the equations: llg3d is on nodes, with no demagnetising field",
                               {"llg3d"})
                       .required(),
                   mesh_key().required(), material_key().required(),
                   temperature_key("temperature of the noise").defaults_to("0"), field_key("applied field"),
                   initial_key().defaults_to("{m: [1, 0, 0]}")},
          .stages = {run_stage()},
          .outputs = {Cadence::key("profiles", "rows of profiles.csv, the mean of m over y and z at each x")
                          .defaults_to("true")},
          .check = check_input,
          .memory = memory,
          .create = create_simulation,
          .analyse_sweep = analyse_temperature_sweep,
          .benchmarks = benchmarks(),
          .model = "llg3d"};
}

}  // namespace karpos::micromagnetics::llg3d
