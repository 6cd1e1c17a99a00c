#include <csignal>

#include "lattice/fixture.hpp"
#include "lattice/memory.hpp"

namespace karpos::test {
namespace {

class EnsembleParallel : public LatticeFixture {
 protected:
  void expect_same(const std::string& file, const Path& other) const {
    EXPECT_TRUE(read_file(folder / file) == read_file(other / file)) << file;
  }

  const std::string generated = R"(module: lattice
gauge: {extents: [4, 4, 2, 6], heatbath: {beta: 5.7, thermalization: 1, configurations: 3, separation: 2}}
quark: {kappa: 0.1, csw: 1}
)";
};

TEST_F(EnsembleParallel, FilesComeInNumericalOrderAndABadOneStopsTheRunUnlessItIsSkipped) {
  std::map<int, double> plaquettes;
  for (const int index : {100, 9, 20}) {
    scratch.write(text("cfg.", index), saved_field("{format: ildg}", index));
    plaquettes[index] = number(read_summary(folder)["results.plaquette"]);
  }
  damage(scratch / "cfg.20", 0.5);
  const std::string yaml = text("gauge: {files: ", scratch / "cfg.*", '}');
  EXPECT_THAT(failure_of([&] { run_lattice(yaml); }).what(), HasSubstr("cfg.20"));
  EXPECT_EQ(number(run_lattice(yaml, {"gauge.skip_bad=true"})["configurations"]), 2);
  const auto rows = read_rows(folder / "series.csv");
  EXPECT_EQ(rows[1][3], plaquettes[9]);
  EXPECT_EQ(rows[3][3], plaquettes[100]);
}

TEST_F(EnsembleParallel, ASkippedFileMayBeMendedAndOneBeingWrittenIsPassedOver) {
  const std::string field = saved_field("{format: nersc}", 1);
  const std::string yaml = text("module: lattice\ngauge: {skip_bad: true, files: ", scratch / "cfg.*", '}');
  scratch.write("cfg.1", field);
  scratch.write("cfg.2", field.substr(0, field.size() / 2));
  scratch.write("cfg.3.partial", "BEGIN");
  run(lattice::module(), yaml, scratch / "grown");
  EXPECT_EQ(number(read_summary(scratch / "grown")["steps"]), 2);
  scratch.write("cfg.2", field);
  scratch.write("cfg.3", field);
  run(lattice::module(), yaml, scratch / "grown", {.resume = true});
  EXPECT_EQ(number(read_summary(scratch / "grown")["results.configurations"]), 2);
}

TEST_F(EnsembleParallel, NoRunReplacesTheFieldsThatItReadsOrUndoesConfigurations) {
  const std::string saving = generated + "output: {gauge: {format: nersc, each: true}}";
  run(lattice::module(), saving, folder);
  const std::string reading = text("module: lattice\ngauge: {files: ", folder / "fields/*", '}');
  EXPECT_THAT(failure_of([&] { run(lattice::module(), reading, folder, {.overwrite = true}); }).what(),
              HasSubstr("its own input"));
  const RunOptions fewer{.set = {"gauge.heatbath.configurations=2"}, .resume = true};
  EXPECT_THAT(failure_of([&] { run(lattice::module(), saving, folder, fewer); }).what(),
              HasSubstr("more configurations"));
  EXPECT_EQ(read_tree(folder / "fields").size(), 3U);
}

TEST_F(EnsembleParallel, WithNoSolveThatConvergesItFailsButKeepsItsFields) {
  const RunOptions hopeless{
      .set = {"solver={max_iterations: 1, skip_unsolved: true}", "output.gauge={format: nersc, each: true}"}};
  EXPECT_EQ(failure_of([&] { run(lattice::module(), generated, folder, hopeless); }).status(),
            Exit::numerical_failure);
  EXPECT_EQ(read_tree(folder / "fields").size(), 3U);
}

TEST_F(EnsembleParallel, AnEnsembleResumesByteForByte) {
  const std::string yaml = R"(module: lattice
gauge: {extents: [4, 4, 2, 6], heatbath: {beta: 5.7, thermalization: 2, configurations: 3, separation: 2}}
quark: {kappa: 0.1, csw: 1}
output: {gauge: {format: ildg}})";
  run(lattice::module(), yaml, scratch / "whole");
  int attempts = 1;
  while (run(lattice::module(), yaml, folder, {{}, true, false, "0:0.000000001"}) == Exit::stopped_early &&
         attempts < 20)
    ++attempts;
  EXPECT_EQ(attempts, 6);
  EXPECT_EQ(read_rows(folder / "correlators.csv").size(), 18U);
  for (const char* file : {"series.csv", "correlators.csv", "final.ildg"})
    EXPECT_TRUE(read_file(folder / file) == read_file(scratch / "whole" / file)) << file;
}

TEST_F(EnsembleParallel, AFinishedEnsembleTakesMoreFilesButNotOtherOnes) {
  const std::array fields{saved_field("{format: ildg}", 1), saved_field("{format: ildg}", 2),
                          saved_field("{format: nersc}", 3)};
  const std::string yaml =
      text("module: lattice\ngauge: {files: ", scratch / "cfg.*", "}\nquark: {kappa: 0.1, csw: 0}");
  const auto resume = [&] {
    run(lattice::module(), yaml, scratch / "grown", {.set = {"analysis.fit=[1, 3]"}, .resume = true});
  };
  scratch.write("cfg.1", fields[0]);
  run(lattice::module(), yaml, scratch / "grown");
  scratch.write("cfg.2", fields[1]);
  resume();
  run(lattice::module(), yaml, scratch / "whole");
  EXPECT_EQ(read_rows(scratch / "grown/correlators.csv").size(), 12U);
  EXPECT_TRUE(read_file(scratch / "grown/correlators.csv") == read_file(scratch / "whole/correlators.csv"));
  scratch.write("cfg.1", fields[2]);
  scratch.write("cfg.3", fields[0]);
  EXPECT_THAT(failure_of(resume).what(), HasSubstr("no longer starts with the files that were measured"));
}

TEST_F(EnsembleParallel, ASignalEndsASolveAndTheRunResumesByteForByte) {
  run(lattice::module(), generated, scratch / "whole");
  Module signalled = lattice::module();
  signalled.create = [](const Node& input, const Communicator& all) {
    if (all.rank() == all.size() - 1) std::raise(SIGUSR1);
    return lattice::module().create(input, all);
  };
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_EQ(run(signalled, generated, folder, {.resume = true}), Exit::stopped_early);
    EXPECT_EQ(number(read_summary(folder)["steps"]), 0);
    wait_for_all();
  }
  EXPECT_EQ(run(lattice::module(), generated, folder, {.resume = true}), Exit::done);
  for (const char* file : {"series.csv", "correlators.csv"}) expect_same(file, scratch / "whole");
}

TEST_F(EnsembleParallel, EachConfigurationCanBeSavedAndABadFileLosesNoneThatWereMeasured) {
  const Path made = scratch / "made";
  run(lattice::module(), generated + "output: {gauge: {format: nersc, each: true}}", made);
  const auto files = matching_files(made / "fields/*");
  EXPECT_EQ(files.size(), 3U);
  const std::string good = read_file(made / "fields/step-000000005.nersc");
  EXPECT_TRUE(good == read_file(made / "final.nersc"));
  wait_for_all();

  damage(files.back(), 0.5);
  const std::string yaml =
      text("module: lattice\ngauge: {files: ", made / "fields/*", "}\nquark: {kappa: 0.1, csw: 1}");
  const Error error = failure_of([&] { run(lattice::module(), yaml, folder); });
  EXPECT_EQ(error.status(), Exit::bad_input);
  EXPECT_THAT(error.what(), HasSubstr("step-000000002.h5"));
  scratch.write("made/fields/step-000000005.nersc", good);
  run(lattice::module(), yaml, folder, {.resume = true});
  for (const char* meson : {"results.correlators.pion.2", "results.correlators.rho.3"})
    EXPECT_EQ(number(read_summary(folder)[meson]), number(read_summary(made)[meson]));
  EXPECT_EQ(read_rows(folder / "correlators.csv").size(), 18U);
  const std::string log = read_file(folder / "run.log");
  EXPECT_EQ(log.find("configuration 1 is"), log.rfind("configuration 1 is"));
  wait_for_all();

  run(lattice::module(), generated, made, {.overwrite = true});
  EXPECT_FALSE(exists(made / "fields"));
}

TEST_F(EnsembleParallel, AConfigurationThatCannotBeSolvedStopsTheRunOrIsLeftOut) {
  // At this kappa the smooth field is far past its critical mass, and the rough ones are not.
  for (const auto& [name, beta] : {std::pair{"cfg.1", 1}, {"cfg.2", 1000}, {"cfg.3", 2}}) {
    run_lattice(text("gauge: {extents: [4, 4, 4, 6], heatbath: {thermalization: 5, beta: ", beta,
                     "}}\noutput: {gauge: {format: ildg}}"));
    scratch.write(name, read_file(folder / "final.ildg"));
  }
  const std::string yaml =
      text("module: lattice\ngauge: {files: ", scratch / "cfg.*",
           "}\nquark: {kappa: 0.16, csw: 0}\nsolver: {method: bicgstab, max_iterations: 50}");
  const Path out = scratch / "measured";
  EXPECT_EQ(failure_of([&] { run(lattice::module(), yaml, out); }).status(), Exit::numerical_failure);
  EXPECT_EQ(run(lattice::module(), yaml, out, {.set = {"solver.skip_unsolved=true"}, .resume = true}),
            Exit::done);
  const auto rows = read_rows(out / "correlators.csv");
  EXPECT_EQ(rows.size(), 12U);
  EXPECT_EQ(rows.front()[3], 0);
  EXPECT_EQ(rows.back()[3], 2);
}

TEST(Batches, AreTheWidestThatFit) {
  const auto input = [](int side, const std::string& solver) {
    return job_of(lattice::module(),
                  text("module: lattice\ngauge: {extents: [32, 32, ", side, ", ", side,
                       "], heatbath: {beta: 6}}\nquark: {kappa: 0.13, csw: 1}\nsolver: ", solver))
        .resolved();
  };
  EXPECT_LT(lattice::memory(input(32, "{}")), 40e9);
  EXPECT_EQ(lattice::choose_batch(input(2, "{batch: 4}"), {}), 4);
  EXPECT_THAT(failure_of([&] { input(2, "{batch: 5}"); }).what(), HasSubstr("12, 4, 1"));
  std::vector<int> widths;
  for (int side = 2; side <= 512; side += 2 + side / 16 * 2) {
    const int width = lattice::choose_batch(input(side, "{}"), {});
    if (widths.empty() || width != widths.back()) widths.push_back(width);
  }
  EXPECT_THAT(widths, testing::ElementsAre(12, 4, 1));
}

}  // namespace
}  // namespace karpos::test
