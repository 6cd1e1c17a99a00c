// What a long run relies on, for each module whose steps repeat to the bit.
#include <csignal>
#include <thread>

#include "base/text.hpp"
#include "support/program.hpp"

namespace karpos::test {
namespace {

/// Its input is in tests/data/stored, beside the last checkpoint that a release wrote for it.
struct StoredRun {
  std::string name, length_key = "stages.0.run.steps";
  int longer = 20, longest = 300;

  friend std::ostream& operator<<(std::ostream& stream, const StoredRun& run) { return stream << run.name; }
};

class Trust : public testing::TestWithParam<StoredRun> {
 protected:
  Trust() { scratch.write("run.yaml", read_file(stored.string() + ".yaml")); }

  static std::string command(const std::string& folder, int length, const std::string& options = {}) {
    return text("karpos run run.yaml --resume --output ", folder, " --set ", GetParam().length_key, '=',
                length, ' ', options);
  }

  void run(const std::string& folder, int length, const std::string& options = {}) const {
    const Finished done = shell(scratch, command(folder, length, options));
    EXPECT_EQ(done.status, 0) << done.errors;
  }

  /// Every file that holds no wall-clock time.
  std::map<std::string, std::string> results_in(const std::string& folder) const {
    auto files = read_tree(scratch / folder);
    std::erase_if(files, [](const auto& file) {
      return file.first.starts_with("checkpoints") || file.first == "run.log" ||
             file.first == "summary.json" || file.first == "report.html";
    });
    return files;
  }

  void expect_same_results(const std::string& folder,
                           const std::map<std::string, std::string>& expected) const {
    auto found = results_in(folder);
    EXPECT_EQ(found.size(), expected.size());
    for (const auto& [name, content] : expected) EXPECT_TRUE(found[name] == content) << name;
  }

  void expect_same_end(const std::string& folder, const std::string& other) const {
    const auto found = read_rows(scratch / folder / "series.csv").back(),
               expected = read_rows(scratch / other / "series.csv").back();
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t column = 0; column < found.size(); ++column)
      EXPECT_NEAR(found[column], expected[column], 1e-9 * (1 + std::abs(expected[column]))) << column;
  }

  Path stored = Path("tests/data/stored") / GetParam().name;
  Scratch scratch;
};

TEST_P(Trust, KilledAtRandomItResumesToTheSameBytes) {
  // With so many checkpoints, most kills fall inside one.
  const int length = GetParam().longest;
  const std::string options = text("--set 'output.checkpoint={steps: ", (length + 59) / 60, "}'");
  run("whole", length, options);
  const auto bytes = std::ssize(read_file(scratch / "whole/series.csv"));
  Dice dice(17);
  for (int kill = 1; kill <= 4; ++kill) {
    const Process process(scratch, "exec " + command("killed", length, options));
    EXPECT_TRUE(
        eventually([&] { return std::ssize(read_file(scratch / "killed/series.csv")) > bytes * kill / 6; }));
    std::this_thread::sleep_for(std::chrono::microseconds(dice.between(0, 3000)));
    process.signal(SIGKILL);
    process.wait();
  }
  run("killed", length, options);
  expect_same_results("killed", results_in("whole"));
}

TEST_P(Trust, ADamagedCheckpointGivesWayAndChangedPhysicsIsRefused) {
  const std::string options = "--set 'output.checkpoint={steps: 2}'";
  const int length = GetParam().longer;
  run("whole", length + 3, options);
  run("a", length, options);
  const auto before = results_in("a");
  const Finished refused = shell(scratch, command("a", length + 3, options + " --set seed=77"));
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, testing::AllOf(HasSubstr("seed"), HasSubstr("77")));
  expect_same_results("a", before);

  const Path newest = Folder{scratch / "a"}.list_checkpoints().back().path;
  std::filesystem::resize_file(newest, file_size(newest) / 2);
  const Finished resumed = shell(scratch, command("a", length + 3, options));
  EXPECT_EQ(resumed.status, 0);
  EXPECT_THAT(resumed.errors, HasSubstr("skipped a checkpoint"));
  EXPECT_EQ(read_file(scratch / "a/series.csv"), read_file(scratch / "whole/series.csv"));
}

TEST_P(Trust, AStoredCheckpointResumes) {
  create_directory(scratch / "old");
  copy(stored, scratch / "old/checkpoints");
  run("old", GetParam().longer);
  EXPECT_THAT(read_file(scratch / "old/run.log"), HasSubstr("resuming from"));
  run("fresh", GetParam().longer);
  expect_same_end("old", "fresh");
}

INSTANTIATE_TEST_SUITE_P(Modules, Trust,
                         testing::Values(StoredRun{"cells"}, StoredRun{"cloverleaf"}, StoredRun{"hydro"},
                                         StoredRun{"md"},
                                         StoredRun{"lattice", "gauge.heatbath.configurations", 5, 30}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace karpos::test
