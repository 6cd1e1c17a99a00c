// The methods, and every way in which a solve can end.
#include "solvers/systems.hpp"

namespace karpos::test {
namespace {

using Complex = std::complex<double>;
constexpr std::array methods{Method::cg, Method::bicgstab, Method::gmres, Method::fgmres};

Csr<double> square() { return Grid{{23, 19, 1}}.matrix(); }

/// A Laplacian whose links carry random phases: Hermitian, and positive definite.
Csr<Complex> with_phases(const Csr<double>& real) {
  Csr<Complex> matrix{real.offsets, real.columns, {}};
  for (int row = 0; row < real.rows(); ++row) {
    for (int entry = real.offsets[row]; entry < real.offsets[row + 1]; ++entry) {
      const int column = real.columns[entry];
      matrix.values.push_back(real.values[entry] *
                              std::polar(1.0, std::sin(1.0 * row * column) * (row - column)));
    }
  }
  return matrix;
}

TEST(KrylovParallel, EveryMethodWorksWithEveryPreconditionerInBothPrecisions) {
  const auto real = square();
  const auto complex = with_phases(real);
  for (const Method method : methods) {
    for (std::size_t kind = 1; kind < solvers::preconditioner_names.size(); ++kind) {
      for (const bool is_single : {false, true}) {
        const Options options{.method = method,
                              .preconditioner = static_cast<Preconditioner>(kind),
                              .single_precision = is_single};
        const auto solved = solve(real, options);
        EXPECT_THAT(solved, ConvergesWithin(200));
        EXPECT_EQ(solved.method.ends_with("single precision"), is_single) << solved.said();
        EXPECT_EQ(std::ssize(solved.history), solved.iterations);
        EXPECT_THAT(solve(complex, options), ConvergesWithin(200));
      }
    }
  }
}

TEST(KrylovParallel, ManyRightHandSidesGiveTheAnswersOfEachAlone) {
  const auto matrix = square();
  const int rows = matrix.rows();
  auto b = random_vector(11 * rows, 1);
  std::fill_n(b.begin() + 2 * rows, rows, 0);
  for (double& value : std::span(b).subspan(4 * rows, rows)) value *= 1e-40;
  for (const Method method : methods) {
    for (const auto kind : {Preconditioner::jacobi, Preconditioner::ilu, Preconditioner::amg}) {
      const auto all = solve(matrix, {method, kind}, b);
      const auto last = solve(matrix, {method, kind}, {b.end() - rows, b.end()});
      EXPECT_THAT(all, ConvergesWithin(1.5 * last.iterations + 2));
      EXPECT_THAT(last.x, testing::Pointwise(testing::DoubleNear(1e-6),
                                             std::vector(all.x.end() - rows, all.x.end())));
      EXPECT_EQ(norm(std::vector(all.x.begin() + 2 * rows, all.x.begin() + 3 * rows)), 0);
    }
  }
}

TEST(KrylovParallel, TheScaleOfTheSystemChangesNothing) {
  for (const Method method : methods) {
    for (const auto kind :
         {Preconditioner::none, Preconditioner::row_scaling_2, Preconditioner::ilu, Preconditioner::amg}) {
      const auto plain = solve(square(), {method, kind});
      for (const auto& [of_a, of_b] :
           {std::pair{1e-30, 1e-30}, {1e30, 1e30}, {-1e-170, 1e-40}, {1e170, 1e200}}) {
        auto matrix = square();
        for (double& value : matrix.values) value *= of_a;
        EXPECT_THAT(solve(matrix, {method, kind}, std::vector(matrix.rows(), of_b)),
                    ConvergesWithin(1.1 * plain.iterations + 1));
      }
    }
  }
}

TEST(KrylovParallel, AnExactPreconditionerEndsInOneIteration) {
  for (const Method method : methods) {
    EXPECT_THAT(solve(Grid{{90, 1, 1}}.matrix(), {method, Preconditioner::ilu}), ConvergesWithin(1));
    EXPECT_THAT(solve(dense({{2, 0}, {0, 5}}), {method, Preconditioner::jacobi}), ConvergesWithin(1));
    EXPECT_THAT(solve(dense({{3}}), {method}), ConvergesWithin(1));
  }
}

TEST(KrylovParallel, EachFailureHasItsName) {
  const auto outcome = [](const Csr<double>& matrix, const Options& options,
                          const std::vector<double>& b = {}) {
    const auto solved = solve(matrix, options, b);
    EXPECT_THAT(solved.reason, testing::StartsWith(std::string(name_of(solved.outcome))));
    return solved.outcome;
  };
  constexpr auto none = Preconditioner::none;
  for (const Method method : methods) {
    EXPECT_EQ(outcome(square(), {method, none, {.max_iterations = 3}}), Outcome::iteration_limit);
    EXPECT_EQ(outcome(square(), {method, Preconditioner::ilu, {.rtol = 1e-19}}), Outcome::stagnated);
  }
  EXPECT_EQ(outcome(dense({{1, 2}, {2, 1}}), {Method::cg, none}, {1, -1}), Outcome::indefinite_matrix);
  EXPECT_EQ(outcome(dense({{1, 0}, {0, -0.5}}), {Method::cg, Preconditioner::jacobi}),
            Outcome::indefinite_preconditioner);
  EXPECT_EQ(outcome(dense({{0, 1}, {-1, 0}}), {Method::bicgstab, none}), Outcome::breakdown);
  EXPECT_EQ(outcome(dense({{0, 1}, {1, 0}}), {Method::gmres, none, {}, 1}, {1, 0}), Outcome::stagnated);
  EXPECT_EQ(outcome(dense({{1, 0}, {NAN, 1}}), {}), Outcome::non_finite);
  EXPECT_EQ(outcome(dense({{1, 0}, {0, 1}}), {}, {1, INFINITY}), Outcome::non_finite);
  EXPECT_EQ(outcome(dense({{1e200}}), {}, {1e-200}), Outcome::non_finite);
  EXPECT_EQ(outcome(dense({{1, 0}, {0, 0}}), {}), Outcome::inconsistent);
  EXPECT_NE(outcome(dense({{1, 2}, {2, 4}}), {}), Outcome::converged);
}

TEST(KrylovParallel, AtTheLimitXIsTheLastIterate) {
  const auto matrix = square();
  const auto b = random_vector(matrix.rows(), 2);
  for (const Method method : methods) {
    const auto solved = solve(matrix, {method, Preconditioner::jacobi, {.max_iterations = 13}}, b);
    EXPECT_EQ(solved.iterations, 13);
    EXPECT_NEAR(solved.relative_residual, residual_of(matrix, b, solved.x), 1e-12);
    EXPECT_NEAR(solved.relative_residual, solved.history.back(), 1e-10);
  }
}

TEST(KrylovParallel, AnAbsoluteToleranceIsInTheUsersUnits) {
  auto matrix = square();
  for (double& value : matrix.values) value *= 1e12;
  const std::vector b(matrix.rows(), 1e6);
  const auto solved = solve(matrix, {.limits = {.rtol = 0, .atol = 1}}, b);
  EXPECT_TRUE(solved.converged());
  EXPECT_THAT(residual_of(matrix, b, solved.x) * norm(b), testing::AllOf(testing::Le(1), testing::Gt(1e-3)));
}

TEST(KrylovParallel, ASingularSystemIsSolvedIfItHasASolution) {
  for (const double velocity : {0.0, 0.5}) {
    const auto matrix = Grid{.points = {30, 25, 9}, .velocity = velocity, .is_insulated = true}.matrix();
    const auto b = times(matrix, random_vector(matrix.rows(), 3));
    EXPECT_TRUE(solve(matrix, {}, b).converged());
    EXPECT_THAT(solve(matrix, {.preconditioner = Preconditioner::amg}, b), ConvergesWithin(40));
    EXPECT_FALSE(solve(matrix, {.limits = {.max_iterations = 100}}).converged());
  }
  EXPECT_EQ(solve(Grid{.points = {9, 9, 1}, .is_insulated = true}.matrix()).outcome, Outcome::inconsistent);
  EXPECT_THAT(solve(dense({{2, 0, 1}, {0, 0, 0}, {1, 0, 3}}), {}, {1, 0, 1}), ConvergesWithin(3));
  EXPECT_THAT(solve(dense({{1, 2}, {2, 4}}), {}, {1, 2}), ConvergesWithin(3));
}

TEST(KrylovParallel, AutoFallsBackAndSaysSo) {
  const auto helmholtz = solve(Grid{.points = {30, 30, 1}, .shift = -0.7}.matrix());
  EXPECT_TRUE(helmholtz.converged());
  EXPECT_THAT(helmholtz.said(), testing::AllOf(HasSubstr("indefinite"), HasSubstr("trying")));
  EXPECT_TRUE(solve(dense({{0, 1}, {-1, 0}})).converged());
}

TEST(KrylovParallel, AutoSolvesWhatOnlyACompleteFactorCan) {
  const auto solved = solve(shuffled(Grid{.points = {70, 70, 1}, .shift = -1}.matrix(), 1));
  EXPECT_TRUE(solved.converged());
  EXPECT_EQ(solved.preconditioner, "lu");
}

TEST(KrylovParallel, AutoFindsADiagonalThatLiesOnOtherRanks) {
  const auto grid = Grid{.points = {210, 200, 1}, .shift = 3}.matrix();
  Csr<double> reversed = grid;
  for (int& column : reversed.columns) column = grid.rows() - 1 - column;
  EXPECT_THAT(solve(reversed), ConvergesWithin(12));
}

TEST(KrylovParallel, PenaltyRowsDoNotHideTheErrorInTheOthers) {
  for (const double penalty : {1e9, 1e30}) {
    auto matrix = Grid{.points = {40, 30, 1}, .is_insulated = true}.matrix();
    // Between two walls held at 1 and 40, x rises by 1 at each point.
    std::vector<double> b(matrix.rows()), expected;
    for (int row = 0; row < matrix.rows(); ++row) {
      expected.push_back(1 + row % 40);
      for (int entry = matrix.offsets[row]; entry < matrix.offsets[row + 1] && (row + 1) % 40 < 2; ++entry) {
        if (matrix.columns[entry] == row) matrix.values[entry] += penalty;
        b[row] = penalty * expected.back();
      }
    }
    for (const auto kind : {Preconditioner::automatic, Preconditioner::amg, Preconditioner::chebyshev}) {
      const auto solved = solve(matrix, {.preconditioner = kind}, b);
      EXPECT_THAT(solved, ConvergesWithin(kind == Preconditioner::amg ? 15 : 200));
      EXPECT_THAT(solved.x, testing::Pointwise(testing::DoubleNear(1e-5), expected));
    }
  }
}

TEST(KrylovParallel, AHugeTieDoesNotMakeAMatrixLookSymmetric) {
  auto matrix = Grid{.points = {30, 1, 1}, .velocity = 1}.matrix();
  for (const int entry : {0, 1, 2, 3}) matrix.values[entry] += entry % 3 == 0 ? 1e12 : -1e12;
  EXPECT_THAT(solve(matrix, {.limits = {.rtol = 1e-2}}).said(), HasSubstr("neither symmetric"));
}

TEST(KrylovParallel, AutoSolvesRandomSystems) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    Dice dice(seed);
    const int size = dice.between(1, 120), turn = dice.coin() ? dice.between(0, size) : 0;
    // Rows of very different sizes, whose largest entries may lie off the diagonal; columns may repeat.
    Csr<double> matrix;
    for (int row = 0; row < size; ++row) {
      const double scale = std::pow(10, dice.real(-2, 2));
      for (int count = dice.between(0, 5); count > 0; --count)
        matrix.add(dice.between(0, size - 1), scale * dice.normal());
      matrix.add((row + turn) % size, scale * (dice.coin() ? 2 : -2));
      matrix.end_row();
    }
    EXPECT_THAT(solve(matrix, {}, times(matrix, random_vector(size, seed))), ConvergesWithin(1000)) << seed;
  }
}

}  // namespace
}  // namespace karpos::test
