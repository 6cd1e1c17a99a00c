#include "md/module.hpp"

#include <algorithm>

#include "md/benchmarks.hpp"
#include "md/check.hpp"
#include "md/files/frames.hpp"
#include "md/memory.hpp"
#include "md/model/builder.hpp"
#include "md/simulation.hpp"

namespace karpos::md {
namespace {

template <class Named>
std::vector<std::string> names_of(const Named& all) {
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), [](const auto& each) { return std::string(each.name); });
  return names;
}

Key system_key() {
  return Key::section(
             "system", "the atoms and their force field",
             {Key::file("data", "a LAMMPS data file, plain or gzipped"), lattice_key(), build_key(),
              Key::choice("atom_style",
                          "of the data file; needed where neither its hint nor its columns tell",
                          names_of(atom_styles)),
              Key::file("parameters",
                        "a file of LAMMPS's style and coefficient commands, such as SPICA's PARM.FILE"),
              Key::anything("commands", "more such commands, which come after the file's")
                  .list(0, 50'000)
                  .defaults_to("[]"),
              Key::integer("replicate", "copies of the box along each axis")
                  .at_least(1)
                  .at_most(1e4)
                  .list(3)
                  .defaults_to("[1, 1, 1]")})
      .exactly_one_of({"data", "lattice", "build"});
}

Key coulomb_key() {
  const Key splitting = Key::real("splitting", "the Ewald parameter g, an inverse length").above(0);
  const Key mesh = Key::integer("mesh", "points along each axis").at_least(1).at_most(1 << 16).list(3);
  const Key order = Key::integer("order", "points that a charge is spread on along each axis")
                        .at_least(Ewald::lowest_order)
                        .at_most(Ewald::highest_order);
  return Key::section(
             "coulomb", "the Ewald sum of a coul/long pair style; the accuracy chooses what is not given",
             {Key::real("accuracy", "RMS force error, over the force between unit charges at unit distance")
                  .at_least(1e-14)
                  .at_most(0.1)
                  .defaults_to("1e-6"),
              splitting, mesh, order.defaults_to("5"),
              Key::section("fixed", "the same, with nothing left to choose",
                           {splitting.required(), mesh.required(), order})})
      .at_most_one_of({"fixed", "splitting"})
      .at_most_one_of({"fixed", "mesh"});
}

Key neighbours_key() {
  return Key::section(
      "neighbors", "the lists, which are rebuilt before they can miss a pair",
      {Key::real("skin", "how far they reach past the cut-off; 2 Å, or 0.3 in lj units, by default")
           .at_least(0),
       Key::flag("clusters", "false gives a CPU the lists of a GPU, which are slower there, as a cross-check")
           .defaults_to("true")});
}

Key analysis_key() {
  return Key::section(
      "analysis", "means over the last stage",
      {Key::integer("every", "steps between samples").at_least(1).defaults_to("100"),
       Key::integer(
           "lipids",
           "in both leaflets; by default the molecules of 4 beads or more whose kind occurs 16 times or more")
           .at_least(0),
       Key::integer("rdf", "pairs of atom types that get their own g(r)")
           .at_least(1)
           .at_most(most_atom_types)
           .list(2)
           .list(0, 9)
           .defaults_to("[]")});
}

Key run_stage() {
  const Key thermostat = Key::section(
      "thermostat", "holds the temperature",
      {Key::schedule("temperature", "its target").at_least(0).required(),
       Key::real("tau", "its period, or Langevin's damping time").above(0).required(),
       Key::choice("method", "a chain of three, or friction and noise", {"nose_hoover", "langevin"})
           .defaults_to("nose_hoover")});
  const Key barostat = Key::section(
      "barostat", "holds the pressure",
      {Key::schedule("pressure", "its target").required(), Key::real("tau", "its period").above(0).required(),
       Key::choice("couple", "the axes that stretch together; xy is for a membrane", {"xyz", "xy", "none"})
           .required()});
  return timed_stage(
      "run", "moves the atoms, at constant energy unless a bath is named", "",
      {Key::real("dt", "the time step; by default 1 fs, or 0.005 in lj units").above(0),
       Key::real("initial_temperature", "first draw velocities of this temperature and no total momentum")
           .at_least(0),
       thermostat, barostat,
       Key::flag("zero_momentum", "remove the total momentum at every step").defaults_to("false"),
       Key::integer("average_from", "the step of the stage from which samples are taken")
           .at_least(0)
           .defaults_to("0")});
}

Key minimize_stage() {
  return Key::section(
      "minimize", "lowers the energy at constant volume, and keeps the velocities",
      {Key::real("force", "ends when no atom's is larger; by default 1, or 0.01 in metal units").above(0),
       Key::integer("steps", "or after so many, with a warning")
           .at_least(0)
           .at_most(1e14)
           .defaults_to("10000")});
}

}  // namespace

Module module() {
  return {
      .name = "md",
      .help = "molecular dynamics with SPICA or Lennard-Jones forces in a periodic box",
      .work_unit = "atom-steps",
      .precisions = {"double", "mixed", "single"},
      .keys = {Key::choice("units", "LAMMPS's system of units, for the files and for every key",
                           names_of(all_units))
                   .required(),
               system_key().required(), coulomb_key().defaults_to("{}"), neighbours_key().defaults_to("{}"),
               analysis_key().defaults_to("{}"),
               Key::section("initial", "where to start, if not as the system is given", {})},
      .stages = {run_stage(), minimize_stage()},
      .output_options = {Cadence::key("trajectory", "frames of the DCD and dump files").defaults_to("false"),
                         Key::choice("dcd", "the positions in the DCD file", {"unwrapped", "wrapped", "off"})
                             .defaults_to("unwrapped"),
                         Key::choice("dump", "the columns of the dump file; [] for no file", dump_columns)
                             .list(0, dump_columns.size())
                             .defaults_to("[id, mol, type, x, y, z, ix, iy, iz]")},
      .default_series = "{steps: 100}",
      .files = {data_name, profiles_name, rdf_name, dcd_name, dump_name},
      .check = check_input,
      .memory = memory,
      .create = create_simulation,
      .benchmarks = benchmarks()};
}

}  // namespace karpos::md
