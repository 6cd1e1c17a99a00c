#include "run/job.hpp"

#include <set>

#include "base/text.hpp"
#include "config/yaml.hpp"
#include "support/decay.hpp"
#include "support/support.hpp"

namespace karpos::test {
namespace {

const std::string base = "module: decay\nstages: [{run: {steps: 3}}]\n";

Job job(const std::string& more, const std::vector<std::string>& assignments = {}) {
  return job_of(decay_module(), base + more, assignments);
}

std::string errors_in(const std::string& more, const std::vector<std::string>& assignments = {}) {
  return failure_of([&] { job(more, assignments); }).what();
}

std::vector<std::string> combinations(const Job& sweep) {
  std::vector<std::string> all;
  for (std::size_t run = 0; run < sweep.runs(); ++run) {
    const Node settings = sweep.input(run).settings;
    all.push_back(text(settings["count"].text, settings["rate"].text, settings["initial.lowest"].text));
  }
  return all;
}

TEST(Job, SetReplacesAddsAndAppends) {
  const Node input =
      job("", {"stages.0.run.steps=10", "initial.lowest=2*3", "stages.1={settle: {}}"}).resolved();
  EXPECT_EQ(input["stages.0.run.steps"].integer(), 10);
  EXPECT_EQ(input["initial.lowest"].real(), 6);
  EXPECT_TRUE(input.has("stages.1.settle"));
}

TEST(Job, SetDisplacesTheKeyThatItExcludes) {
  const Node input =
      job("output: {series: {time: 1}}", {"stages.0.run.time=2", "output.series.steps=5"}).resolved();
  EXPECT_FALSE(input.has("stages.0.run.steps") || input.has("output.series.time"));
  EXPECT_EQ(input["stages.0.run.time"].real(), 2);
}

TEST(Job, SetIsCheckedLikeTheFile) {
  const std::string report = errors_in("", {"rat=2", "count=0", "stages.5.run.steps=1", "count"});
  for (const char* part :
       {"--set rat: error: unknown key", "'count' must be", "list of 1 item", "expected key=value"}) {
    EXPECT_THAT(report, HasSubstr(part));
  }
}

TEST(Job, NamesTheLikelyModule) {
  EXPECT_THAT(errors_in("", {"module=decy"}), HasSubstr("did you mean 'decay'?"));
  EXPECT_THAT(failure_of([] { job_of(decay_module(), "modul: decay"); }).what(),
              HasSubstr("did you mean 'module'?"));
  EXPECT_EQ(failure_of([] { job_of(decay_module(), ""); }).status(), Exit::bad_input);
}

TEST(Job, StagesAreRequiredUnlessTheModuleHasItsOwn) {
  Module module = decay_module();
  EXPECT_THAT(failure_of([&] { job_of(module, "module: decay"); }).what(), HasSubstr("missing key 'stages'"));
  module.default_stages = "[{settle: {}}]";
  EXPECT_TRUE(job_of(module, "module: decay").resolved().has("stages.0.settle"));
}

TEST(Job, SweepsCombineOrZip) {
  using testing::ElementsAre;
  EXPECT_THAT(combinations(job("sweep: {count: [1, 2], rate: [3, 4]}")),
              ElementsAre("131", "141", "231", "241"));
  EXPECT_THAT(combinations(job("sweep: {count: [1, 2], rate: [3, 4], zip: true}")),
              ElementsAre("131", "241"));
  EXPECT_THAT(combinations(job("sweep: {initial.lowest: [7, 8], zip: {count: [1, 2], rate: [3, 4]}}")),
              ElementsAre("137", "247", "138", "248"));
  EXPECT_THAT(combinations(job("sweep: {initial.lowest: [7]}", {"sweep.initial.lowest=[8, 9]"})),
              ElementsAre("518", "519"));
}

TEST(Job, EachPointHasItsOwnSeedUnlessSeedsAreSwept) {
  std::set<std::int64_t> seeds;
  for (const char* seed : {"seed=1", "seed=2"}) {
    const Job sweep = job("sweep: {rate: [1, 1, 1]}", {seed});
    for (std::size_t run = 0; run < 3; ++run) seeds.insert(sweep.input(run).settings["seed"].integer());
  }
  EXPECT_EQ(seeds.size(), 6);
  EXPECT_EQ(job("sweep: {seed: [4, 9]}").input(1).settings["seed"].integer(), 9);
}

TEST(Job, EveryPointOfASweepIsChecked) {
  EXPECT_THAT(errors_in("sweep: {count: [1, 2, 0]}"), HasSubstr("3:23: error: 'count' must be"));
  EXPECT_THAT(errors_in("sweep: {cont: [1, 2]}"),
              HasSubstr("did you mean 'count'? (values; an integer, 1 or more)\n1 error"));
  EXPECT_THAT(errors_in("sweep: {count: 3}"), HasSubstr("needs a list"));
  EXPECT_THAT(errors_in("sweep: {count: [1], rate: [1, 2], zip: yes}"), HasSubstr("zipped with a list of 1"));
  EXPECT_THAT(errors_in("sweep: {initial: [{}], initial.lowest: [1]}"), HasSubstr("overlaps"));
  const std::string many = text('[', join(std::vector(101, 1), ", "), ']');
  EXPECT_THAT(errors_in(text("sweep: {count: ", many, ", rate: ", many, '}')), HasSubstr("past the limit"));
}

TEST(Job, TheResolvedSweepIsTheSameJob) {
  const Job first = job("constants: {a: 1}\nrate: 2*a\nsweep: {constants.a: [1, 2], zip: {count: [3, 4]}}");
  const Job second = job_of(decay_module(), to_yaml(first.resolved()));
  ASSERT_EQ(second.runs(), 4);
  for (std::size_t run = 0; run < 4; ++run)
    EXPECT_EQ(to_yaml(second.input(run).settings), to_yaml(first.input(run).settings));
  EXPECT_EQ(second.input(3).settings["rate"].real(), 4);
}

TEST(Job, MangledSweepsAreReadOrRefused) {
  Dice dice(11);
  int accepted = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    const std::string yaml = dice.mutate(
        base + "sweep:\n  stages.0.run.time: [1, 2]\n  zip: {count: [3, 4], initial: [{lowest: 1}, {}]}\n");
    const Exit status = failure_of([&] { job_of(decay_module(), yaml).swept_values(0); }).status();
    ASSERT_THAT(status, testing::AnyOf(Exit::done, Exit::bad_input)) << yaml;
    accepted += status == Exit::done ? 1 : 0;
  }
  EXPECT_GT(accepted, 10);
}

}  // namespace
}  // namespace karpos::test
