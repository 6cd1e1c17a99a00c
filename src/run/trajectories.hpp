#pragma once

#include "run/checkpoint.hpp"

namespace karpos {

/// Cuts a table or trajectory back to the bytes that a checkpoint counted. Returns false if there is nothing
/// to carry on from. For the root.
bool cut_back(const Path& file, std::uintmax_t bytes);

/// The files of frames that a run appends to. Unlike a table, each comes from all ranks, may have a header
/// that changes, and is too long to check whole.
class Trajectories {
 public:
  using Marks = std::map<std::string, OutputMarks::TrajectoryMark>;

  /// Carries on from `marks`, which it keeps up to date, cutting off whatever was written after them.
  Trajectories(Folder folder, std::vector<Trajectory> files, Marks& marks, Communicator ranks);

  /// Throws if a file no longer holds the frames that `marks` count.
  static void require_unchanged(const Folder& folder, const Marks& marks);

  /// Adds a frame to each file that has none of this step.
  void write(const Clock& clock);

  /// For the root.
  void sync() const;

 private:
  void write_header(const Trajectory& trajectory) const;

  Folder folder_;
  std::vector<Trajectory> files_;
  Marks& marks_;
  Communicator ranks_;
};

}  // namespace karpos
