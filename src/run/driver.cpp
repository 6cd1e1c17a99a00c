#include "run/driver.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/text.hpp"
#include "config/yaml.hpp"
#include "io/log.hpp"
#include "parallel/backend.hpp"
#include "run/report.hpp"
#include "run/resume.hpp"

namespace karpos {
namespace {

/// Long enough to hide the pause between legs, short enough to answer a signal promptly.
constexpr double leg_seconds = 0.1;

/// A cautious guess at the disk's speed, until a checkpoint has been timed.
constexpr double guessed_bytes_per_second = 2e8;

double bytes_on_device(double bytes, const Communicator& ranks) {
  const bool shares_memory = !Backend::is_gpu();
  return bytes / ranks.size() * (shares_memory ? ranks.local_size() : 1);
}

}  // namespace

bool has_memory_for(double bytes, const Communicator& ranks) {
  std::array spare{Backend::free_memory() - bytes_on_device(bytes, ranks)};
  ranks.minimum(spare);
  return spare[0] >= 0;
}

void require_memory(double bytes, const Communicator& ranks) {
  ranks.together([&] {
    const double needed = bytes_on_device(bytes, ranks);
    if (const double free = Backend::free_memory(); needed > free) {
      throw resource_error(text("this run needs ", readable_bytes(needed), " of memory on ",
                                Backend::device(), ", where ", readable_bytes(free),
                                " is free; use a smaller problem or more machines"));
    }
  });
}

std::unique_ptr<Simulation> create_simulation(const Input& input, const Communicator& ranks) {
  require_memory(input.module->required_memory(input.settings), ranks);
  forget_kernels();
  return input.module->create(input.settings, ranks);
}

void set_initial_state(Simulation& simulation, const Input& input, const Communicator& ranks) {
  if (const Node* file = input.settings.find("initial.checkpoint")) {
    read_checkpoint_state(file->file(), {.arrays = simulation.state().arrays}, ranks);
  } else {
    simulation.initialise();
  }
}

Driver::Driver(Input input, Folder folder, const Session& session, std::vector<std::string> warnings)
    : input_(std::move(input)),
      folder_(std::move(folder)),
      session_(session),
      ranks_(session.ranks),

      checkpoints_(Cadence::of(input_.settings["output.checkpoint"])),
      summary_{.module = input_.module, .ranks = ranks_.size()},
      physics_(input_.settings, input_.module->revisable),
      slowest_checkpoint_(input_.module->memory(input_.settings) / guessed_bytes_per_second) {
  summary_.physics = physics_.values();
  summary_.warnings = std::move(warnings);
}

Exit Driver::run(double earlier_seconds) {
  summary_.seconds.setup = earlier_seconds;
  std::optional<Resumption> resumption;
  if (session_.resume) resumption.emplace(folder_, physics_, ranks_);
  if (resumption && resumption->is_finished()) {
    log::info(text("'", folder_.path.string(), "' holds this run, finished; nothing to do"));
    return Exit::done;
  }

  simulation_ = create_simulation(input_, ranks_);
  const bool is_resumed = resumption && resumption->has_checkpoints();
  OutputMarks marks;
  if (is_resumed) {
    auto [file, header] = resumption->restore(simulation_->state());
    last_checkpoint_ = file;
    clock_ = header.clock;
    if (!input_.module->revisable.empty()) clock_.stage_ended = false;
    marks = header.outputs;
    ranks_.on_root([&] { Outputs::require_unchanged(folder_, marks); });
  } else {
    set_initial_state(*simulation_, input_, ranks_);
  }
  simulation_->begin_stage(Stage::settings_of(input_.settings, clock_), clock_);

  take_over_folder(is_resumed);
  std::optional<log::File> log_file;
  ranks_.together([&] { log_file.emplace(folder_.log()); });
  try {
    log::info(text("karpos ", KARPOS_VERSION, " on ", summary_.machine()));
    for (const std::string& line : simulation_->describe()) log::info(line);
    for (const std::string& warning : summary_.warnings) log::warning(warning);
    if (is_resumed) {
      resumption->set_aside_damaged(last_checkpoint_);
      log::info(text("resuming from ", last_checkpoint_.string()));
    }
    outputs_ = std::make_unique<Outputs>(folder_, input_, *simulation_, marks, ranks_);
    summary_.seconds.setup += lap_.lap();
    if (!is_resumed) outputs_->write_first(clock_);
    const Exit exit = run_stages();
    finish(exit == Exit::done ? "done" : "stopped");
    return exit;
  } catch (const std::exception& exception) {
    throw note_failure(as_error(exception));
  }
}

void Driver::take_over_folder(bool is_resumed) {
  ranks_.on_root([&] {
    if (!is_resumed) folder_.clear(*input_.module);
    std::filesystem::create_directories(folder_.path);
    write_summary();
    write_atomically(folder_.input(), to_yaml(input_.settings));
  });
}

Exit Driver::run_stages() {
  const auto stages = std::ssize(input_.settings["stages"].children);
  while (true) {
    const Stage stage(input_.settings, clock_, *simulation_);
    run_stage(stage);
    if (!stage.is_over(clock_)) {
      checkpoint(false);
      return Exit::stopped_early;
    }
    if (const std::string shortfall = simulation_->shortfall(); !shortfall.empty()) {
      outputs_->write_last_rows(clock_);
      simulation_->write_files(folder_.path);
      summary_.results = simulation_->results();
      figures_ = simulation_->figures();
      throw numerical_error(shortfall);
    }
    const bool is_last = clock_.stage + 1 == stages, is_stopping = !is_last && !stop_reason_.empty();
    outputs_->write_last_snapshot(clock_);
    if (checkpoints_.enabled || is_stopping) checkpoint(true);
    outputs_->write_last_rows(clock_);
    if (is_last) return Exit::done;
    if (is_stopping) return Exit::stopped_early;

    summary_.seconds.output += lap_.lap();
    clock_ = clock_.next_stage();
    simulation_->begin_stage(Stage::settings_of(input_.settings, clock_), clock_);
    summary_.seconds.setup += lap_.lap();
  }
}

void Driver::run_stage(const Stage& stage) {
  Progress progress(input_, stage, clock_, simulation_->work_per_step());
  double leg_steps = 1;
  while (!stage.is_over(clock_) && stop_reason_.empty()) {
    const Clock before = clock_;
    double own_seconds = 0;
    try {
      own_seconds = run_leg(stage, static_cast<std::int64_t>(leg_steps), progress);
    } catch (const Error&) {
      if (simulation_->can_repeat_step() && checkpoints_.enabled && clock_.step > 0) {
        outputs_->write_due(before, clock_);
        checkpoint(false);
      }
      throw;
    }
    outputs_->write_due(before, clock_);
    simulation_->write_step_file(folder_.step_stem(clock_.step));

    // Wall clocks and signals differ between ranks; all act on the most pressing.
    const bool checkpoint_is_due =
        checkpoints_.falls_between(before, clock_) ||
        (checkpoints_.minutes > 0 && since_checkpoint_.seconds() >= 60 * checkpoints_.minutes);
    const bool is_out_of_time = session_.stop.lacks_time_for(2 * (own_seconds + slowest_checkpoint_));
    std::array pooled{own_seconds, static_cast<double>(StopConditions::signal()), is_out_of_time ? 1.0 : 0.0,
                      checkpoint_is_due ? 1.0 : 0.0};
    ranks_.maximum(pooled);
    const auto [seconds, signal, out_of_time, wants_checkpoint] = pooled;
    if (out_of_time > 0) stop_reason_ = "the wall time is nearly used";
    if (signal > 0)
      stop_reason_ = text("signal ", signal, " (", strsignal(static_cast<int>(signal)), ") arrived");
    if (wants_checkpoint > 0 && stop_reason_.empty() && !stage.is_over(clock_)) checkpoint(false);

    const auto taken = static_cast<double>(clock_.step - before.step);
    leg_steps = std::max(1.0, std::min(8 * taken, taken * leg_seconds / seconds));
    progress.update(clock_);
  }
  progress.finish(clock_);
}

double Driver::run_leg(const Stage& stage, std::int64_t most_steps, Progress& progress) {
  const std::int64_t first_step = clock_.step;
  Leg leg(
      clock_,
      {.step = std::min({first_step + most_steps, stage.last_step, outputs_->next_step(clock_),
                         checkpoints_.next_step(clock_)}),
       .landing_time = std::min(stage.end_time, outputs_->next_time(clock_)),
       .closing_time =
           std::min(stage.closing_time,
                    Clock::earliest(std::min(outputs_->next_time(clock_), checkpoints_.next_time(clock_))))},
      outputs_->series_cadence(), [this](auto row) { outputs_->add_series_row(clock_, row); },
      [&](const std::string& activity) {
        progress.update(clock_, activity);
        std::array signal{static_cast<double>(StopConditions::signal())};
        ranks_.maximum(signal);
        return signal[0] == 0;
      });
  summary_.seconds.output += lap_.lap();
  KernelTimes between_legs;
  take_kernel_times(between_legs);
  const Traffic earlier = Traffic::so_far();
  simulation_->advance(leg);
  take_kernel_times(summary_.kernels);
  const double seconds = lap_.lap();
  summary_.traffic.add(Traffic::so_far());
  summary_.traffic.add(earlier, -1);
  summary_.seconds.compute += seconds;
  summary_.work += static_cast<double>(clock_.step - first_step) * simulation_->work_per_step();
  return seconds;
}

void Driver::checkpoint(bool at_stage_end) {
  const Stopwatch watch;
  outputs_->flush(true);
  const CheckpointHeader header{clock_, outputs_->marks(), physics_.values(), to_yaml(input_.settings)};
  const bool is_first = last_checkpoint_.empty();
  last_checkpoint_ = write_checkpoint(folder_, header, at_stage_end, simulation_->state(), ranks_);
  ranks_.on_root([&] { write_summary(); });
  slowest_checkpoint_ = is_first ? watch.seconds() : std::max(slowest_checkpoint_, watch.seconds());
  since_checkpoint_.lap();
  log::record("wrote " + last_checkpoint_.string());
}

void Driver::finish(const std::string& status) {
  outputs_->flush(false);
  if (status == "done") simulation_->write_files(folder_.path);
  summary_.results = simulation_->results();
  figures_ = simulation_->figures();
  ranks_.on_root([&] { conclude(status); });
  if (status == "stopped") {
    log::warning(
        text("stopped at step ", clock_.step, ": ", stop_reason_, "; run again with --resume to go on"));
  }
  summary_.announce(folder_);
}

void Driver::conclude(const std::string& status) {
  // A run that is being stopped has no time to read a long series back.
  constexpr std::uintmax_t quick_bytes = 10'000'000;
  if (status != "stopped" || outputs_->marks().tables.at("series").bytes < quick_bytes) {
    const auto series = series_plots(folder_, simulation_->columns(), input_.module->time_unit);
    figures_.plots.insert(figures_.plots.begin(), series.begin(), series.end());
  }
  summary_.status = status;
  summary_.steps = clock_.step;
  summary_.seconds.output += lap_.lap();
  // The summary comes last: once it says "done", all else is there.
  write_report(folder_, input_.title, summary_, figures_, input_.settings);
  summary_.seconds.output += lap_.lap();
  write_summary();
}

Error Driver::note_failure(const Error& error) {
  summary_.status = "failed";
  summary_.error = error.what();
  if (simulation_->can_repeat_step() && !last_checkpoint_.empty()) {
    summary_.error += text("\n  the steps before this one are kept in ", last_checkpoint_.string(),
                           "; mend the cause, and run again with --resume");
  } else if (error.status() == Exit::numerical_failure && !last_checkpoint_.empty() &&
             simulation_->shortfall().empty()) {
    summary_.error += text("\n  the last good checkpoint is ", last_checkpoint_.string(),
                           "; 'initial: {checkpoint: FILE}' starts a new run from it");
  }
  log::record(summary_.error);
  const bool is_shared = ranks_.all_have_failed();
  try {
    if (!is_shared || ranks_.is_root()) write_summary();
    if (is_shared && outputs_) outputs_->flush(false);
    if (is_shared && ranks_.is_root()) conclude("failed");
  } catch (const std::exception& also) {
    log::record(also.what());  // most likely the same full disk; the first error is the one to show
  }
  Error noted(error.status(), summary_.error);
  if (!is_shared) ranks_.abort(noted);
  return noted;
}

void Driver::write_summary() {
  summary_.steps = clock_.step;
  summary_.time = clock_.time;
  summary_.checkpoint = last_checkpoint_.filename().string();
  summary_.write(folder_);
}

}  // namespace karpos
