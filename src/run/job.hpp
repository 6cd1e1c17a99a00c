#pragma once

#include <string>
#include <vector>

#include "run/module.hpp"

namespace karpos {

/// The checked input of one run.
struct Input {
  const Module* module = nullptr;
  Node settings;
  std::string title;
};

/// What a file and the `--set` options ask for: one run, or a sweep of many.
class Job {
 public:
  /// Checks every run, and throws all the errors at once.
  Job(const std::shared_ptr<const Source>& source, const std::vector<std::string>& assignments,
      const std::vector<Module>& modules, bool resumes = false);

  /// For a module's own command.
  Job(const Module& module, const std::vector<std::string>& files,
      const std::vector<std::string>& assignments, bool resumes);

  const Module& module() const { return *module_; }
  const std::string& title() const { return title_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

  bool is_sweep() const { return !axes_.empty(); }
  std::size_t runs() const { return runs_; }
  Input input(std::size_t run) const;

  /// The value of each swept key in a run, resolved, under its dotted key.
  std::vector<Node> swept_values(std::size_t run) const;

  /// The input with its defaults and absolute paths. It runs as it is.
  const Node& resolved() const { return resolved_; }

  /// Bytes that the largest run needs, and the least that it can do with.
  double memory() const { return memory_; }
  double required_memory() const { return required_memory_; }

 private:
  /// A swept key takes value number `run / stride % values.size()`.
  struct SweepAxis {
    Node values;
    std::size_t stride;

    std::size_t position(std::size_t run) const { return run / stride % values.children.size(); }
  };

  void check_runs(bool resumes, Diagnostics& diagnostics);
  void read_sweep(const Node& sweep, Diagnostics& diagnostics);
  void add_sweep_axes(const std::vector<Node>& together, Diagnostics& diagnostics);
  Node resolve_run(std::size_t run, Diagnostics& diagnostics) const;
  Node resolved_sweep(const Node& sweep) const;

  const Module* module_ = nullptr;
  Key schema_;
  std::string title_;
  Node parsed_, resolved_;
  std::vector<SweepAxis> axes_;
  std::size_t runs_ = 1;
  double memory_ = 0, required_memory_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace karpos
