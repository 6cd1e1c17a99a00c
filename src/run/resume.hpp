#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/checkpoint.hpp"

namespace karpos {

/// What `--resume` finds in a folder. Neither looking nor restoring writes anything.
class Resumption {
 public:
  /// Throws if the input's physics differs from that of the earlier run.
  Resumption(Folder folder, const Fingerprint& physics, const Communicator& ranks);

  bool is_finished() const { return is_finished_; }

  /// False where no checkpoint was ever written, so that the run starts afresh.
  bool has_checkpoints() const { return has_checkpoints_; }

  struct Restored {
    Path file;
    CheckpointHeader header;
  };

  /// Loads the newest checkpoint that verifies. Throws if none does.
  Restored restore(const State& state);

  /// Once the run is sure to go on: names the checkpoints that were passed over, and renames them.
  void set_aside_damaged(const Path& restored) const;

 private:
  Folder folder_;
  Communicator ranks_;
  bool is_finished_ = false, has_checkpoints_ = false;
  std::vector<Path> files_;  ///< Newest first.
  std::vector<std::string> faults_;
};

}  // namespace karpos
