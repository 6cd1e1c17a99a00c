#pragma once

#include <map>
#include <string>
#include <vector>

#include "run/fingerprint.hpp"
#include "run/folder.hpp"

namespace karpos {

/// How far the output files had got.
struct OutputMarks {
  struct TableMark {
    std::uintmax_t bytes = 0;
    std::uint32_t checksum = 0;
    std::int64_t last_step = -1;  ///< Of the last row.
    int last_stage = -1;
  };

  struct TrajectoryMark {
    std::uintmax_t bytes = 0, last_frame_bytes = 0;
    std::uint32_t checksum = 0;
    std::int64_t frames = 0, last_step = -1;
    double first_time = 0, last_time = 0;
  };

  std::map<std::string, TableMark> tables;
  std::map<std::string, TrajectoryMark> trajectories;
  std::vector<std::pair<std::int64_t, double>> snapshots;  ///< The step and time of each.
};

/// The error for a file that is not as its mark says.
Error changed_output(const Path& file);

/// What a checkpoint holds besides the simulation's state.
struct CheckpointHeader {
  Clock clock;
  OutputMarks outputs;
  Fingerprint::Values physics;
  std::string input;  ///< The resolved YAML, for people.
};

/// Writes a checkpoint so that a crash at any moment leaves the earlier ones whole. Then it removes the
/// older ones, except the one before and the end of each stage. A state that is not finite throws.
Path write_checkpoint(const Folder& folder, const CheckpointHeader& header, bool at_stage_end,
                      const State& state, const Communicator& ranks);

/// These throw `input_error` if the file is damaged or does not fit the state.
CheckpointHeader read_checkpoint_header(const Path& file, const Communicator& ranks);
void read_checkpoint_state(const Path& file, const State& state, const Communicator& ranks);

}  // namespace karpos
