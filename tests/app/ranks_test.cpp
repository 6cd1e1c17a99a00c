#include <sys/resource.h>

#include <csignal>

#include "app/trust.hpp"
#include "io/hdf5.hpp"

namespace karpos::test {
namespace {

/// Ranks that hang are ended after a minute, with the status 124.
std::string on(int ranks, const std::string& line) {
  return text("timeout 60 env OMP_NUM_THREADS=1 ", KARPOS_MPIEXEC, ' ', ranks, ' ', line);
}

class TrustOnRanks : public TrustFixture {
 protected:
  /// Two ranks, of which the second starts in a folder of its own, as on a machine with its own disk.
  static std::string apart(const std::string& line) {
    return on(1, text(line, " : -n 1 -wdir other ", line));
  }

  /// Two ranks, which leave their process ids in the files `rank0` and `rank1`.
  std::string traced(const std::string& line) const {
    scratch.write("traced", R"(echo $$ >"$1"; shift; exec "$@")");
    return on(1, text("sh traced rank0 ", line, " : -n 1 sh traced rank1 ", line));
  }

  pid_t id_of(int rank) const { return std::stoi(read_file(scratch / text("rank", rank))); }

  /// A process that has ended may wait a moment for its parent.
  void expect_no_rank_left() const {
    for (const int rank : {0, 1})
      EXPECT_TRUE(eventually([&] { return read_file(text("/proc/", id_of(rank), "/cmdline")).empty(); }));
  }

  void expect_sound_checkpoint(const Settings& settings) const {
    const Finished resumed = shell(scratch, command("a", settings, "--resume --wall-time 0:0.000000001"));
    EXPECT_EQ(resumed.status, static_cast<int>(Exit::stopped_early)) << resumed.errors;
    EXPECT_THAT(resumed.errors, Not(HasSubstr("skipped")));
    EXPECT_THAT(read_file(scratch / "a/run.log"), HasSubstr("resuming from"));
  }
};

TEST_P(TrustOnRanks, ItResumesOnAnotherNumberOfThem) {
  expect_failure(on(2, command("a", {}, "--wall-time 0:0.000000001")), Exit::stopped_early, {"--resume"});
  expect_failure(on(3, command("a")), Exit::done, {});
  run("a", {given.longer});
  run("whole", {given.longer});
  expect_close(end_of("a"), end_of("whole"));
  const auto rows = read_rows(scratch / "a/series.csv");
  for (std::size_t row = 1; row < rows.size() && given.name != "lattice"; ++row)
    EXPECT_EQ(rows[row][0], rows[row - 1][0] + 1);
}

TEST_P(TrustOnRanks, OneThatCannotSeeTheFolderEndsThemAll) {
  scratch.write("other/run.yaml", read_file(scratch / "run.yaml"));
  expect_failure(apart(command("b")), Exit::resource_failure, {"cannot write 'b/", "rank 1"});
  run("a");
  const Files before = read_tree(scratch / "a");
  expect_failure(apart(command("a", {given.longer})), Exit::resource_failure, {"cannot read 'a/", "rank 1"});
  expect_same(read_tree(scratch / "a"), before);
}

TEST_P(TrustOnRanks, OneThatIsKilledEndsThemAll) {
  const Settings settings{given.endless, "output.checkpoint={steps: 2}"};
  const Process process(scratch, traced(command("a", settings)));
  ASSERT_TRUE(has_checkpoint("a"));
  kill(id_of(1), SIGKILL);
  EXPECT_THAT(process.wait().status, Not(testing::AnyOf(0, 124)));
  expect_no_rank_left();
  expect_sound_checkpoint(settings);
}

// MPI needs files of its own to start, so the limit comes afterwards.
TEST_P(TrustOnRanks, ADiskThatFillsInACheckpointEndsThemAll) {
  const Settings settings{given.large, given.endless, "output.series=false", "output.checkpoint={steps: 2}"};
  const Process process(scratch, traced(command("a", settings)));
  ASSERT_TRUE(has_checkpoint("a"));
  const rlimit room{20'000, 20'000};
  for (const int rank : {0, 1}) prlimit(id_of(rank), RLIMIT_FSIZE, &room, nullptr);
  const Finished failed = process.wait();
  EXPECT_EQ(failed.status, static_cast<int>(Exit::resource_failure)) << failed.errors;
  EXPECT_THAT(failed.errors, HasSubstr("cannot write 'a/"));
  expect_no_rank_left();
  expect_sound_checkpoint(settings);
}

INSTANTIATE_TEST_SUITE_P(Modules, TrustOnRanks, testing::ValuesIn(stored_runs()),
                         testing::PrintToStringParamName());

/// The values of some arrays in the last snapshot of a run, one array after another.
std::vector<double> last_snapshot(const Path& folder, const std::vector<std::string>& names) {
  const Hdf5File file(Folder{folder}.list_snapshots().back().path, {});
  std::vector<double> all;
  for (const std::string& name : names) {
    const Shape shape = file.shape("/VTKHDF", name);
    file.read("/VTKHDF", {.name = name,
                          .shape = shape,
                          .owned = {Shape(shape.size()), shape},
                          .set = [&](const Box& /*piece*/, auto values) {
                            all.insert(all.end(), values.begin(), values.end());
                          }});
  }
  return all;
}

TEST(TrustOnRanksAlone, SnapshotsHoldWhatOneRankWrites) {
  const std::map<std::string, std::vector<std::string>> arrays{
      {"cells", {"CellData/m"}},
      {"llg3d", {"PointData/m"}},
      {"cloverleaf", {"CellData/density", "CellData/energy", "PointData/velocity"}},
      {"hydro", {"CellData/density", "CellData/energy", "CellData/velocity"}},
      {"md", {"Points", "PointData/id", "PointData/force", "PointData/virial", "Vertices/Offsets"}}};
  const Scratch scratch;
  for (const auto& [name, names] : arrays) {
    SCOPED_TRACE(name);
    scratch.write("run.yaml", read_file(text("tests/data/stored/", name, ".yaml")));
    const std::string line = "karpos run run.yaml --set output.fields=true --output " + name;
    ASSERT_EQ(shell(scratch, text(line, "1 && ", on(3, line + '3'))).status, 0);
    const auto alone = last_snapshot(scratch / (name + '1'), names);
    EXPECT_NE(std::ranges::min(alone), std::ranges::max(alone));
    EXPECT_THAT(last_snapshot(scratch / (name + '3'), names),
                testing::Pointwise(testing::DoubleNear(1e-9), alone));
  }
}

// On three ranks, Open MPI 4.1 gathers this mesh on one, whose failure to write it does not report.
TEST(TrustOnRanksAlone, AWriteThatMpiLosesIsNoticed) {
  const Scratch scratch;
  scratch.write("run.yaml", read_file("tests/data/stored/hydro.yaml"));
  const Path library =
      std::filesystem::read_symlink("/proc/self/exe").parent_path() / "libkarpos_failing_disk.so";
  for (const auto& [fault, has_snapshots] : {std::pair(ENOSPC, "true"), {EIO, "false"}}) {
    const Finished failed = shell(
        scratch, text(on(3, "env"), " KARPOS_FAULT=", fault, " LD_PRELOAD=", library,
                      " karpos run run.yaml --overwrite --set 'mesh.cells=[48, 32]' --set output.fields=",
                      has_snapshots));
    EXPECT_EQ(failed.status, static_cast<int>(Exit::resource_failure)) << failed.errors;
    for (const auto& [name, content] : read_tree(scratch / "run.out"))
      EXPECT_THAT(name, Not(HasSubstr("step-")));
  }
}

TEST(TrustOnRanksAlone, AnErrorThatEscapesOnOneEndsThemAll) {
  const Scratch scratch;
  scratch.write("run.yaml", read_file("tests/data/stored/hydro.yaml"));
  const Finished failed = shell(scratch, on(1, "karpos run run.yaml : -n 1 karpos run gone.yaml"));
  EXPECT_EQ(failed.status, static_cast<int>(Exit::bad_input));
  EXPECT_THAT(failed.errors, testing::AllOf(HasSubstr("cannot read 'gone.yaml'"), HasSubstr("on rank 1")));
}

}  // namespace
}  // namespace karpos::test
