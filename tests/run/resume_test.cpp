#include "run/stop.hpp"
#include "support/decay.hpp"
#include "support/support.hpp"

namespace karpos::test {
namespace {

const std::string yaml = R"(module: decay
count: 4000
constants: {length: 12, width: 1}
shape: x / width
stages: [{run: {time: 0.1}}, {run: {steps: length}}]
output: {series: {steps: 5}, fields: {steps: 8}, checkpoint: {steps: 3}}
)";

class ResumeParallel : public testing::Test {
 protected:
  Exit start(const std::string& folder, const std::vector<std::string>& set = {}) const {
    return run(decay_module(), yaml, scratch / folder, {.set = set});
  }

  Error resume(const std::vector<std::string>& set = {},
               const std::optional<std::string>& wall_time = {}) const {
    Exit status = Exit::done;
    const Error error = failure_of([&] {
      status = run(decay_module(), yaml, scratch / "a", {set, true, false, wall_time});
    });
    return status == Exit::done ? error : Error(status, "");
  }

  void expect_same_as_unbroken(const std::vector<std::string>& set = {}) const {
    start("whole", set);
    EXPECT_EQ(read_file(scratch / "a/series.csv"), read_file(scratch / "whole/series.csv"));
    EXPECT_EQ(read_summary(scratch / "a")["results.u.largest"].text,
              read_summary(scratch / "whole")["results.u.largest"].text);
  }

  std::vector<Folder::Numbered> checkpoints() const {
    auto all = Folder{scratch / "a"}.list_checkpoints();
    wait_for_all();
    return all;
  }

  Scratch scratch;
};

TEST_F(ResumeParallel, StoppingAtEveryStepChangesNoByte) {
  int attempts = 1;
  while (resume({}, "0:0.000000001").status() == Exit::stopped_early && attempts < 50) ++attempts;
  EXPECT_EQ(attempts, number(read_summary(scratch / "a")["steps"]));
  expect_same_as_unbroken();
  EXPECT_TRUE(read_tree(scratch / "a/fields") == read_tree(scratch / "whole/fields"));
}

TEST_F(ResumeParallel, ASignalOnOneRankStopsAllWithACheckpoint) {
  EXPECT_EQ(start("a", {"signal_at=4", "output.checkpoint=off"}), Exit::stopped_early);
  EXPECT_EQ(read_summary(scratch / "a")["status"].text, "stopped");
  EXPECT_EQ(resume({"signal_at=4"}).status(), Exit::done);
  expect_same_as_unbroken();
}

TEST_F(ResumeParallel, AFinishedRunIsLeftAlone) {
  start("a");
  const auto before = read_tree(scratch / "a");
  EXPECT_EQ(resume().status(), Exit::done);
  EXPECT_EQ(run(decay_module(), read_file(scratch / "a/input.yaml"), scratch / "a", {.resume = true}),
            Exit::done);
  EXPECT_TRUE(read_tree(scratch / "a") == before);
}

TEST_F(ResumeParallel, ARunCanBeMadeLonger) {
  start("a");
  const std::vector<std::string> longer{"constants.length=20", "stages.2={settle: {}}"};
  EXPECT_EQ(resume(longer).status(), Exit::done);
  expect_same_as_unbroken(longer);
}

TEST_F(ResumeParallel, ChangedPhysicsIsRefusedWithTheDifference) {
  const std::string notes = "notes=" + scratch.write("notes.txt", "one").string();
  start("a", {notes});
  const auto before = read_tree(scratch / "a");
  const std::map<std::string, std::string> differences{
      {"rate=2", "rate: was 1, is 2"},
      {"seed=1", "seed: was 12345, is 1"},
      {"constants.width=2", "shape: was x/(1), is x/(2)"},
      {"stages.0.run.time=0.2", "stages.0.run.time: was 0.1, is 0.2"},
      {"constants.length=11", "is 11, but the run is already at 12"},
      {"stages=[{run: {time: 0.1}}]", "stages.1"}};
  for (const auto& [change, difference] : differences) {
    const Error error = resume({notes, change});
    EXPECT_EQ(error.status(), Exit::bad_input) << change;
    EXPECT_THAT(error.what(), HasSubstr(difference));
  }
  scratch.write("notes.txt", "two");
  EXPECT_THAT(resume({notes}).what(), HasSubstr("notes: was a file with CRC-32"));
  EXPECT_TRUE(read_tree(scratch / "a") == before);
}

TEST_F(ResumeParallel, ADamagedCheckpointGivesWayToTheOneBefore) {
  Dice dice(12);
  for (int trial = 0; trial < 12; ++trial) {
    run(decay_module(), yaml, scratch / "a", {.overwrite = true});
    const Path newest = checkpoints().back().path;
    if (trial == 0) scratch.write(relative(newest, scratch.path()), read_file(newest).substr(0, 5000));
    if (trial > 0) damage(newest, trial % 2 == 0 ? 0.5 : std::pow(dice.real(0, 1), 4));
    EXPECT_EQ(resume({"constants.length=15"}).status(), Exit::done);
    // A flipped byte may lie in unused space; those of the even trials lie in the values.
    if (trial % 2 == 0) {
      EXPECT_THAT(read_file(scratch / "a/run.log"), HasSubstr("skipped a checkpoint"));
    }
    run(decay_module(), yaml, scratch / "whole", {.set = {"constants.length=15"}, .overwrite = true});
    EXPECT_EQ(read_file(scratch / "a/series.csv"), read_file(scratch / "whole/series.csv"));
  }
}

TEST_F(ResumeParallel, WithNoSoundCheckpointNothingIsTouched) {
  start("a");
  for (const auto& checkpoint : checkpoints()) damage(checkpoint.path, 0.5);
  const auto before = read_tree(scratch / "a");
  EXPECT_EQ(resume({"constants.length=15"}).status(), Exit::resource_failure);
  EXPECT_TRUE(read_tree(scratch / "a") == before);

  ranks().on_root([&] { remove_all(scratch / "a/checkpoints"); });
  EXPECT_THAT(resume({"constants.length=15"}).what(), HasSubstr("checkpoints have been removed"));
}

TEST_F(ResumeParallel, ARunThatDiedBeforeItsFirstCheckpointIsNotReplacedByAnother) {
  EXPECT_EQ(failure_of([&] { start("a", {"fail_at=2"}); }).status(), Exit::numerical_failure);
  const auto before = read_tree(scratch / "a");
  EXPECT_THAT(resume({"fail_at=2", "rate=2"}).what(), HasSubstr("rate: was 1, is 2"));
  EXPECT_TRUE(read_tree(scratch / "a") == before);
  EXPECT_EQ(resume({"fail_at=2", "constants.length=13"}).status(), Exit::numerical_failure);
}

TEST_F(ResumeParallel, AnEditedSeriesIsLeftAloneAndAMissingOneStartsAgain) {
  start("a");
  scratch.write("a/series.csv", "# mine\n" + read_file(scratch / "a/series.csv"));
  const auto before = read_tree(scratch / "a");
  EXPECT_THAT(resume({"constants.length=15"}).what(), HasSubstr("series.csv' was changed"));
  EXPECT_TRUE(read_tree(scratch / "a") == before);
  ranks().on_root([&] { remove(scratch / "a/series.csv"); });
  EXPECT_EQ(resume({"constants.length=15"}).status(), Exit::done);
  EXPECT_EQ(read_rows(scratch / "a/series.csv").front()[0], 20);
}

TEST_F(ResumeParallel, ABranchOutlivesItsSource) {
  start("source");
  const std::string from =
      "initial.checkpoint=" + (scratch / "source/checkpoints/step-000000019-stage-1.h5").string();
  start("a", {from});
  ranks().on_root([&] { remove_all(scratch / "source"); });
  EXPECT_EQ(resume({from, "constants.length=15"}).status(), Exit::done);
}

TEST_F(ResumeParallel, ACheckpointBranchesANewRun) {
  start("a");
  const std::string from = "initial.checkpoint=" + checkpoints().back().path.string();
  start("branch", {from, "rate=3"});
  EXPECT_THAT(read_rows(scratch / "branch/series.csv").front(),
              testing::ElementsAre(0, 0, 0, read_rows(scratch / "a/series.csv").back()[3]));
  EXPECT_THAT(failure_of([&] {
                start("other", {from, "count=7"});
              }).what(),
              HasSubstr("has the shape [4000], but this run needs [7]"));
}

TEST(WallTime, ReadsSlurmsForms) {
  const std::map<std::string, double> forms{{"5", 300},     {"5:30", 330},     {"0:55:00", 3300},
                                            {"1-2", 93600}, {"1-2:03", 93780}, {"1-2:03:04", 93784}};
  for (const auto& [form, seconds] : forms) EXPECT_EQ(parse_wall_time(form), seconds) << form;
  for (const char* form : {"", "5m", "-5", "1:2:3:4", "1-2-3", "1::2"})
    EXPECT_FALSE(parse_wall_time(form)) << form;
}

}  // namespace
}  // namespace karpos::test
