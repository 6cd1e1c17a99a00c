#include "app/trust.hpp"

#include <unistd.h>

#include <csignal>
#include <thread>

#include "parallel/backend.hpp"

namespace karpos::test {
namespace {

using Trust = TrustFixture;

TEST_P(Trust, KilledAtRandomItResumesToTheSameBytes) {
  // With so many checkpoints, most kills fall inside one.
  const Settings settings{given.lengthy, text("output.checkpoint={steps: ", given.steps_a_checkpoint, '}'),
                          "output.fields={steps: 32}"};
  run("whole", settings);
  const auto bytes = std::ssize(read_file(scratch / "whole/series.csv"));
  Dice dice(17);
  for (int kill = 1; kill <= 4; ++kill) {
    const Process process(scratch, "exec " + command("killed", settings));
    EXPECT_TRUE(
        eventually([&] { return std::ssize(read_file(scratch / "killed/series.csv")) > bytes * kill / 6; }));
    std::this_thread::sleep_for(std::chrono::microseconds(dice.between(0, 3000)));
    process.signal(SIGKILL);
    process.wait();
  }
  run("killed", settings);
  expect_same(results_in("killed"), results_in("whole"));
}

TEST_P(Trust, ADamagedCheckpointGivesWayToTheOneBefore) {
  const Settings settings{text("output.checkpoint={steps: ", given.steps_a_checkpoint, '}')};
  run("a", settings);
  const Files whole = results_in("a");
  remove(scratch / "a/summary.json");
  const Path newest = Folder{scratch / "a"}.list_checkpoints().back().path;
  resize_file(newest, file_size(newest) / 2);
  expect_failure(command("a", settings), Exit::done, {"skipped a checkpoint", newest.filename()});
  EXPECT_THAT(read_file(scratch / "a/run.log"), HasSubstr("resuming from"));
  expect_same(results_in("a"), whole);
}

TEST_P(Trust, ItRunsLongerButNotWithChangedPhysics) {
  run("a");
  const Files before = read_tree(scratch / "a");
  expect_failure(command("a", {given.longer, "seed=77"}), Exit::bad_input, {"seed: was 12345, is 77"});
  expect_failure(command("a", {given.large}), Exit::bad_input, {split(given.large, '=').front() + ".0: was"});
  expect_same(read_tree(scratch / "a"), before);

  run("a", {given.longer});
  run("whole", {given.longer});
  const std::string series = read_file(scratch / "a/series.csv");
  EXPECT_THAT(read_file(scratch / "a/run.log"), HasSubstr("resuming from"));
  EXPECT_TRUE(series.starts_with(before.at("series.csv")) && series != before.at("series.csv"));
  EXPECT_TRUE(!given.answer.empty() || series == read_file(scratch / "whole/series.csv"));
  expect_close(end_of("a"), end_of("whole"));
}

// The checkpoints are from a CPU, so on a GPU this also tries a change of back end.
TEST_P(Trust, AStoredCheckpointResumes) {
  create_directory(scratch / "old");
  copy(stored, scratch / "old/checkpoints");
  run("old", {given.longer});
  EXPECT_THAT(read_file(scratch / "old/run.log"), HasSubstr("resuming from"));
  run("fresh", {given.longer});
  auto resumed = end_of("old"), fresh = end_of("fresh");
  if (given.name == "hydro") {
    // That gas is symmetric about y = 3/4, so a back end's rounding decides which of two rows limits the
    // step.
    constexpr int dt_j = 6, mirror_sum = 23;
    if (resumed[dt_j] + fresh[dt_j] == mirror_sum) resumed[dt_j] = fresh[dt_j];
  }
  expect_close(resumed, fresh);
}

/// A limit on the size of files stands in for a full disk.
std::string with_room_for(std::size_t bytes, const std::string& line) {
  return text("ulimit -f ", bytes / 512, "; ", line);
}

TEST_P(Trust, ADiskThatFillsInAnyFileLosesNothing) {
  const Settings usual{given.large, given.longer};
  run("a", {given.large});
  const Files before = read_tree(scratch / "a");
  copy(scratch / "a", scratch / "whole", std::filesystem::copy_options::recursive);
  run("whole", usual);

  expect_failure(with_room_for(512, command("a", usual)), Exit::resource_failure,
                 {"cannot write 'a/summary.json", "File too large"});
  expect_same(read_tree(scratch / "a"), before);

  auto files = given.files;
  files.emplace_back("checkpoints/step", "output.checkpoint=true");
  for (const auto& [name, setting] : files) {
    SCOPED_TRACE(name);
    const Settings only{given.large, given.longer, "output={series: false, fields: false, checkpoint: false}",
                        setting};
    const std::size_t bytes = before.lower_bound(name)->second.size();
    const std::size_t room = name.ends_with(".dcd") ? bytes + 2000 : bytes * 3 / 4;
    expect_failure(with_room_for(room, command("a", only)), Exit::resource_failure,
                   {"cannot write 'a/" + name, "File too large"});
    EXPECT_EQ(read_summary(scratch / "a")["status"].text, "failed");
    Files after = read_tree(scratch / "a");
    for (const auto& [file, content] : after) EXPECT_FALSE(file.ends_with(".partial")) << file;
    for (const auto& [file, content] : before) {
      const bool tells_of_failure = file == "summary.json" || file == "report.html" || file == "input.yaml";
      EXPECT_TRUE(tells_of_failure || after[file].starts_with(content)) << file;
    }
  }
  run("a", usual);
  expect_same(results_in("a"), results_in("whole"));

  expect_failure(with_room_for(8000, command("b", {given.endless, "output={series: {steps: 1}}"})),
                 Exit::resource_failure, {".csv': File too large"});
}

TEST_P(Trust, AnUnwritableFolderOrTooLittleMemoryChangesNothing) {
  run("a");
  const Files before = read_tree(scratch / "a");
  // Root gives up its right to write anywhere.
  const std::string humbly = geteuid() == 0 ? "setpriv --inh-caps=-all --bounding-set=-dac_override " : "";
  shell(scratch, "chmod -R a-w a");
  for (const std::string& line :
       {command("a", {given.longer}), command("a", {}, "--overwrite"), command("a/inner")})
    expect_failure(humbly + line, Exit::resource_failure, {"cannot", "'a", "Permission denied"});
  shell(scratch, "chmod -R u+w a");

  if (Backend::free_memory() < 4e11) {
    expect_failure(command("a", {given.huge}, "--overwrite"), Exit::resource_failure,
                   {"this run needs", "of memory"});
  }
  expect_same(read_tree(scratch / "a"), before);
}

TEST_P(Trust, ASecondRunLeavesTheFirstAlone) {
  const Settings settings{given.endless, "output.checkpoint={steps: 2}"};
  const Process first(scratch, "exec " + command("a", settings));
  EXPECT_TRUE(has_checkpoint("a"));
  first.pause();
  const Files before = read_tree(scratch / "a");
  for (const char* options : {"", "--resume", "--overwrite"})
    expect_failure(command("a", settings, options), Exit::bad_input, {"another run is using 'a'"});
  expect_same(read_tree(scratch / "a"), before);
  first.signal(SIGUSR1);
  first.signal(SIGCONT);
  EXPECT_EQ(first.wait().status, static_cast<int>(Exit::stopped_early));
}

INSTANTIATE_TEST_SUITE_P(Modules, Trust, testing::ValuesIn(stored_runs()), testing::PrintToStringParamName());

}  // namespace
}  // namespace karpos::test
