// The program as users start it.
#include "support/program.hpp"

#include <csignal>

#include "base/text.hpp"
#include "parallel/backend.hpp"

namespace karpos::test {
namespace {

const std::string small = R"(module: micromagnetics
model: llg3d
mesh: {nodes: [20, 6, 5], spacing: 1e-9}
material: {preset: cobalt}
temperature: 500
stages: [{run: {steps: 20}}]
)";

class Program : public testing::Test {
 protected:
  Program() { scratch.write("small.yaml", small); }
  Finished karpos(const std::string& arguments) const { return shell(scratch, "karpos " + arguments); }

  Scratch scratch;
};

TEST_F(Program, RunEndsWithTheResultAndTheReport) {
  const Finished done = karpos("run small.yaml");
  EXPECT_EQ(done.status, 0);
  EXPECT_EQ(done.errors, "");
  EXPECT_THAT(done.output, testing::AllOf(HasSubstr("m_average = ["), HasSubstr("node-steps/s, 100%\n"),
                                          Not(HasSubstr("\r"))));
  EXPECT_THAT(done.output, testing::EndsWith((scratch / "small.out/report.html\n").string()));
  EXPECT_THAT(read_file(scratch / "small.out/report.html"),
              testing::AllOf(HasSubstr("<polyline"), HasSubstr("data:image/png;base64,iVBOR")));
  EXPECT_EQ(karpos("run --quiet --set seed=2 small.yaml --overwrite").output, "");
}

TEST_F(Program, EachKindOfFailureHasItsStatus) {
  const std::map<std::string, int> statuses{{"", 2},
                                            {"rnu small.yaml", 2},
                                            {"run missing.yaml", 2},
                                            {"run .", 2},
                                            {"run small.yaml --set temprature=1", 2},
                                            {"run small.yaml --resume --overwrite", 2},
                                            {"run small.yaml --wall-time soon", 2},
                                            {"run small.yaml --output nan --set stages.0.run.dt=1e100", 3},
                                            {"run small.yaml --output small.yaml/inside", 4},
                                            {"run small.yaml --set 'mesh.nodes=[1e4, 1e4, 1e4]'", 4}};
  for (const auto& [arguments, status] : statuses) {
    const Finished failed = karpos(arguments);
    EXPECT_EQ(failed.status, status) << arguments;
    EXPECT_NE(failed.errors, "") << arguments;
  }
  EXPECT_FALSE(exists(scratch / "small.out"));
}

TEST_F(Program, NeverReplacesTheUsersOwnInputYaml) {
  scratch.write("input.yaml", small);
  EXPECT_EQ(karpos("run input.yaml --output . --overwrite").status, 2);
  EXPECT_EQ(karpos("run small.yaml --output . --resume").status, 2);
  EXPECT_EQ(read_file(scratch / "input.yaml"), small);
}

TEST_F(Program, CheckPrintsInputThatRuns) {
  const Finished checked = karpos("check small.yaml");
  EXPECT_THAT(checked.output, testing::AllOf(HasSubstr("dt: 1e-14"), HasSubstr("# memory: ")));
  EXPECT_FALSE(exists(scratch / "small.out"));
  scratch.write("again.yaml", checked.output);
  EXPECT_EQ(karpos("check again.yaml").output, checked.output);
}

TEST_F(Program, InitWritesEveryExampleAndReplacesNothing) {
  const std::string list = karpos("init").output;
  for (const auto& [file, content] : read_tree("config")) {
    if (!file.ends_with(".yaml")) continue;
    const std::string name = Path(file).replace_extension().string();
    EXPECT_THAT(list, HasSubstr(name));
    EXPECT_EQ(karpos("init " + name).status, 0);
    EXPECT_EQ(karpos("init " + name).status, 2);
  }
  for (const auto& [file, content] : read_tree("config"))
    EXPECT_EQ(read_file(scratch / Path(file).filename()), content);
}

TEST_F(Program, ShortExamplesDoWhatTheySay) {
  const auto result_of = [&](const std::string& name, const std::string& key) {
    EXPECT_EQ(karpos(text("init ", name, " && karpos run ", name, ".yaml")).status, 0) << name;
    return number(read_summary(scratch / (name + ".out"))["results." + key]);
  };
  EXPECT_NEAR(result_of("chains", "temperature"), 1.5, 0.2);
  EXPECT_LE(result_of("multigrid", "relative_residual"), 1e-10);
  EXPECT_GT(result_of("spin_torques", "m.1"), 0.8);
  EXPECT_LT(read_rows(scratch / "spin_torques.out/series.csv").at(100)[5], -0.8);
}

TEST_F(Program, ExplainsItself) {
  EXPECT_THAT(karpos("explain").output, HasSubstr("micromagnetics"));
  EXPECT_THAT(karpos("explain micromagnetics.regions.NAME.material.Ms").output, HasSubstr("in A/m"));
  EXPECT_THAT(karpos("explain micromagnetics.llg3d.stages.0.run.dt").output,
              HasSubstr("in s; default 1e-14"));
  EXPECT_THAT(karpos("info").output, HasSubstr(Backend::name()));
  EXPECT_EQ(karpos("explain --markdown").output, read_file("docs/keys.md"))
      << "run: karpos explain --markdown > docs/keys.md";
}

TEST_F(Program, SignalsAndTheJobsEndStopItWithACheckpoint) {
  const std::string endless =
      "exec karpos run small.yaml --resume --set stages.0.run.steps=1e12 --set output.series=true";
  for (const int signal : {SIGUSR1, SIGUSR2, SIGTERM, SIGINT}) {
    const Process process(scratch, endless);
    EXPECT_TRUE(eventually(
        [&] { return read_file(scratch / "small.out/summary.json").find("running") != std::string::npos; }));
    process.signal(signal);
    EXPECT_EQ(process.wait().status, 75) << signal;
    EXPECT_TRUE(read_summary(scratch / "small.out").has("checkpoint"));
  }
  EXPECT_EQ(shell(scratch, "export SLURM_JOB_END_TIME=$(date +%s); " + endless).status, 75);
}

#ifdef KARPOS_MPIEXEC

TEST_F(Program, ResumesOnAnotherNumberOfRanksAndThreads) {
  const auto on = [&](int ranks, const std::string& arguments) {
    return shell(scratch, text("OMP_NUM_THREADS=", ranks == 1 ? 2 : 1, ' ', KARPOS_MPIEXEC, ' ', ranks,
                               " karpos run small.yaml --resume ", arguments));
  };
  EXPECT_EQ(on(1, "--output whole --set stages.0.run.steps=60").status, 0);
  EXPECT_EQ(on(3, "").status, 0);
  EXPECT_EQ(on(2, "--set stages.0.run.steps=40").status, 0);
  EXPECT_EQ(on(1, "--set stages.0.run.steps=60").status, 0);
  EXPECT_THAT(read_rows(scratch / "small.out/series.csv").back(),
              testing::Pointwise(testing::DoubleNear(1e-13), read_rows(scratch / "whole/series.csv").back()));

  const Finished failed = on(3, "--set sede=1");
  EXPECT_EQ(failed.status, 2);
  EXPECT_EQ(failed.errors.find("unknown key"), failed.errors.rfind("unknown key")) << "one rank reports";
}

#else

TEST_F(Program, WithoutMpiItRefusesToBeOneOfManyRanks) {
  const Finished refused = shell(scratch, "OMPI_COMM_WORLD_SIZE=2 karpos run small.yaml");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("without MPI"));
}

#endif

}  // namespace
}  // namespace karpos::test
