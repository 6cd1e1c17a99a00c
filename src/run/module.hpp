#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "config/key.hpp"
#include "parallel/communicator.hpp"
#include "run/simulation.hpp"

namespace karpos {

/// A finished point of a sweep.
struct SweepPoint {
  Node input;
  std::vector<Node> settings;             ///< The resolved value of each swept key; `key` is the dotted key.
  std::map<std::string, double> results;  ///< Vectors are split by component: `m.0`, `m.1`, `m.2`.
};

struct SweepAnalysis {
  Results results;
  Figures figures;
  std::vector<std::string> warnings;
};

/// A case of `karpos bench`.
struct Benchmark {
  std::string name;
  /// YAML. The check follows its last stage. A repeat times as many steps again, or a multiple on a fast
  /// machine, or all of that stage if it has no set length.
  std::string input;
  double bytes_per_work = 0;  ///< The least memory traffic that the work allows; 0 if not known.
  /// A column of the series, or a result, whose value shows that the answer is right. A list is added up.
  std::string check;
  std::vector<std::string> assignments;  ///< As for `--set`.
  double flops_per_work = 0;             ///< If 0 and the traffic is known, what the kernels note.
  /// Relative, between back ends. It is at least 1e-3 below double precision.
  double check_tolerance = 1e-8;
  bool is_whole_run = false;  ///< From its input to its report, with the default output.

  /// The same case as a whole run, with further assignments.
  Benchmark as_whole_run(const std::vector<std::string>& more = {}) const;
};

/// A case of `karpos bench` that is one kernel, in single precision.
struct KernelTiming {
  std::string name;
  std::vector<double> seconds;  ///< Of one call, for each repeat.
  double flops = 0;
  double bytes = 0;  ///< The least memory traffic that the work allows.
  double check = 0;  ///< A number from its result that every back end must reproduce.
};

/// A command that runs a module on files, with no YAML.
struct Command {
  std::string name, help;
  std::vector<std::string> file_keys;  ///< The dotted key of each argument. Only the first is required.
};

/// A kind of simulation: a schema, and a way to make a `Simulation` from input that has passed it.
struct Module {
  std::string name, help;
  std::string work_unit;  ///< What throughput counts, such as "node-steps".
  std::string time_unit;
  std::vector<std::string> precisions{"double"};

  /// Its own top-level keys. If one is named `initial`, users may give `initial: {checkpoint: FILE}` instead.
  std::vector<Key> keys;
  /// The kinds of stage, each a section. The driver ends a stage at its `steps` or `time`, if it has either.
  std::vector<Key> stages;
  std::string default_stages;  ///< YAML, for a module whose runs are all alike; empty if users must say.
  /// A `Cadence::key` for each of its tables.
  std::vector<Key> outputs;
  /// Further keys of `output`, such as the cadence `trajectory`.
  std::vector<Key> output_options;
  std::string default_series = "{steps: 1}";

  /// Its trajectories, and what `Simulation::write_files` leaves in the folder.
  std::vector<std::string> files;
  /// The extensions, such as ".nersc", of the files of single steps that it leaves among the fields.
  std::vector<std::string> step_files;
  std::optional<Command> command;

  /// If a text is in another program's format that this module reads, the input that it stands for.
  std::function<std::optional<Node>(const std::shared_ptr<const Source>&)> read_other_format;

  /// Dotted keys that may change when a run is resumed. The module is then asked again whether its stage has
  /// ended.
  std::vector<std::string> revisable;

  /// Checks across sections, on input that is otherwise right.
  Key::Rule check;

  /// Bytes of arrays that the whole run needs.
  std::function<double(const Node& input)> memory;
  /// For a module that can trade speed for memory: the least that will do, and what `karpos check` should say
  /// of that.
  std::function<double(const Node& input)> least_memory;
  std::function<std::string(const Node& input)> memory_note;

  std::function<std::unique_ptr<Simulation>(const Node& input, const Communicator& ranks)> create;

  /// What a sweep shows as a whole, if anything.
  std::function<SweepAnalysis(const std::vector<SweepPoint>& points)> analyse_sweep;

  std::vector<Benchmark> benchmarks;
  std::function<std::vector<KernelTiming>(const Communicator& ranks)> time_kernels;

  double required_memory(const Node& input) const {
    return least_memory ? least_memory(input) : memory(input);
  }

  /// A module may have several models, each with keys of its own. The key `model` then chooses among them,
  /// and this one is the default.
  std::string model;
  std::vector<Module> other_models;

  /// What `karpos explain` calls it: its name, and the model if that is not the default.
  std::string topic() const { return model.empty() || !other_models.empty() ? name : name + '.' + model; }

  /// The model of this name, in any case; null if there is none.
  const Module* find_model(const std::string& model_name) const;

  /// Its keys together with those that every module has. A run that `resumes` has no more need of the
  /// checkpoint that it branched from.
  Key schema(bool resumes = false) const;
};

/// Each module, followed by its other models.
std::vector<const Module*> all_models(std::span<const Module> modules);

/// The keys `steps` and `time` of a stage.
std::vector<Key> length_keys(const std::string& time_unit);

/// A section for a stage that lasts `steps` steps or a `time`, with further keys of the module's.
Key timed_stage(const std::string& name, const std::string& help, const std::string& time_unit,
                const std::vector<Key>& keys);

/// The module of this name, in any case. Otherwise it throws, naming `where` and the likely one.
const Module& find_module(const std::vector<Module>& modules, const std::string& name,
                          const Location& where = {});

}  // namespace karpos
