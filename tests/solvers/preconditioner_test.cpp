#include "solvers/systems.hpp"

namespace karpos::test {
namespace {

const Options amg{.preconditioner = Preconditioner::amg};

Options ilu(const solvers::IluOptions& options, Method method = Method::gmres) {
  return {.method = method, .preconditioner = Preconditioner::ilu, .ilu = options};
}

TEST(DiagonalParallel, JacobiWarnsOfAZeroDiagonal) {
  const auto solved =
      solve(dense({{2, 1, 0}, {1, 0, 1}, {0, 1, 0}}), {Method::gmres, Preconditioner::jacobi});
  EXPECT_TRUE(solved.converged());
  EXPECT_THAT(solved.remarks.warnings, testing::ElementsAre(HasSubstr("row 2 and 1 other")));
}

TEST(DiagonalParallel, RowScalingUndoesAnyScaleOfADiagonal) {
  for (const auto kind :
       {Preconditioner::row_scaling_1, Preconditioner::row_scaling_2, Preconditioner::row_scaling_max})
    EXPECT_THAT(solve(dense({{1e-170, 0, 0}, {0, 3, 0}, {0, 0, 1e170}}), {Method::gmres, kind}),
                ConvergesWithin(1));
}

TEST(IluParallel, MoreFillTakesFewerIterationsAndAllOfItIsExact) {
  const auto matrix = Grid{.points = {21, 17, 1}, .velocity = 0.4}.matrix();
  std::int64_t before = 40;
  for (const int levels : {0, 1, 3}) {
    const auto solved = solve(matrix, ilu({levels}));
    EXPECT_THAT(solved, ConvergesWithin(before - 1));
    before = solved.iterations;
  }
  EXPECT_THAT(solve(shuffled(matrix, 1), ilu({matrix.rows()})), ConvergesWithin(1));
}

TEST(IluParallel, AZeroPivotIsNeverReplacedInSilence) {
  const auto swap = dense({{1, 0, 0}, {0, 0, 1}, {0, 1, 0}});
  const std::vector<double> b{1, 2, 3};
  const auto refused = solve(swap, ilu({.shift = false, .permute = false}), b);
  EXPECT_EQ(refused.outcome, Outcome::setup_failed);
  EXPECT_THAT(refused.reason, HasSubstr("row 2"));
  const auto shifted = solve(swap, ilu({.permute = false}), b), permuted = solve(swap, ilu({}), b);
  EXPECT_THAT(shifted, ConvergesWithin(3));
  EXPECT_THAT(shifted.said(), HasSubstr("shifted by 0.001"));
  EXPECT_THAT(permuted, ConvergesWithin(1));
  EXPECT_THAT(permuted.said(), HasSubstr("permuted"));
}

TEST(IluParallel, ConjugateGradientsGetPositivePivots) {
  // Kershaw's matrix is positive definite, but its last incomplete pivot is negative.
  const auto matrix = dense({{3, -2, 0, 2}, {-2, 3, -2, 0}, {0, -2, 3, -2}, {2, 0, -2, 3}});
  EXPECT_THAT(solve(matrix, ilu({.shift = false}, Method::cg)).reason, HasSubstr("row 4 is not positive"));
  EXPECT_THAT(solve(matrix, ilu({}, Method::cg)), ConvergesWithin(5));
}

TEST(IluParallel, ALargeSystemIsSubstitutedInParallel) {
  const auto matrix = Grid{{40, 36, 30}}.matrix();
  // PETSc takes 45 and 31 iterations on one rank.
  EXPECT_THAT(solve(matrix, ilu({}, Method::cg)), ConvergesWithin(ranks().size() == 1 ? 45 : 55));
  EXPECT_THAT(solve(matrix, ilu({1}, Method::cg)), ConvergesWithin(ranks().size() == 1 ? 31 : 50));
}

TEST(ChebyshevParallel, ItsDegreeDividesTheIterations) {
  const auto matrix = Grid{{50, 50, 1}}.matrix();
  const auto jacobi = solve(matrix, {Method::cg, Preconditioner::jacobi});
  for (const int degree : {4, 10}) {
    EXPECT_THAT(solve(matrix, {.method = Method::cg,
                               .preconditioner = Preconditioner::chebyshev,
                               .chebyshev_degree = degree}),
                ConvergesWithin(1.8 * jacobi.iterations / degree));
  }
}

TEST(AmgParallel, IterationsHardlyGrowWithTheGrid) {
  for (const std::array<int, 3> points :
       {std::array{12, 11, 10}, {50, 48, 46}, {300, 200, 1}, {3000, 1, 1}}) {
    const auto solved = solve(Grid{points}.matrix(), amg);
    EXPECT_THAT(solved, ConvergesWithin(30));
    EXPECT_THAT(solved.said(), HasSubstr("operator complexity 1."));
  }
}

TEST(AmgParallel, CopesWithJumpsAnisotropyFlowAndAnyNumbering) {
  const auto jumps = [](int point, int /*axis*/) { return point / 8 % 2 == point / 320 % 2 ? 1e3 : 1e-2; };
  const auto layers = [](int /*point*/, int axis) { return axis == 1 ? 1 : 1e-3; };
  for (const Grid& grid :
       {Grid{{40, 40, 32}, jumps}, Grid{{40, 40, 32}, layers}, Grid{.points = {40, 40, 32}, .velocity = 3}}) {
    EXPECT_THAT(solve(grid.matrix(), amg), ConvergesWithin(40));
    EXPECT_THAT(solve(shuffled(grid.matrix(), 4), amg), ConvergesWithin(40));
  }
}

TEST(AmgParallel, CopesWithFixedRowsAndWithNothingToCoarsen) {
  auto matrix = Grid{{60, 50, 1}}.matrix();
  for (int row = 0; row < matrix.rows(); row += 97) {
    for (int entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry)
      matrix.values[entry] = matrix.columns[entry] == row ? 1 : 0;
  }
  EXPECT_THAT(solve(matrix, amg), ConvergesWithin(20));
  EXPECT_THAT(solve(Grid{.points = {5000, 1, 1}, .shift = 1e9}.matrix(), amg), ConvergesWithin(20));
}

/// A cantilever of unit springs along the sides and diagonals of squares, with its rigid motions.
std::pair<Csr<double>, std::vector<double>> truss(int length, int height) {
  const int rows = 2 * length * height;
  Csr<double> matrix;
  std::vector<double> motions(3 * rows);
  for (int row = 0; row < rows; ++row) {
    const int axis = row % 2, x = row / 2 % length, y = row / 2 / length;
    for (int direction = 0; direction < 9; ++direction) {
      const std::array step{direction % 3 - 1, direction / 3 - 1};
      if (direction == 4 || x + step[0] >= length || y + step[1] < 0 || y + step[1] >= height) continue;
      for (const int other : {0, 1}) {
        const double stiffness = 1.0 * step[axis] * step[other] / (step[0] * step[0] + step[1] * step[1]);
        matrix.add(row - axis + other, stiffness);
        if (x + step[0] >= 0) matrix.add(row - axis + other + 2 * (step[0] + length * step[1]), -stiffness);
      }
    }
    matrix.end_row();
    motions[axis * rows + row] = 1;
    motions[2 * rows + row] = axis == 0 ? -y : x;
  }
  return {matrix, motions};
}

TEST(AmgParallel, ElasticityGainsFromItsBlocksAndRigidMotions) {
  const auto [matrix, motions] = truss(150, 24);
  Options options{.preconditioner = Preconditioner::amg, .limits = {.rtol = 1e-7}};
  const auto scalar = solve(matrix, options);
  options.amg.block_size = 2;
  EXPECT_THAT(solve(matrix, options), ConvergesWithin(scalar.iterations / 2));
  options.amg = {.block_size = 2, .modes = 3, .near_null = motions};
  EXPECT_THAT(solve(matrix, options), ConvergesWithin(30));
}

}  // namespace
}  // namespace karpos::test
