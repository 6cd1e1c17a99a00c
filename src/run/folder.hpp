#pragma once

#include <optional>
#include <vector>

#include "io/files.hpp"
#include "run/job.hpp"

namespace karpos {

/// The names of what a run leaves in its folder.
struct Folder {
  Path path;

  Path summary() const { return path / "summary.json"; }
  Path input() const { return path / "input.yaml"; }
  Path log() const { return path / "run.log"; }
  Path report() const { return path / "report.html"; }
  Path table(const std::string& name) const { return path / (name + ".csv"); }
  Path fields() const { return path / "fields"; }
  Path checkpoints() const { return path / "checkpoints"; }
  Path step_stem(std::int64_t step) const { return fields() / ("step-" + zero_padded(step, 9)); }
  Path snapshot(std::int64_t step) const { return step_stem(step) += ".vtkhdf"; }
  Path snapshot_index() const { return fields() / "steps.vtkhdf.series"; }

  /// `ended_stage` is given for a checkpoint at the end of a stage.
  Path checkpoint(std::int64_t step, std::optional<int> ended_stage) const;

  Folder point(std::size_t run) const {
    return {path / ("point-" + zero_padded(static_cast<std::int64_t>(run), 4))};
  }

  struct Numbered {
    std::int64_t number;  ///< The step, or the point of a sweep.
    int ended_stage;      ///< -1 unless it is a checkpoint at the end of a stage.
    Path path;

    friend bool operator<(const Numbered& a, const Numbered& b) {
      return std::pair(a.number, a.ended_stage) < std::pair(b.number, b.ended_stage);
    }
  };

  /// What is there now, oldest first.
  std::vector<Numbered> list_checkpoints() const;
  std::vector<Numbered> list_snapshots() const;
  std::vector<Numbered> list_points() const;

  /// The files that a run or sweep of this module has written here, and no others.
  std::vector<Path> own_files(const Module& module) const;

  /// Removes those files, and the subfolders that they leave empty.
  void clear(const Module& module) const;
};

/// Makes a folder and keeps other runs out of it. The lock dies with the process.
class FolderLock {
 public:
  FolderLock(const Path& folder, const Communicator& ranks);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

  /// A folder that was made here and never used is removed again.
  ~FolderLock();

 private:
  Path file_;
  int descriptor_ = -1;
  bool made_folder_ = false;
};

}  // namespace karpos
