#include "lattice/module.hpp"

#include "base/text.hpp"
#include "lattice/bench.hpp"
#include "lattice/check.hpp"
#include "lattice/memory.hpp"
#include "lattice/simulation.hpp"
#include "parallel/backend.hpp"

namespace karpos::lattice {
namespace {

Key count_key(const std::string& name, const std::string& help, int least, const std::string& usual) {
  return Key::integer(name, help).at_least(least).at_most(1e7).defaults_to(usual);
}

Key lengths_key(const std::string& name, const std::string& help) {
  return Key::integer(name, help).at_least(1).at_most(4096).list(4);
}

Key gauge_key() {
  Key pattern = Key::file("", "");
  pattern.may_be_missing = true;
  const Key heatbath = Key::section(
      "heatbath", "or a quenched ensemble with Wilson's action, from unit links",
      {Key::real("beta", "the coupling").above(0).at_most(1e6).required(),
       count_key("thermalization", "steps before the first configuration", 1, "200"),
       count_key("configurations", "how many are measured", 1, "1"),
       count_key("separation", "steps between them", 1, "20"),
       count_key("overrelaxation", "such sweeps in a step, after the one of the heat bath", 0, "3")});
  return Key::section(
             "gauge", "the SU(3) fields",
             {Key::file("file", "a NERSC, ILDG or MILC file"),
              Key::either(
                  "files",
                  "or a list of them, or a pattern with * and ? in its last part, taken in numerical order",
                  {pattern, Key::file("", "").list(1, 50'000)}),
              heatbath, lengths_key("extents", "sites along x, y, z and t, where no file gives them"),
              Key::flag("skip_bad", "pass over a damaged file with a warning").defaults_to("false")})
      .exactly_one_of({"file", "files", "heatbath"});
}

Key quark_key() {
  return Key::section(
      "quark", "the Wilson-clover operator; without it only the fields are measured",
      {Key::real("kappa", "1 / (2 (4 + m0))").above(0).required(),
       Key::real("csw", "the clover coefficient; 0 for plain Wilson quarks").required(),
       Key::either("boundary_phases",
                   "what a quark gains around each axis, as a number or as [real, imaginary]",
                   {Key::real("", ""), Key::real("", "").list(2)})
           .list(4)
           .defaults_to("[1, 1, 1, -1]"),
       Key::choice("normalization", "kappa, as in MILC, divides correlators by (2 kappa)^2",
                   {"mass", "kappa"})
           .defaults_to("mass"),
       Key::real("heavier",
                 "more values of kappa, which share the multigrid set-up; their mesons are pion_1 and so on")
           .above(0)
           .list(0, 32)
           .defaults_to("[]")});
}

Key solver_key() {
  const Key multigrid = Key::section(
      "multigrid", "its settings",
      {lengths_key("blocks", "for each coarsening; by default 4^4, and then 2^4 on a large lattice")
           .list(1, 2),
       Key::integer("vectors", "near-null vectors on each level")
           .at_least(1)
           .at_most(MultigridSettings::most_vectors)
           .defaults_to("24"),
       Key::integer("setup_rounds", "rough solves for each vector").at_least(1).at_most(8).defaults_to("4"),
       count_key("setup_steps", "steps of BiCGStab in each", 1, "10"),
       count_key("smoothing", "steps of minimal residual in a cycle", 1, "6"),
       Key::real("coarse_tolerance", "of the solve on the next level")
           .above(0)
           .at_most(0.9)
           .defaults_to("0.1"),
       Key::integer("restart", "length of a cycle of the outer GMRES")
           .at_least(1)
           .at_most(200)
           .defaults_to("8")});
  return Key::section(
      "solver", "how propagators are found",
      {Key::choice("method", "auto turns to multigrid if BiCGStab is slow",
                   {"auto", "bicgstab", "cg", "multigrid"})
           .defaults_to("auto"),
       Key::real("rtol", "the true relative residual of each source")
           .at_least(1e-15)
           .at_most(0.5)
           .defaults_to("1e-12"),
       count_key("max_iterations", "the limit", 1, "20000"),
       Key::integer("batch",
                    "sources that are solved together: 12, 4 or 1; by default the most that fit in memory")
           .at_least(1)
           .at_most(all_sources),
       Key::flag("skip_unsolved", "leave a configuration out, with a warning, if its solve fails")
           .defaults_to("false"),
       multigrid.defaults_to("{}")});
}

Key measure_key() {
  const Key smearing = Key::section("smearing", "covariant steps within the time slice",
                                    {count_key("steps", "how many", 0, "20"),
                                     Key::real("weight", "of each neighbour").above(0).defaults_to("1")});
  const Key source = Key::section(
      "source", "where the quarks start",
      {Key::integer("point", "a site").at_least(0).at_most(4096).list(4).defaults_to("[0, 0, 0, 0]"),
       Key::real("gaussian", "the width w of a profile exp(-r^2 / w^2) around it, in Coulomb gauge").above(0),
       smearing});
  return Key::section(
      "measure", "correlators at zero momentum, with a point sink",
      {Key::choice("mesons", "axial joins the axial current to the pion", {"pion", "rho", "scalar", "axial"})
           .list(1, 4)
           .defaults_to("[pion, rho]"),
       source.defaults_to("{}")});
}

std::vector<Benchmark> benchmarks() {
  const auto ensemble = [](const std::string& name, int extent, const std::string& method) {
    const std::string quark =
        text("quark: {kappa: 0.134, csw: 1.769}, solver: {rtol: 1e-10, method: ", method, "}, ");
    return Benchmark{
        .name = text(name, ' ', extent, "^4"),
        .input = text("{module: lattice, ", method.empty() ? "" : quark, "gauge: {extents: [",
                      join(std::vector(4, extent), ", "), "], heatbath: {beta: 6, thermalization: 5}}}"),
        .check = method.empty() ? "plaquette" : "correlators.pion",
        .check_tolerance = method.empty() ? 1e-8 : 1e-7};
  };
  std::vector cases{ensemble("heat bath", 8, ""), ensemble("heat bath and bicgstab", 8, "bicgstab"),
                    ensemble("heat bath and multigrid", 8, "multigrid"),
                    ensemble("propagator", 6, "auto").as_whole_run(),
                    ensemble("propagator", 12, "auto").as_whole_run()};
  if (Backend::is_gpu())
    cases.insert(cases.end(),
                 {ensemble("heat bath", 24, ""), ensemble("heat bath and multigrid", 24, "multigrid")});
  return cases;
}

}  // namespace

Module module() {
  const Key analysis = Key::section(
      "analysis", "masses with jackknife errors",
      {count_key("bin", "configurations in a bin", 1, "1"),
       Key::integer("fit", "the first and last time; by default T/3 and T/2").at_least(0).list(2)});
  const Key saved = Key::section(
      "gauge", "leaves the last field as final.nersc or final.ildg",
      {Key::choice("format", "of the file", {"nersc", "ildg"}).required(),
       Key::choice("precision", "of its numbers", {"double", "single"}).defaults_to("double"),
       Key::integer("rows", "of each link in a NERSC file").at_least(2).at_most(3).defaults_to("3"),
       Key::flag("each", "also leave each configuration, as fields/step-N.nersc or .ildg")
           .defaults_to("false")});
  return {
      .name = "lattice",
      .help = "meson correlators and masses in lattice QCD; a step reads a file or updates the field",
      .work_unit = "site-steps",
      .keys = {gauge_key().required(), quark_key(), solver_key().defaults_to("{}"),
               measure_key().defaults_to("{}"), analysis.defaults_to("{}"),
               lengths_key("ranks", "parts along each axis; by default those with the least surface")},
      .stages = {Key::section("ensemble", "goes through the configurations", {})},
      .default_stages = "[{ensemble: {}}]",
      .outputs = {Cadence::key("correlators", "when correlators.csv is brought up to date")
                      .defaults_to("{steps: 1}")},
      .output_options = {saved},
      .files = {"final.nersc", "final.ildg"},
      .step_files = {".nersc", ".ildg"},
      .revisable = {"analysis", "gauge.files", "gauge.skip_bad", "gauge.heatbath.configurations", "solver"},
      .check = check_input,
      .memory = memory,
      .least_memory = least_memory,
      .memory_note = memory_note,
      .create = create_simulation,
      .benchmarks = benchmarks(),
      .time_kernels = time_kernels};
}

}  // namespace karpos::lattice
