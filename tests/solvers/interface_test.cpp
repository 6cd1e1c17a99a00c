// `Solver`, as another program calls it.
#include "solvers/systems.hpp"

namespace karpos::test {
namespace {

using Solver = solvers::Solver<double>;

TEST(InterfaceParallel, NewValuesAndNewRightHandSidesReuseASolver) {
  const Grid small{{30, 20, 4}}, large{{50, 40, 30}};
  // Sorted rows, unsorted ones, and ones that are worth renumbering.
  for (Csr<double> matrix : {small.matrix(), shuffled(small.matrix(), 1), shuffled(large.matrix(), 2)}) {
    const auto rows = Partition::even(ranks(), matrix.rows());
    Solver solver(ranks(), share_of(matrix, rows).view(), {.preconditioner = Preconditioner::amg});
    for (int round = 0; round < 4; ++round) {
      if (round >= 2) {
        for (double& value : matrix.values) value *= value > 0 ? 1.01e9 : 1e9;
        solver.update_values(share_of(matrix, rows).values);
      }
      const auto b = random_vector(matrix.rows(), round);
      std::vector<double> x(rows.own());
      EXPECT_TRUE(solver.solve(share_of(b, rows), x).converged());
      EXPECT_LE(residual_of(matrix, b, whole_of(x, rows)), 1e-8);
      const auto again = solver.solve(share_of(b, rows), x);
      EXPECT_TRUE(again.converged());
      EXPECT_EQ(again.iterations, 0) << "the guess is good enough";
    }
  }
}

TEST(InterfaceParallel, ASolveThatIsHandedOnAtEveryStepKeepsItsBits) {
  const auto plain = Grid{{9, 8, 1}}.matrix(), flow = Grid{.points = {9, 8, 1}, .velocity = 2}.matrix(),
             indefinite = Grid{.points = {6, 5, 1}, .shift = -1.3}.matrix();
  auto pinned = plain;
  pinned.values.front() = 1e12;
  std::vector<std::tuple<Csr<double>, Options, int>> cases{
      {plain, {Method::cg, Preconditioner::none}, 11},
      {pinned, {Method::cg, Preconditioner::ilu}, 1},
      {flow, {Method::bicgstab, Preconditioner::jacobi}, 2},
      {flow,
       {.method = Method::bicgstab, .preconditioner = Preconditioner::ilu, .single_precision = true},
       1},
      {flow, {.method = Method::gmres, .preconditioner = Preconditioner::ilu, .restart = 4}, 2},
      {flow, {.method = Method::fgmres, .preconditioner = Preconditioner::chebyshev, .restart = 4}, 1},
      {flow, {Method::gmres, Preconditioner::none, {.max_iterations = 9}}, 1},
      {indefinite, {.preconditioner = Preconditioner::jacobi}, 1}};
  if (!Backend::is_gpu()) cases.emplace_back(Grid{{40, 30, 1}}.matrix(), Options(), 1);
  for (const auto& [matrix, options, columns] : cases) {
    auto whole_b = random_vector(matrix.rows() * columns, 3);
    whole_b.front() *= matrix.values.front();
    const auto unbroken = solve(matrix, options, whole_b);
    SCOPED_TRACE(text(unbroken.method, " with ", unbroken.preconditioner, '\n', unbroken.said()));

    const auto rows = Partition::even(ranks(), matrix.rows());
    const auto b = share_of(whole_b, rows);
    std::vector<double> x(b.size());
    std::string workings;
    solvers::Result result;
    // The last solver takes over a solve that has ended.
    for (int steps = 0, ended = 0; ended < 2 && steps < 1000; ++steps) {
      Solver solver(ranks(), share_of(matrix, rows).view(), options);
      solver.begin(b, x, columns, std::exchange(workings, {}));
      solver.advance();
      solver.copy_solution(x);
      solver.append_workings(workings);
      result = solver.result();
      ended += result.outcome == Outcome::running ? 0 : 1;
    }
    EXPECT_TRUE(whole_of(x, rows, columns) == unbroken.x);
    EXPECT_EQ(std::tie(result.history, result.iterations, result.operator_applications, result.reason,
                       result.relative_residual, result.method),
              std::tie(unbroken.history, unbroken.iterations, unbroken.operator_applications, unbroken.reason,
                       unbroken.relative_residual, unbroken.method));
  }
}

TEST(InterfaceParallel, TheLatestIterateCanBeTakenWithoutDisturbingTheSolve) {
  const auto matrix = Grid{{50, 40, 1}}.matrix();
  const auto rows = Partition::even(ranks(), matrix.rows());
  for (const Method method : {Method::cg, Method::bicgstab, Method::gmres}) {
    const Options options{method, Preconditioner::ilu};
    Solver solver(ranks(), share_of(matrix, rows).view(), options);
    std::vector<double> b(rows.own(), 1), x(rows.own());
    solver.begin(b, x);
    while (solver.result().outcome == Outcome::running) {
      solver.advance();
      solver.copy_solution(x);
      EXPECT_NEAR(residual_of(matrix, std::vector(matrix.rows(), 1.0), whole_of(x, rows)),
                  solver.result().history.back(), 1e-10);
    }
    EXPECT_TRUE(whole_of(x, rows) == solve(matrix, options).x);
  }
}

TEST(InterfaceParallel, AmgCoarsensOnceNewValuesLetIt) {
  const auto matrix = Grid{{60, 50, 1}}.matrix();
  const auto rows = Partition::even(ranks(), matrix.rows());
  Solver solver(ranks(), share_of(Grid{.points = {60, 50, 1}, .shift = 1e9}.matrix(), rows).view(),
                {.preconditioner = Preconditioner::amg});
  std::vector<double> b(rows.own(), 1), x(rows.own());
  EXPECT_TRUE(solver.solve(b, x).converged());
  solver.update_values(share_of(matrix, rows).values);
  EXPECT_LE(solver.solve(b, x).iterations, 15);
}

TEST(InterfaceParallel, RanksMayHoldAnyShareOrNone) {
  const auto matrix = Grid{{40, 30, 1}}.matrix();
  const int last = ranks().size() - 1, own = ranks().rank() == last ? 1200 - 7 * std::max(0, last - 1)
                                             : ranks().is_root()    ? 0
                                                                    : 7;
  const auto rows = Partition::of_counts(ranks(), own);
  for (const auto kind : {Preconditioner::amg, Preconditioner::ilu, Preconditioner::chebyshev}) {
    std::vector<double> x(own);
    EXPECT_TRUE(Solver(ranks(), share_of(matrix, rows).view(), {.preconditioner = kind})
                    .solve(std::vector(own, 1.0), x)
                    .converged());
    EXPECT_LE(residual_of(matrix, std::vector(1200, 1.0), whole_of(x, rows)), 1e-8);
  }
}

TEST(InterfaceParallel, ASolveRepeatsToTheLastBit) {
  const auto matrix = shuffled(Grid{.points = {50, 40, 30}, .velocity = 0.1}.matrix(), 3);
  const Options options{.preconditioner = Backend::is_gpu() ? Preconditioner::ilu : Preconditioner::amg};
  EXPECT_TRUE(solve(matrix, options).x == solve(matrix, options).x);
}

TEST(InterfaceParallel, WrongArgumentsOnOneRankThrowOnAll) {
  const Csr<double> right{{0, 1}, {ranks().rank()}, {1}};
  const auto cause = [&](const Csr<double>& wrong, const Options& options = {}) {
    const Error error =
        failure_of([&] { Solver(ranks(), (ranks().is_root() ? wrong : right).view(), options); });
    EXPECT_EQ(error.status(), Exit::bad_input);
    return error.cause();
  };
  EXPECT_THAT(cause({{}, {}, {}}), HasSubstr("one more than the rows"));
  EXPECT_THAT(cause({{1, 2}, {0}, {1}}), HasSubstr("must rise from 0"));
  EXPECT_THAT(cause({{0, 1}, {99}, {1}}), HasSubstr("must be square"));
  EXPECT_THAT(cause({{0, 1}, {0}, {1, 2}}), HasSubstr("equally many"));
  EXPECT_THAT(cause(right, {.limits = {.rtol = NAN}}), HasSubstr("rtol"));

  Solver solver(ranks(), right.view());
  std::vector<double> x(ranks().is_root() ? 2 : 1);
  EXPECT_THAT(failure_of([&] { solver.begin(x, x); }).cause(), HasSubstr("1 values for each"));
  EXPECT_THAT(failure_of([&] { solver.update_values(x); }).cause(), HasSubstr("has 1 values"));
  x.assign(1, 4);
  EXPECT_TRUE(solver.solve(x, x).converged());
}

}  // namespace
}  // namespace karpos::test
