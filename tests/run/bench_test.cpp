#include "run/bench.hpp"

#include <random>
#include <thread>

#include "config/yaml.hpp"
#include "parallel/backend.hpp"
#include "run/compare.hpp"
#include "support/decay.hpp"
#include "support/support.hpp"

namespace karpos::test {

TEST(Bench, ReportsARateAndTheCheckValue) {
  const Scratch scratch;
  Module module = decay_module();
  module.benchmarks = {
      {"still", "{module: decay, count: 7, rate: 0, stages: [{run: {steps: 3}}]}", 16, "largest"}};
  module.benchmarks.push_back(module.benchmarks[0].as_whole_run({"count=9"}));
  module.time_kernels = [](const Communicator& /*ranks*/) {
    return std::vector<KernelTiming>{{"sum", {4, 1, 2}, 10, 30, -2}};
  };
  run_benchmarks({module}, scratch / "bench.json", ranks());
  const Node report = parse_yaml(read_file(scratch / "bench.json"));
  EXPECT_EQ(report["cases.0.unit"].text, "value-steps/s");
  EXPECT_EQ(number(report["cases.0.check"]), 7);
  EXPECT_DOUBLE_EQ(number(report["cases.0.share_of_copy"]),
                   16 * number(report["cases.0.rate"]) / number(report["copy_bytes_per_second"]));
  EXPECT_EQ(report["cases.1.case"].text, "still, whole run");
  EXPECT_EQ(number(report["cases.1.check"]), 9);
  EXPECT_GT(number(report["cases.1.output_share"]), 0);
  EXPECT_EQ(number(report["cases.2.rate"]), 5);
  EXPECT_DOUBLE_EQ(number(report["cases.2.share_of_copy"]), 15 / number(report["copy_bytes_per_second"]));
  EXPECT_EQ(number(report["cases.2.check"]), -2);
}

TEST(Bench, ACheckValueThatIsNotFiniteFails) {
  Module module = decay_module();
  module.time_kernels = [](const Communicator& /*ranks*/) {
    return std::vector<KernelTiming>{{"sum", {1}, 10, 30, NAN}};
  };
  const Error error = failure_of([&] { run_benchmarks({module}, {}, ranks()); });
  EXPECT_EQ(error.status(), Exit::numerical_failure);
  EXPECT_THAT(error.what(), HasSubstr("'decay sum' is not finite"));
}

TEST(Bench, CostsAddUpUnderTheirKernelsLabels) {
  forget_kernels();
  for (int launch = 0; launch < 3; ++launch) {
    for_each_task(2, [](int /*task*/) { std::this_thread::sleep_for(std::chrono::milliseconds(1)); });
    note_cost("host::tasks", Cost::of<float>(10, 7));
    note_cost("never launched", Cost::of<double>(1, 1));
  }
  KernelTimes times;
  take_kernel_times(times);
  ASSERT_THAT(times, testing::ElementsAre(testing::Key("host::tasks")));
  EXPECT_EQ(times["host::tasks"].cost.bytes, 120);
  EXPECT_EQ(times["host::tasks"].cost.single_flops, 21);
  EXPECT_EQ(times["host::tasks"].cost.double_flops, 0);
}

namespace {

/// One case at this rate and check value, on a machine that copies 1000 bytes a second and does 500
/// operations.
std::string report_file(const Scratch& scratch, const std::string& name, double rate, double check,
                        std::int64_t steps = 5) {
  const BenchReport::Case timed{.module = "decay",
                                .name = "<b>",
                                .unit = "values/s",
                                .rate = rate,
                                .seconds = 1,
                                .spread = 1 / rate,
                                .bytes_per_work = 10,
                                .flops_per_work = 2,
                                .check = check,
                                .tolerance = 1e-6,
                                .check_steps = steps};
  BenchReport{"0.1", "serial", "abacus", 1, 1, 1000, 1000, 500, {timed}}.write(scratch / name);
  return scratch / name;
}

TEST(Compare, GivesRatiosSharesAndTheirHarmonicMean) {
  const Scratch scratch;
  const Comparison comparison(
      {report_file(scratch, "slow.json", 20, 1), report_file(scratch, "fast.json", 60, 1 + 1e-7)});
  EXPECT_THAT(comparison.as_text(), testing::ContainsRegex("20 20% +60 60% x3 +5% +30% +agree"));
  EXPECT_THAT(Comparison({scratch / "slow.json", report_file(scratch, "cached.json", 400, 1)}).as_text(),
              testing::ContainsRegex("400% x20 +5% +33% "));
  EXPECT_TRUE(comparison.disagreements().empty());
  EXPECT_THAT(comparison.as_html(), testing::AllOf(HasSubstr("limit in double"), HasSubstr("60 values/s"),
                                                   testing::Not(HasSubstr("decay <b>"))));
}

TEST(Compare, FlagsChecksThatDifferAfterAsManySteps) {
  const Scratch scratch;
  const std::string first = report_file(scratch, "a.json", 20, 1);
  EXPECT_THAT(Comparison({first, report_file(scratch, "b.json", 20, 1.01)}).disagreements(),
              testing::ElementsAre(HasSubstr("1 in a, 1.01 in b")));
  EXPECT_TRUE(Comparison({first, report_file(scratch, "b.json", 20, 1.01, 6)}).disagreements().empty());
}

TEST(Compare, ReadsEveryStoredReport) {
  std::vector<std::string> files{"tests/data/bench-format-1.json"};
  for (const auto& entry : std::filesystem::directory_iterator("perf/results")) {
    if (entry.path().filename().string().starts_with("bench-")) files.push_back(entry.path());
  }
  EXPECT_THAT(Comparison(files).as_html(), HasSubstr("hydro godunov 960^2"));
}

TEST(Compare, ADamagedReportIsReadOrRefusedByName) {
  const Scratch scratch;
  const std::string whole = read_file(report_file(scratch, "a.json", 20, 1));
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string damaged = whole;
    damaged[random() % whole.size()] = "0-e\"[{},: n"[random() % 11];
    scratch.write("b.json", trial == 0 ? std::string(1'000'000, '[') : damaged);
    try {
      EXPECT_THAT(Comparison({scratch / "a.json", scratch / "b.json"}).as_html(), HasSubstr("Roofline"));
    } catch (const Error& error) {
      EXPECT_EQ(error.status(), Exit::bad_input);
      EXPECT_THAT(error.what(), HasSubstr("b.json"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace karpos::test
