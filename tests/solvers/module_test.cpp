#include "solvers/module/module.hpp"

#include "solvers/market/read.hpp"
#include "solvers/systems.hpp"
#include "support/program.hpp"

namespace karpos::test {
namespace {

using linear_system::module;

const std::string banner = "%%MatrixMarket matrix array real general\n",
                  small_matrix = banner + "2 2\n2\n0\n1\n4\n";

std::vector<double> solution(const Path& folder) {
  const Path file = folder / "solution.mtx";
  return solvers::market::read_columns<double>(file,
                                               Partition::even({}, solvers::market::read_header(file).rows));
}

TEST(SolveCommand, WritesTheSolutionAndAReport) {
  const Scratch scratch;
  scratch.write("A.mtx", small_matrix);
  scratch.write("b #1: [x].mtx", banner + "2 2\n3\n4\n4\n8\n");
  EXPECT_EQ(shell(scratch, "karpos solve A.mtx 'b #1: [x].mtx'").status, 0);
  EXPECT_THAT(solution(scratch / "A.out"), testing::Pointwise(testing::DoubleNear(1e-7), {1, 1, 1, 2}));
  EXPECT_THAT(read_file(scratch / "A.out/report.html"),
              testing::AllOf(HasSubstr("relative residual"), HasSubstr("Sparsity of A"),
                             HasSubstr("data:image/png")));
}

TEST(SolveCommand, AFailureHasStatus3AndLeavesNoSolution) {
  const Scratch scratch;
  scratch.write("A.mtx", small_matrix);
  EXPECT_EQ(shell(scratch, "karpos solve A.mtx").status, 0);
  const Finished failed = shell(scratch, "karpos solve A.mtx --overwrite --set solver.max_iterations=0");
  EXPECT_EQ(failed.status, 3);
  EXPECT_THAT(failed.errors, HasSubstr("iteration limit"));
  EXPECT_FALSE(exists(scratch / "A.out/solution.mtx"));
  EXPECT_EQ(read_summary(scratch / "A.out")["results.converged"].text, "false");
}

TEST(SolveCommand, FilesOfTheWrongShapeAreRefusedBeforeAnythingIsWritten) {
  const Scratch scratch;
  scratch.write("A.mtx", small_matrix);
  scratch.write("b.mtx", banner + "3 1\n1\n2\n3\n");
  for (const char* files : {"A.mtx b.mtx", "b.mtx"}) {
    const Finished failed = shell(scratch, text("karpos solve --output here ", files));
    EXPECT_EQ(failed.status, 2);
    EXPECT_THAT(failed.errors, testing::AllOf(HasSubstr("b.mtx:2:"), HasSubstr("3 x 1")));
    EXPECT_FALSE(exists(scratch / "here"));
  }
}

TEST(LinearSystemParallel, TheGeneratedMatrixIsTheDocumentedOne) {
  const Scratch scratch;
  run(module(),
      "{module: linear_system, matrix: {poisson: [9, 7, 5], coefficient: 2, velocity: [0.5, 0, 0]}}",
      scratch / "a");
  const auto same =
      Grid{.points = {9, 7, 5}, .coefficient = [](int, int) { return 2; }, .velocity = 0.5}.matrix();
  EXPECT_LE(residual_of(same, std::vector(same.rows(), 1.0), solution(scratch / "a")), 1e-8);
}

TEST(LinearSystemParallel, ShufflingOnlyPermutesTheSolution) {
  const Scratch scratch;
  const std::string input = "{module: linear_system, matrix: {poisson: [31, 17], coefficient: 1 + x * y}}";
  run(module(), input, scratch / "a");
  run(module(), input, scratch / "b", {{"matrix.shuffle=true"}});
  auto plain = solution(scratch / "a"), mixed = solution(scratch / "b");
  EXPECT_THAT(mixed, Not(testing::Pointwise(testing::DoubleNear(1e-6), plain)));
  std::ranges::sort(plain);
  std::ranges::sort(mixed);
  EXPECT_THAT(mixed, testing::Pointwise(testing::DoubleNear(1e-6), plain));
}

TEST(LinearSystemParallel, ASolveGoesOnFromACheckpointOrAGuess) {
  const Scratch scratch;
  const std::string input =
      "{module: linear_system, matrix: {poisson: [60, 50]}, rhs: row_sums, solver: {preconditioner: none}}";
  EXPECT_EQ(run(module(), input, scratch / "a", {.wall_time = "0:0.000000001"}), Exit::stopped_early);
  EXPECT_FALSE(exists(scratch / "a/solution.mtx"));
  EXPECT_GT(number(read_summary(scratch / "a")["results.solution_norm"]), 0);
  EXPECT_EQ(run(module(), input, scratch / "a", {.resume = true}), Exit::done);
  EXPECT_THAT(solution(scratch / "a"), testing::Each(testing::DoubleNear(1, 1e-6)));
  run(module(), input, scratch / "b", {{"guess=" + (scratch / "a/solution.mtx").string()}});
  EXPECT_EQ(number(read_summary(scratch / "b")["results.iterations"]), 0);
}

TEST(LinearSystemParallel, AFailedPointOfASweepKeepsItsResultsAndItsBestX) {
  const Scratch scratch;
  const std::string input =
      "{module: linear_system, matrix: {poisson: [40, 30]}, solver: {preconditioner: ilu}, sweep: "
      "{solver.max_iterations: [12, 500]}}";
  EXPECT_EQ(failure_of([&] { run(module(), input, scratch / "a"); }).status(), Exit::numerical_failure);
  EXPECT_THAT(read_file(scratch / "a/sweep.csv"), HasSubstr("failed,false,iteration limit,cg"));
  EXPECT_TRUE(exists(scratch / "a/point-0000/unconverged.mtx"));
  EXPECT_FALSE(exists(scratch / "a/point-0000/solution.mtx"));
  EXPECT_FALSE(exists(scratch / "a/point-0001/unconverged.mtx"));
}

TEST(Examples, LinearSystemsConverge) {
  for (const char* name : {"poisson", "vortex"}) {
    const Scratch scratch;
    run(module(), read_file(text("config/linear_system/", name, ".yaml")), scratch / "a");
    const Node results = read_summary(scratch / "a")["results"];
    if (!Backend::is_gpu()) {  // where Jacobi comes first
      EXPECT_EQ(results["preconditioner"].text, "amg") << name;
      EXPECT_LE(number(results["iterations"]), 35) << name;
    }
    EXPECT_LE(number(results["relative_residual"]), 1e-8) << name;
  }
}

TEST(Examples, TheLaddersResistorsTakeThePowerThatGoesIn) {
  const Scratch scratch;
  ASSERT_EQ(shell(scratch, "karpos init ladder && karpos run ladder.yaml").status, 0);
  const auto volts = solvers::market::read_columns<std::complex<double>>(scratch / "ladder.out/solution.mtx",
                                                                         Partition::even({}, 8));
  double lost = 0;
  for (int node = 0; node < 8; ++node) {
    lost += std::norm(volts[node]) / 10;
    EXPECT_LT(std::abs(volts[node] - volts[15 - node]), 1e-10) << node;
  }
  EXPECT_GT(lost, 0.1);
  EXPECT_NEAR(lost, volts[0].real(), 1e-10);
}

TEST(Examples, EveryPreconditionerOfTheSweepFindsTheOnes) {
  const Scratch scratch;
  run(module(), read_file("config/linear_system/preconditioners.yaml"), scratch / "a");
  for (const char* point : {"point-0000", "point-0005", "point-0009"})
    EXPECT_THAT(solution(scratch / "a" / point), testing::Each(testing::DoubleNear(1, 1e-5))) << point;
}

}  // namespace
}  // namespace karpos::test
