#pragma once

#include <memory>

#include "run/outputs.hpp"
#include "run/progress.hpp"
#include "run/stage.hpp"
#include "run/stop.hpp"
#include "run/summary.hpp"

namespace karpos {

/// Whether every rank has room for its share of so many bytes.
bool has_memory_for(double bytes, const Communicator& ranks);
void require_memory(double bytes, const Communicator& ranks);

/// Makes an input's simulation, after checking that it fits in memory.
std::unique_ptr<Simulation> create_simulation(const Input& input, const Communicator& ranks);

/// Sets the arrays from the input, or from the checkpoint that it names.
void set_initial_state(Simulation& simulation, const Input& input, const Communicator& ranks);

/// What all the runs of one command share.
struct Session {
  Communicator ranks;
  StopConditions stop;
  bool resume = false;
  double reading_seconds = 0;  ///< Spent on the input, which may have meant reading large files.
};

/// Takes one run from its input to its report.
class Driver {
 public:
  Driver(Input input, Folder folder, const Session& session, std::vector<std::string> warnings = {});

  /// Returns `done` or `stopped_early`. A failure is noted in the folder and thrown on; one that comes
  /// before the first step leaves the folder as it was. The earlier seconds count as set-up.
  Exit run(double earlier_seconds = 0);

  const Summary& summary() const { return summary_; }
  Simulation& simulation() { return *simulation_; }

 private:
  void take_over_folder(bool is_resumed);
  Exit run_stages();

  /// Runs until the stage is over or there is a reason to stop.
  void run_stage(const Stage& stage);

  /// Returns the seconds that it took.
  double run_leg(const Stage& stage, std::int64_t most_steps, Progress& progress);
  void checkpoint(bool at_stage_end);
  void finish(const std::string& status);
  Error note_failure(const Error& error);

  // These two are for one rank to call.
  void conclude(const std::string& status);
  void write_summary();

  Input input_;
  Folder folder_;
  const Session& session_;
  const Communicator& ranks_;

  Cadence checkpoints_;
  Summary summary_;
  Figures figures_;
  Stopwatch lap_;

  Fingerprint physics_;
  std::unique_ptr<Simulation> simulation_;
  std::unique_ptr<Outputs> outputs_;
  Clock clock_;

  Path last_checkpoint_;
  Stopwatch since_checkpoint_;
  double slowest_checkpoint_ = 0;
  std::string stop_reason_;
};

}  // namespace karpos
