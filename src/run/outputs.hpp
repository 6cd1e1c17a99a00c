#pragma once

#include <string>
#include <vector>

#include "base/stopwatch.hpp"
#include "run/trajectories.hpp"

namespace karpos {

/// The files that grow as a run goes on: the series, the module's other tables, snapshots and trajectories.
class Outputs {
 public:
  /// Carries on from `marks`, cutting off whatever an earlier attempt wrote after them.
  Outputs(Folder folder, const Input& input, Simulation& simulation, OutputMarks marks,
          const Communicator& ranks);

  /// Throws if a table was edited since `marks`, as new rows would then be joined to the wrong place.
  static void require_unchanged(const Folder& folder, const OutputMarks& marks);

  const Cadence& series_cadence() const { return tables_.front().cadence; }
  void add_series_row(const Clock& clock, std::span<const double> measurements);

  /// The next step and time at which the driver must stop for an output.
  std::int64_t next_step(const Clock& now) const;
  double next_time(const Clock& now) const;

  void write_first(const Clock& clock);
  void write_due(const Clock& before, const Clock& now);

  /// At the end of a stage. The rows come after its checkpoint, so that a stage that is later made
  /// longer has just the rows that it would have had from the start.
  void write_last_snapshot(const Clock& clock);
  void write_last_rows(const Clock& clock);

  /// Writes out all that is held back. With `durable` it is then on the disk.
  void flush(bool durable);

  const OutputMarks& marks() const { return marks_; }

 private:
  struct OpenTable {
    Table table;
    Cadence cadence;
    std::vector<double> pending;
  };

  void add_rows(OpenTable& open, const Clock& clock, std::span<const double> values);
  void write_rows(OpenTable& open, const Clock& clock);
  std::vector<Path> snapshot_files(std::int64_t step) const;
  void write_snapshot(const Clock& clock);
  // These are for the root to call.
  void append(const std::string& table, const std::string& lines);
  void write_pending();
  void write_snapshot_index();

  Folder folder_;
  std::string input_yaml_;
  std::vector<std::string> step_extensions_;
  Simulation& simulation_;
  Communicator ranks_;
  std::vector<OpenTable> tables_;  ///< The series first.
  Cadence snapshots_, frames_;
  OutputMarks marks_;
  Trajectories trajectories_;
  std::size_t snapshots_synced_ = 0, snapshots_indexed_ = 0;
  Stopwatch since_index_;
};

}  // namespace karpos
