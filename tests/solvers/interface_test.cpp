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
