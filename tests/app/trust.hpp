#pragma once

// What a long run relies on, tried on every module through the program itself.
#include "base/text.hpp"
#include "support/program.hpp"

namespace karpos::test {

/// Its input is in tests/data/stored, beside a checkpoint that a release wrote for it.
struct StoredRun {
  std::string name;

  /// Settings for files of some 50 kB, and for more memory than a machine has.
  std::string large, huge;

  /// What it writes besides its series and checkpoints: the start of a name, and a setting that calls for it.
  std::vector<std::pair<std::string, std::string>> files;

  /// Settings that take it further than its input does, through some 60 checkpoints, and on and on.
  std::string longer = "stages.0.run.steps=20", lengthy = "stages.0.run.steps=300",
              endless = "stages.0.run.steps=1e9";
  int steps_a_checkpoint = 5;

  /// The result to compare, if the series may take another way to it.
  std::string answer;

  friend std::ostream& operator<<(std::ostream& stream, const StoredRun& run) { return stream << run.name; }
};

inline std::vector<StoredRun> stored_runs() {
  const std::pair<std::string, std::string> snapshot{"fields/step", "output.fields=true"},
      report{"report.html", ""};
  return {{"cells", "mesh.cells=[32, 16, 4]", "mesh.cells=[8000, 4000, 1000]", {snapshot, {"final.ovf", ""}}},
          {"llg3d", "mesh.nodes=[32, 16, 4]", "mesh.nodes=[1e4, 1e4, 1e4]", {snapshot, report}},
          {"cloverleaf", "mesh.cells=[48, 32]", "mesh.cells=[1e6, 1e6]", {snapshot, report}},
          {"hydro", "mesh.cells=[48, 32]", "mesh.cells=[1e6, 1e6]", {snapshot, report}},
          {"md",
           "system.lattice.cells=[5, 5, 5]",
           "system.lattice.cells=[499, 499, 499]",
           {snapshot, {"fields/trajectory.dcd", "output.trajectory={steps: 5}"}, {"final.data", ""}}},
          {"lattice",
           "gauge.extents=[4, 2, 2, 4]",
           "gauge.extents=[128, 128, 128, 128]",
           {{"final.ildg", "output.gauge={format: ildg}"}},
           "gauge.heatbath.configurations=5",
           "gauge.heatbath.configurations=30",
           "gauge.heatbath.configurations=1e5",
           1},
          {"linear_system",
           "matrix.poisson=[50, 40]",
           "matrix.poisson=[1250, 1250, 1250]",
           {{"solution.mtx", ""}},
           "solver.rtol=1e-11",
           "matrix.poisson=[300]",
           "matrix.poisson=[30000]",
           5,
           "solution_norm"}};
}

class TrustFixture : public testing::TestWithParam<StoredRun> {
 protected:
  using Settings = std::vector<std::string>;
  using Files = std::map<std::string, std::string>;

  TrustFixture() { scratch.write("run.yaml", read_file(stored.string() + ".yaml")); }

  static std::string command(const std::string& folder, const Settings& settings = {},
                             const std::string& options = "--resume") {
    std::string line = text("karpos run run.yaml --quiet --output ", folder, ' ', options);
    for (const std::string& setting : settings)
      line += setting.empty() ? "" : text(" --set '", setting, '\'');
    return line;
  }

  void run(const std::string& folder, const Settings& settings = {}) const {
    const Finished done = shell(scratch, command(folder, settings));
    EXPECT_EQ(done.status, 0) << done.errors;
  }

  void expect_failure(const std::string& line, Exit status, const std::vector<std::string>& words) const {
    const Finished failed = shell(scratch, line);
    EXPECT_EQ(failed.status, static_cast<int>(status)) << line << '\n' << failed.errors;
    for (const std::string& word : words) EXPECT_THAT(failed.errors, HasSubstr(word)) << line;
  }

  bool has_checkpoint(const std::string& folder) const {
    return eventually([&] { return !Folder{scratch / folder}.list_checkpoints().empty(); });
  }

  /// Every file that holds no wall-clock time.
  Files results_in(const std::string& folder) const {
    Files files = read_tree(scratch / folder);
    std::erase_if(files, [](const auto& file) {
      return file.first.starts_with("checkpoints") || file.first == "run.log" ||
             file.first == "summary.json" || file.first == "report.html";
    });
    return files;
  }

  static void expect_same(Files found, const Files& expected) {
    for (const auto& [name, content] : found) EXPECT_TRUE(expected.contains(name)) << name;
    for (const auto& [name, content] : expected) EXPECT_TRUE(found[name] == content) << name;
  }

  std::vector<double> end_of(const std::string& folder) const {
    return given.answer.empty()
               ? read_rows(scratch / folder / "series.csv").back()
               : std::vector{number(read_summary(scratch / folder)["results"][given.answer])};
  }

  /// To rounding.
  static void expect_close(const std::vector<double>& found, const std::vector<double>& expected) {
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t column = 0; column < found.size(); ++column)
      EXPECT_NEAR(found[column], expected[column], 1e-9 * (1 + std::abs(expected[column]))) << column;
  }

  const StoredRun& given = GetParam();
  Path stored = Path("tests/data/stored") / given.name;
  Scratch scratch;
};

}  // namespace karpos::test
