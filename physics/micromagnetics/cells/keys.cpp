#include "micromagnetics/cells/keys.hpp"

#include "micromagnetics/cells/physics.hpp"
#include "micromagnetics/settings.hpp"
#include "run/module.hpp"

namespace karpos::micromagnetics::cells {
namespace {

Key position(const std::string& name, const std::string& help) { return Key::real(name, help).in("m"); }

Key sign_key(const std::string& name, const std::string& help) {
  return Key::integer(name, help + ", 1 or -1")
      .at_least(-1)
      .at_most(1)
      .checked_by([](const Node& sign, Diagnostics& diagnostics) {
        if (sign.integer() == 0) diagnostics.error(sign.location, "expected 1 or -1");
      });
}

Key mesh_key() {
  const Key spacing = position("spacing", "edges of a cell, or one for a cube").above(0);
  return Key::section(
             "mesh", "a box of cells",
             {Key::integer("cells", "cells along x, y and z").at_least(1).at_most(4e6).list(3).required(),
              position("size", "edges of the box").above(0).list(3),
              Key::either("spacing", spacing.help, {spacing, spacing.list(3)}).in("m"),
              position("origin", "the box's lowest corner").list(3).defaults_to("[0, 0, 0]"),
              Key::flag("periodic", "for each axis, whether the box repeats without end")
                  .list(3)
                  .defaults_to("[false, false, false]")})
      .exactly_one_of({"size", "spacing"});
}

Key shape_key(const std::string& name, const std::string& help) {
  const Key centre = position("center", "its middle; that of the mesh by default").list(3);
  const Key formula = Key::expression("where", "an expression that is not zero inside");
  const Key solids = Key::section(
      name, help,
      {Key::section("box", "a cuboid",
                    {position("min", "its lowest corner").list(3).required(),
                     position("max", "its highest corner").list(3).required()}),
       Key::section("cylinder", "a disc or a rod",
                    {centre, position("radius", "its radius").above(0).required(),
                     Key::choice("axis", "the direction of its axis", {"x", "y", "z"}).defaults_to("z"),
                     position("height", "its length along the axis; endless by default").above(0)}),
       Key::section(
           "ellipsoid", "a sphere or an ellipsoid",
           {centre, position("radii", "its half-axes along x, y and z").above(0).list(3).required()}),
       Key::integer("layers", "the first and last z index, from 0").at_least(0).list(2), formula});
  return Key::either(name,
                     help + ": an expression that is not zero inside, or what some shapes have in common",
                     {formula, solids});
}

std::vector<Key> material_keys() {
  return {Key::expression("Ms", "saturation magnetisation; 0 is vacuum").in("A/m").at_least(0),
          Key::expression("A", "exchange stiffness").in("J/m").at_least(0),
          Key::expression("alpha", "Gilbert damping").at_least(0),
          Key::expression("gamma0", "gyromagnetic ratio times mu0").in("m/(A s)").above(0),
          Key::expression("Ku", "uniaxial anisotropy").in("J/m^3"),
          Key::expression("Ku2", "its second-order constant").in("J/m^3"),
          Key::expression("Ku_axis", "its axis, of any length").list(3),
          Key::expression("K1", "cubic anisotropy").in("J/m^3"),
          Key::expression("K2", "its second-order constant").in("J/m^3"),
          Key::expression("cubic_axes", "two of the cube's axes, at right angles").list(3).list(2),
          Key::expression("D_interface", "interfacial DMI, with the normal along z").in("J/m^2"),
          Key::expression("D_bulk", "bulk DMI").in("J/m^2")};
}

Key base_material_key() {
  std::vector<Key> keys = material_keys();
  for (Key& key : keys) {
    if (key.name == "Ms") key = key.required();
    if (key.name == "gamma0") key = key.defaults_to("2.211e5");
    if (key.name == "cubic_axes") key = key.defaults_to("[[1, 0, 0], [0, 1, 0]]");
  }
  return Key::section("material", "the constants, which may vary in space; a term that is not named is off",
                      keys);
}

Key regions_key() {
  return Key::dictionary(
      "regions", "named parts of the magnet; where they overlap, the later one holds",
      Key::section(
          "", "",
          {shape_key("shape", "its cells").required(),
           Key::section("material", "constants that differ there", material_keys()),
           Key::expression("m", "the direction there at the start, in place of `initial`").list(3)}));
}

Key couplings_key() {
  return Key::section(
             "couplings", "bonds between touching cells of two regions, in place of the harmonic mean",
             {Key::anything("between", "two names; `rest` is what lies in no region").required(),
              Key::real("scale", "factor on the exchange"),
              Key::real("A", "exchange stiffness of the bonds; negative couples antiparallel").in("J/m"),
              Key::real("J", "interlayer coupling: the energy is J (1 - m1.m2) for each area").in("J/m^2"),
              Key::real("D_interface", "interfacial DMI of the bonds").in("J/m^2"),
              Key::real("D_bulk", "bulk DMI of the bonds").in("J/m^2")})
      .at_most_one_of({"scale", "A", "J"})
      .list(0, 100'000);
}

Key initial_key() {
  const Key centre = position("center", "x and y of the core; the mesh's middle by default").list(2, 3);
  return Key::one_of(
      "initial", "the magnetisation at the start",
      {Key::expression("m", "its direction, of any length").list(3),
       Key::file("file", "an OVF file with this mesh's cell counts; its zero vectors are vacuum"),
       Key::file("stretched_file", "an OVF file of any cell counts, stretched over the mesh"),
       Key::flag("random", "a random direction in each cell, from the seed"),
       Key::section("vortex", "a vortex about z",
                    {centre, sign_key("circulation", "counter-clockwise or not").defaults_to("1"),
                     sign_key("polarity", "mz in the core").defaults_to("1"),
                     position("radius", "of the core; two cells by default").above(0)}),
       Key::section(
           "skyrmion", "a skyrmion about z",
           {centre, position("radius", "where mz is 0").above(0).required(),
            position("width", "of its wall; a quarter of the radius by default").above(0),
            sign_key("polarity", "mz in the core").defaults_to("-1"),
            Key::real("helicity", "angle from outwards to m in the wall: 0 or pi is Neel, pi/2 Bloch")
                .in("rad")
                .defaults_to("0")}),
       Key::section("wall", "a wall of 180 degrees",
                    {Key::real("from", "m on the low side").list(3).required(),
                     Key::real("through", "m in the wall").list(3).required(),
                     position("width", "delta in tanh(x / delta)").above(0).required(),
                     position("position", "where it is; the mesh's middle by default"),
                     Key::choice("axis", "the direction across it", {"x", "y", "z"}).defaults_to("x")})});
}

/// What acts in `run` stages alone, for the whole run or in one stage.
std::vector<Key> drive_keys(const std::string& suffix) {
  const Key current = Key::expression("J", "current density").in("A/m^2").required();
  const Key thickness = position("thickness", "of the free layer; that of the mesh by default").above(0);
  return {
      Key::expression("temperature", "temperature of Brown's field" + suffix).in("K").at_least(0),
      Key::section("zhang_li", "torque of a current in the magnet" + suffix,
                   {Key::expression("u", "spin drift velocity").in("m/s").list(3),
                    Key::expression("J", "conventional current density").in("A/m^2").list(3),
                    Key::expression("P", "its polarisation, with J"),
                    Key::expression("beta", "non-adiabaticity").defaults_to("0")})
          .exactly_one_of({"u", "J"}),
      Key::section("slonczewski", "torque of a current through a polariser; J > 0 pulls m towards p" + suffix,
                   {current, Key::expression("p", "direction of the polariser").list(3).required(),
                    Key::expression("P", "polarisation").required(),
                    Key::expression("Lambda", "asymmetry").above(0).defaults_to("1"),
                    Key::expression("epsilon_prime", "efficiency of the field-like torque").defaults_to("0"),
                    thickness}),
      Key::section("spin_orbit", "torque of a current in a neighbouring metal" + suffix,
                   {current, Key::expression("p", "direction of the spins").list(3).required(),
                    Key::expression("theta_SH", "spin Hall angle").required(),
                    Key::expression("field_like", "field-like over damping-like torque").defaults_to("0"),
                    thickness})};
}

std::vector<Key> descent_keys() {
  return {Key::real("torque", "it ends once |m x H| is below this in every cell")
              .in("A/m")
              .above(0)
              .defaults_to("0.01"),
          Key::integer("max_iterations", "it fails after so many").at_least(1).defaults_to("100000"),
          field_key("replaces the applied field for this stage")};
}

void append(std::vector<Key>& keys, const std::vector<Key>& more) {
  keys.insert(keys.end(), more.begin(), more.end());
}

}  // namespace

std::vector<Key> top_keys() {
  std::vector keys{
      Key::choice("model", "the equations; llg3d has keys of its own, under micromagnetics.llg3d",
                  {"cells", "llg3d"})
          .defaults_to("cells"),
      mesh_key().required(),
      shape_key("geometry", "the cells that are not vacuum"),
      base_material_key().required(),
      regions_key(),
      couplings_key(),
      Key::flag("demag", "the demagnetising field").defaults_to("true"),
      Key::choice("dmi_boundary", "DMI at a surface: open, as in OOMMF, or with mumax3's ghost cells",
                  {"open", "ghost"})
          .defaults_to("open"),
      field_key("applied field")};
  append(keys, drive_keys(""));
  keys.push_back(initial_key().defaults_to("{m: [1, 0, 0]}"));
  return keys;
}

std::vector<Key> stage_keys() {
  std::vector run{
      Key::choice("method", "heun if dt is given, and otherwise dormand_prince", {"dormand_prince", "heun"}),
      Key::real("dt", "the fixed step of heun, which a temperature needs").in("s").above(0),
      Key::real("tolerance", "dormand_prince's largest error in m for each step")
          .above(0)
          .at_most(0.1)
          .defaults_to(usual_tolerance),
      Key::real("max_dt", "its longest step: 1e-10 by default, or 1e-12 if a drive varies in time")
          .in("s")
          .above(0),
      Key::integer("average_from", "step of the stage at which heun starts a time average of m").at_least(0),
      Key::real("alpha", "replaces the damping everywhere for this stage").at_least(0),
      field_key("replaces the applied field for this stage")};
  append(run, drive_keys(", for this stage"));

  std::vector loop{
      Key::real("B", "corners of the path, added to the applied field").in("T").list(3).list(2, 1000),
      Key::real("H", "the same as field strengths").in("A/m").list(3).list(2, 1000),
      Key::integer("points", "fields from one corner to the next, both included")
          .at_least(2)
          .at_most(1e6)
          .required()};
  append(loop, descent_keys());
  return {timed_stage("run", "steps in time", "s", run),
          Key::section("minimize", "descends to the nearest minimum of the energy", descent_keys()),
          Key::section("hysteresis", "minimises at each field of a path; a field is a step", loop)
              .exactly_one_of({"B", "H"})};
}

std::vector<Key> output_keys() {
  const std::string help = "an OVF file of M beside each snapshot, and final.ovf";
  const Key format =
      Key::section("ovf", help,
                   {Key::integer("version", "of OVF").at_least(1).at_most(2).defaults_to("2"),
                    Key::choice("data", "how values are stored; binary of the run's precision by default",
                                {"binary4", "binary8", "text"})});
  return {Key::either("ovf", help, {Key::flag("ovf", help), format}).defaults_to("true"),
          Key::choice("terms", "fields H_NAME that snapshots hold besides m",
                      {term_names.begin(), term_names.end()})
              .list(0, term_names.size())};
}

}  // namespace karpos::micromagnetics::cells
