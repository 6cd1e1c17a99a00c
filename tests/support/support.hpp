#pragma once

// Tests run from the top of the source tree. Suites whose names end in "Parallel" are run again on several
// ranks and threads; they use EXPECT, not ASSERT, so that no rank leaves the others waiting.
#include <gmock/gmock.h>

#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "io/temporary_folder.hpp"
#include "run/folder.hpp"
#include "run/module.hpp"

namespace karpos::test {

using testing::HasSubstr;
using testing::Not;

Communicator& ranks();

inline void wait_for_all() {
  ranks().together([] {});
}

/// A folder that all ranks share, removed at the end.
class Scratch : public TemporaryFolder {
 public:
  Scratch() : TemporaryFolder(ranks()) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { wait_for_all(); }

  Path operator/(const std::string& name) const { return path() / name; }

  /// Writes a file there, and returns its path.
  Path write(const std::string& name, const std::string& content) const;
};

std::string read_file(const Path& path);

/// The content of every file below a folder, by relative path.
std::map<std::string, std::string> read_tree(const Path& folder);

/// The rows of numbers in a CSV file, after its header.
std::vector<std::vector<double>> read_rows(const Path& path);

/// Inverts the bits of the byte at a fraction of a file's length.
void damage(const Path& file, double where);

/// The error that `work` throws; its status is `done` if it throws none.
Error failure_of(const std::function<void()>& work);

Job job_of(const Module& module, const std::string& yaml, const std::vector<std::string>& assignments = {},
           bool resumes = false);

struct RunOptions {
  std::vector<std::string> set;
  bool resume = false, overwrite = false;
  std::optional<std::string> wall_time;
};

Exit run(const Module& module, const std::string& yaml, const Path& folder, const RunOptions& options = {});

/// A folder's summary.json as a tree, whose scalars `number` reads.
Node read_summary(const Path& folder);
double number(const Node& scalar);

/// A file under KARPOS_REFERENCE_DATA, or `../shared`.
Path reference_file(const std::string& name);

/// In CI and on a GPU, missing reference data is a failure, not a reason to skip.
bool may_skip();

#define KARPOS_REQUIRE_REFERENCE(path)                                  \
  if (!std::filesystem::exists(path)) {                                 \
    ASSERT_TRUE(karpos::test::may_skip()) << (path) << " is missing";   \
    GTEST_SKIP() << (path) << " is missing; set KARPOS_REFERENCE_DATA"; \
  }

/// Seeded choices for property tests.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  int between(int lowest, int highest) { return std::uniform_int_distribution(lowest, highest)(engine_); }
  double real(double lowest, double highest) {
    return std::uniform_real_distribution(lowest, highest)(engine_);
  }
  double normal() { return std::normal_distribution()(engine_); }
  bool coin() { return between(0, 1) == 1; }

  /// The text with a few bytes changed, dropped, doubled or added.
  std::string mutate(std::string original);

 private:
  std::mt19937_64 engine_;
};

}  // namespace karpos::test
