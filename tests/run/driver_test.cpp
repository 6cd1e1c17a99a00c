#include "parallel/memory_limit.hpp"
#include "support/decay.hpp"
#include "support/support.hpp"

namespace karpos::test {
namespace {

using testing::ElementsAre;

Exit decay(const std::string& yaml, const Path& folder, const RunOptions& options = {}) {
  return run(decay_module(), "module: decay\n" + yaml, folder, options);
}

std::vector<double> series_column(const Path& folder, int column) {
  std::vector<double> values;
  for (const auto& row : read_rows(folder / "series.csv")) values.push_back(row.at(column));
  return values;
}

std::vector<std::string> names_in(const Path& folder) {
  std::vector<std::string> names;
  for (const auto& [name, content] : read_tree(folder)) names.push_back(name);
  return names;
}

TEST(DriverParallel, LeavesItsFiles) {
  const Scratch scratch;
  EXPECT_EQ(decay("stages: [{run: {steps: 3}}]", scratch / "a"), Exit::done);
  EXPECT_THAT(names_in(scratch / "a"),
              ElementsAre(".lock", "checkpoints/step-000000003-stage-0.h5", "fields/step-000000003.vtkhdf",
                          "fields/steps.vtkhdf.series", "input.yaml", "report.html", "run.log", "series.csv",
                          "summary.json"));
  const Node summary = read_summary(scratch / "a");
  EXPECT_EQ(summary["status"].text, "done");
  EXPECT_EQ(number(summary["steps"]), 3);
  EXPECT_EQ(number(summary["ranks"]), ranks().size());
  EXPECT_DOUBLE_EQ(number(summary["results.u.largest"]), 5 * (1 - 0.011) * (1 - 0.0121) * (1 - 0.01331));
  EXPECT_THAT(read_file(scratch / "a/series.csv"), testing::StartsWith("step,time,stage,largest\n0,0,0,5\n"));

  run(decay_module(), read_file(scratch / "a/input.yaml"), scratch / "b");
  EXPECT_EQ(read_file(scratch / "b/series.csv"), read_file(scratch / "a/series.csv"));
}

TEST(DriverParallel, StagesCountFromTheirOwnStartAndEachEndsWithARow) {
  const Scratch scratch;
  decay("stages: [{run: {steps: 5}}, {run: {steps: 0}}, {run: {steps: 3}}]\noutput: {series: {steps: 4}}",
        scratch / "a");
  EXPECT_THAT(series_column(scratch / "a", 0), ElementsAre(0, 4, 5, 5, 8));
  EXPECT_THAT(series_column(scratch / "a", 2), ElementsAre(0, 0, 0, 1, 2));
}

TEST(DriverParallel, StepsLandOnOutputTimes) {
  const Scratch scratch;
  decay("stages: [{run: {time: 0.35}}]\noutput: {series: {time: 0.1}, fields: {time: 0.15}}", scratch / "a");
  EXPECT_THAT(series_column(scratch / "a", 1),
              testing::Pointwise(testing::DoubleEq(), {0.0, 0.1, 0.2, 0.3, 0.35}));
  EXPECT_EQ(Folder{scratch / "a"}.list_snapshots().size(), 4);
}

TEST(DriverParallel, AModuleCanEndItsStage) {
  const Scratch scratch;
  decay("stages: [{settle: {}}, {run: {steps: 1}}]", scratch / "a");
  const auto largest = series_column(scratch / "a", 3);
  EXPECT_LT(largest.rbegin()[1], 1);
  EXPECT_GT(largest.rbegin()[2], 1);
}

TEST(DriverParallel, CheckpointsLeaveTheTrajectoryAloneAndArePruned) {
  const Scratch scratch;
  const std::string yaml = "stages: [{run: {steps: 10}}, {run: {steps: 20}}]";
  decay(yaml, scratch / "plain", {.set = {"output.checkpoint=off", "output.fields=off"}});
  decay(yaml, scratch / "by_time", {.set = {"output.checkpoint.time=0.05"}});
  decay(yaml, scratch / "by_steps", {.set = {"output.checkpoint.steps=4"}});
  EXPECT_EQ(read_file(scratch / "by_time/series.csv"), read_file(scratch / "plain/series.csv"));
  EXPECT_THAT(names_in(scratch / "by_steps/checkpoints"),
              ElementsAre("step-000000010-stage-0.h5", "step-000000028.h5", "step-000000030-stage-1.h5"));
  EXPECT_FALSE(exists(scratch / "plain/checkpoints") || exists(scratch / "plain/fields"));
}

TEST(DriverParallel, AFailureKeepsEarlierRowsAndNamesTheCheckpoint) {
  const Scratch scratch;
  const Error error = failure_of([&] {
    decay("fail_at: 7\nstages: [{run: {steps: 9}}]\noutput: {checkpoint: {steps: 5}}", scratch / "a");
  });
  EXPECT_EQ(error.status(), Exit::numerical_failure);
  EXPECT_THAT(error.what(), HasSubstr("step-000000005.h5"));
  EXPECT_EQ(read_summary(scratch / "a")["status"].text, "failed");
  EXPECT_EQ(series_column(scratch / "a", 0).back(), 7);
}

TEST(DriverParallel, NeverCheckpointsAStateThatIsNotFinite) {
  const Scratch scratch;
  EXPECT_EQ(failure_of([&] { decay("nan_at: 2\nstages: [{run: {steps: 3}}]", scratch / "a"); }).status(),
            Exit::numerical_failure);
  EXPECT_THAT(names_in(scratch / "a/checkpoints"), testing::IsEmpty());
}

TEST(DriverParallel, ReplacesEarlierResultsOnlyWhenToldAndOnlyItsOwn) {
  const Scratch scratch;
  decay("stages: [{run: {steps: 3}}]\noutput: {fields: {steps: 1}}", scratch / "a");
  scratch.write("a/fields/mine.txt", "kept");
  const auto before = read_tree(scratch / "a");
  const std::string shorter = "stages: [{run: {steps: 1}}]";
  EXPECT_EQ(failure_of([&] { decay(shorter, scratch / "a"); }).status(), Exit::bad_input);
  EXPECT_EQ(
      failure_of([&] { decay(shorter, scratch / "a", {.set = {"count=1e15"}, .overwrite = true}); }).status(),
      Exit::resource_failure);
  const std::string branch =
      "initial.checkpoint=" + (scratch / "a/checkpoints/step-000000003-stage-0.h5").string();
  EXPECT_THAT(failure_of([&] { decay(shorter, scratch / "a", {.set = {branch}, .overwrite = true}); }).what(),
              HasSubstr("its own input"));
  EXPECT_EQ(read_tree(scratch / "a"), before);

  decay(shorter, scratch / "a", {.overwrite = true});
  EXPECT_THAT(names_in(scratch / "a/fields"),
              ElementsAre("mine.txt", "step-000000001.vtkhdf", "steps.vtkhdf.series"));
}

TEST(DriverParallel, ALockedFolderIsRefused) {
  const Scratch scratch;
  const FolderLock lock(scratch / "a", ranks());
  EXPECT_THAT(failure_of([&] { decay("stages: [{settle: {}}]", scratch / "a", {.overwrite = true}); }).what(),
              HasSubstr("another run is using"));
}

TEST(Memory, TheTightestLimitOfAJobCounts) {
  const Scratch root;
  EXPECT_EQ(memory_left_in_job(root.path()), HUGE_VAL);
  root.write("proc/self/cgroup", "4:memory:/old\n3:cpuset:/job\n0::/job/step/task\n");
  root.write("sys/fs/cgroup/job/memory.max", "9000\n");
  root.write("sys/fs/cgroup/job/memory.stat", "file 5000\nanon 1000\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "8500\n");
  root.write("sys/fs/cgroup/job/step/task/memory.max", "max\n");
  EXPECT_EQ(memory_left_in_job(root.path()), 8000);
  root.write("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "7000\n");
  root.write("sys/fs/cgroup/memory/old/memory.stat", "rss 1\ntotal_rss 500\n");
  EXPECT_EQ(memory_left_in_job(root.path()), 6500);
}

TEST(SweepParallel, GathersItsPointsAndKeepsTheRowOfAFailedOne) {
  const Scratch scratch;
  const Error error = failure_of(
      [&] { decay("stages: [{run: {steps: 2}}]\nsweep: {fail_at: [9, 1, 8], rate: [0]}", scratch / "a"); });
  EXPECT_EQ(error.status(), Exit::numerical_failure);
  EXPECT_THAT(read_file(scratch / "a/sweep.csv"),
              testing::MatchesRegex("point,fail_at,rate,status,u.largest,seed\n0,9,0,done,5.0,[0-9]+\n"
                                    "1,1,0,failed,,\n2,8,0,done,5.0,[0-9]+\n"));
  EXPECT_EQ(read_summary(scratch / "a")["status"].text, "failed");
}

TEST(SweepParallel, ResumesWhereItStopped) {
  const Scratch scratch;
  const std::string yaml = "stages: [{run: {steps: 3}}]\nsweep: {rate: [1, 2, 3]}";
  decay(yaml, scratch / "whole");
  int attempts = 1;
  while (decay(yaml, scratch / "broken", {.resume = true, .wall_time = "0:0.000000001"}) != Exit::done &&
         attempts < 20)
    ++attempts;
  EXPECT_EQ(attempts, 9);
  EXPECT_EQ(read_file(scratch / "broken/sweep.csv"), read_file(scratch / "whole/sweep.csv"));

  const auto before = read_tree(scratch / "broken");
  EXPECT_EQ(decay(yaml, scratch / "broken", {.resume = true}), Exit::done);
  for (const char* change : {"sweep.rate=[1, 2, 4]", "sweep.rate=[1, 2]", "sweep={}"}) {
    EXPECT_EQ(
        failure_of([&] { decay(yaml, scratch / "broken", {.set = {change}, .resume = true}); }).status(),
        Exit::bad_input);
  }
  EXPECT_EQ(failure_of([&] {
              decay(yaml, scratch / "broken", {.set = {"count=1e15"}, .overwrite = true});
            }).status(),
            Exit::resource_failure);
  EXPECT_EQ(read_tree(scratch / "broken"), before);
}

}  // namespace
}  // namespace karpos::test
