#include "solvers/module/module.hpp"

#include "parallel/backend.hpp"
#include "solvers/module/check.hpp"
#include "solvers/module/input.hpp"
#include "solvers/module/memory.hpp"
#include "solvers/module/simulation.hpp"

namespace karpos::linear_system {
namespace {

template <class Names>
Key choice_of(const std::string& name, const std::string& help, const Names& names) {
  return Key::choice(name, help, {names.begin(), names.end()}).defaults_to("auto");
}

Key matrix_key() {
  Key matrix =
      Key::section(
          "matrix", "the square matrix A",
          {Key::file("file", "a Matrix Market file, plain or gzipped"),
           Key::integer("poisson",
                        "or -div(k grad u) + v . grad u on a grid of this many points, spaced by 1, with u = "
                        "0 outside")
               .at_least(1)
               .at_most(solvers::Partition::most_rows)
               .list(1, 3),
           Key::expression("coefficient", "k, 1 by default; a face takes the harmonic mean").above(0),
           Key::expression("velocity", "v, differenced upwind").list(1, 3),
           Key::flag("shuffle", "number the points at random")})
          .exactly_one_of({"file", "poisson"});
  for (const char* key : {"coefficient", "velocity", "shuffle"})
    matrix = matrix.at_most_one_of({"file", key});
  return matrix;
}

Key solver_key() {
  constexpr int most_modes = solvers::AmgOptions::most_modes;
  const solvers::Options usual;
  const Key ilu = Key::section(
      "ilu", "incomplete factorisation",
      {Key::integer("levels", "levels of fill for `preconditioner: ilu`")
           .at_least(0)
           .at_most(1e9)
           .defaults_to(text(usual.ilu.levels)),
       Key::flag("shift", "after a bad pivot, enlarge the diagonal and try again").defaults_to("true"),
       Key::flag("permute", "where the diagonal has zeros, first move large entries onto it")
           .defaults_to("true")});
  const Key chebyshev = Key::section("chebyshev", "a polynomial in the matrix",
                                     {Key::integer("degree", "its steps")
                                          .at_least(1)
                                          .at_most(1000)
                                          .defaults_to(text(usual.chebyshev_degree))});
  const Key amg = Key::section(
      "amg", "smoothed-aggregation multigrid",
      {Key::real("threshold", "of a strong connection on the finest level")
           .at_least(0)
           .at_most(1)
           .defaults_to(text(usual.amg.threshold)),
       Key::integer("block_size", "unknowns of a node, which follow each other")
           .at_least(1)
           .at_most(most_modes)
           .defaults_to("1"),
       Key::file("near_null",
                 "a real Matrix Market file whose columns A nearly annihilates, such as rigid-body modes")});
  return Key::section("solver", "how to solve",
                      {choice_of("method", "the Krylov method", solvers::method_names),
                       choice_of("preconditioner", "what speeds it up", solvers::preconditioner_names),
                       Key::real("rtol", "converged when the norm of b - A x is at most this times that of b")
                           .at_least(0)
                           .defaults_to("1e-8"),
                       Key::real("atol", "or is at most this").at_least(0).defaults_to("0"),
                       Key::integer("max_iterations", "the limit, over all methods that are tried")
                           .at_least(0)
                           .at_most(1e9)
                           .defaults_to(text(usual.limits.max_iterations)),
                       Key::integer("restart", "length of a cycle of GMRES")
                           .at_least(1)
                           .at_most(solvers::Options::longest_restart)
                           .defaults_to(text(usual.restart)),
                       ilu.defaults_to("{}"), chebyshev.defaults_to("{}"), amg.defaults_to("{}")});
}

std::optional<Node> refuse_matrix(const std::shared_ptr<const Source>& source) {
  if (!lower_case(source->content.substr(0, 20)).starts_with("%%matrixmarket")) return std::nullopt;
  throw input_error(text("'", source->name, "' is a Matrix Market file; give it to 'karpos solve'"));
}

std::vector<Benchmark> benchmarks() {
  const auto solve = [](const std::string& name, int points, const std::string& matrix,
                        const std::string& solver, double bytes) {
    return Benchmark{.name = text(name, ' ', points, "^3"),
                     .input = text("{module: linear_system, matrix: {poisson: [", points, ", ", points, ", ",
                                   points, "], ", matrix, "}, solver: {", solver, "}}"),
                     .bytes_per_work = bytes,
                     .check = "solution_norm",
                     .flops_per_work = bytes > 0 ? 26.0 : 0,
                     .check_tolerance = 1e-6};
  };
  const std::string jumps = "coefficient: '10^(2*sin(7*floor(x/10) + 13*floor(y/10)^2 + 29*floor(z/10)^3))'",
                    smooth = "coefficient: '1.5 + sin(x/9 + y/7 + z/5)/3'",
                    flow = "velocity: ['2*sin(x/32)*cos(y/32)', '-2*cos(x/32)*sin(y/32)', 0]",
                    jacobi = "method: cg, preconditioner: jacobi";
  // An iteration of CG with Jacobi does 26 operations a row. It passes over 12 vectors, and 7 more where the
  // coefficients vary.
  std::vector<Benchmark> cases;
  const auto add_sized = [&](int points) {
    cases.insert(cases.end(), {solve("cg, jacobi", points, "", jacobi, 96),
                               solve("cg, jacobi, variable", points, smooth, jacobi, 152),
                               solve("poisson", points, "", "", 0)});
  };
  add_sized(100);
  cases.insert(cases.end(), {solve("jumps", 100, jumps, "", 0), solve("convection", 100, flow, "", 0),
                             solve("shuffled", 100, smooth + ", shuffle: true", "", 0)});
  cases.insert(cases.end(), {solve("poisson", 40, "", "", 0).as_whole_run(),
                             solve("poisson", 128, "", "", 0).as_whole_run()});
  if (Backend::is_gpu()) add_sized(256);
  return cases;
}

}  // namespace

Module module() {
  const Key rhs = Key::either(
      "rhs", "b: all ones; the row sums, so that x is all ones; or a file",
      {Key::choice("", "", {"ones", "row_sums"}),
       Key::section("", "",
                    {Key::file("file", "a Matrix Market file with a column for each system").required()})});
  return {.name = "linear_system",
          .help = "a sparse system A x = b, real or complex; a step is an iteration",
          .work_unit = "row-iterations",
          .precisions = {"double", "single"},
          .keys = {matrix_key().required(), rhs.defaults_to("ones"),
                   Key::file("guess", "a Matrix Market file with the x to start from"),
                   solver_key().defaults_to("{}")},
          .stages = {Key::section("solve", "iterates until the solve ends", {})},
          .default_stages = "[{solve: {}}]",
          .files = {solution_name, best_try_name},
          .command = Command{"solve",
                             "Solve a linear system from Matrix Market files, with no YAML",
                             {"matrix.file", "rhs.file"}},
          .read_other_format = refuse_matrix,
          .revisable = {"solver.rtol", "solver.atol", "solver.max_iterations"},
          .check = check_input,
          .memory = memory,
          .create = create_simulation,
          .benchmarks = benchmarks()};
}

}  // namespace karpos::linear_system
