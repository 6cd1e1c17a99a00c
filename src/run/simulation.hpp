#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/figures.hpp"
#include "io/vtkhdf.hpp"
#include "run/leg.hpp"
#include "run/results.hpp"

namespace karpos {

/// Everything that steers a simulation besides its input and the clock. Checkpoints hold just this.
struct State {
  /// Numbers that are the same on every rank, such as running averages or the last time step.
  struct Numbers {
    std::string name;
    std::vector<double>* values;
  };

  std::vector<Array> arrays;
  std::vector<Numbers> numbers;

  /// Bytes of this rank's own that a run can do without, but not to the last bit. They come back only to the
  /// same build of the program, on the same numbers of ranks and threads.
  std::string* workings = nullptr;
};

struct Column {
  std::string name;
  std::string plot;  ///< Columns that name the same plot share it in the report; empty for none.
  bool is_logarithmic = false;
};

/// A CSV file besides the series, `<name>.csv`, written as `output.<name>` says.
struct Table {
  std::string name;
  std::vector<std::string> columns;
  std::function<std::vector<double>()> rows;  ///< The values of one or more rows, one after another.
};

/// A file that grows by a frame as `output.trajectory` says.
struct Trajectory {
  std::string file;  ///< One of the module's `files`.

  /// The start of the file, if it has one. It is written again after each frame, so its length must not vary.
  std::function<std::string(std::int64_t frames, double first_time, double last_time)> header;

  /// This rank's part of each section of a frame.
  std::function<std::vector<std::string>(const Clock&)> frame;
};

/// One run of a module. The driver makes every call on every rank, and reads answers from the root.
/// A simulation writes to the run's folder only when asked to, and never learns whether it was resumed.
class Simulation {
 public:
  Simulation() = default;
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  virtual ~Simulation() = default;

  /// Lines for the log that tell what is being simulated.
  virtual std::vector<std::string> describe() const { return {}; }

  /// Sets the arrays from the input. It is not called when they come from a checkpoint.
  virtual void initialise() = 0;

  /// Views of the state as it is now; they last until the next step.
  virtual State state() = 0;

  /// Takes up an item of `stages`, such as `run: {steps: 10}`. After a resume the clock may be part-way in.
  virtual void begin_stage(const Node& stage, const Clock& clock) = 0;

  /// The earliest time that ends the clock's stage, which was asked to end at `end`.
  virtual double closing_time(const Clock& /*clock*/, double end) const { return Clock::earliest(end); }

  /// Takes steps until the leg closes. A state that is not finite throws `numerical_error`.
  virtual void advance(Leg& leg) = 0;

  /// After `advance` has thrown: whether it did so on every rank, and left a state from which a resumed run
  /// can take that step again. The driver then writes a checkpoint.
  virtual bool can_repeat_step() const { return false; }

  /// Why it has ended a stage short of its goal, if it has. The run then fails, but still gives its results.
  virtual std::string shortfall() const { return {}; }

  virtual std::vector<Column> columns() const = 0;
  virtual std::vector<double> measure() = 0;

  /// By default, the last row of the series.
  virtual Results results() {
    Results last;
    const std::vector<double> row = measure();
    for (const Column& column : columns()) last.push_back({column.name, row.at(last.size())});
    return last;
  }

  /// A row of the series as the log should show it; empty for not at all.
  virtual std::string row_for_log(const Clock& /*clock*/, std::span<const double> /*row*/) const {
    return {};
  }

  /// What one step amounts to, in the module's `work_unit`.
  virtual double work_per_step() const = 0;

  virtual std::vector<Table> tables() { return {}; }
  virtual std::vector<Trajectory> trajectories() { return {}; }

  /// False in a stage whose steps take no time, such as a minimisation. It then adds no frames at intervals.
  virtual bool passes_time() const { return true; }

  /// False if the series is not to open with the initial state.
  virtual bool has_first_row() const { return true; }

  /// A module has one kind of snapshot, or none.
  virtual std::optional<GridSnapshot> snapshot() { return std::nullopt; }
  virtual std::optional<ParticleSnapshot> particles() { return std::nullopt; }

  /// Leaves the module's `files` at the end of a run that is done, or has a shortfall.
  virtual void write_files(const std::filesystem::path& /*folder*/) {}

  /// These may leave the present state as `stem` with one of the module's `step_files` extensions. The first
  /// follows each leg, for steps that the module picks, and the second each snapshot, as `output.fields`
  /// says.
  virtual void write_step_file(const std::filesystem::path& /*stem*/) {}
  virtual void write_beside_snapshot(const std::filesystem::path& /*stem*/) {}

  /// What the report shows of the present state, besides the plots of the series.
  virtual Figures figures() { return {}; }
};

}  // namespace karpos
