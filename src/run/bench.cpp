#include "run/bench.hpp"

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <numeric>

#include "base/text.hpp"
#include "io/log.hpp"
#include "io/temporary_folder.hpp"
#include "parallel/backend.hpp"
#include "parallel/limits.hpp"
#include "run/bench_report.hpp"
#include "run/driver.hpp"

namespace karpos {
namespace {

constexpr int timed_repeats = 5, timed_whole_runs = 3;

/// Shorter repeats would time the clock and the wait for the device.
constexpr double least_seconds = 0.05;

Error interruption() { return {Exit::stopped_early, "error: the benchmarks were stopped early"}; }

/// Returns the clock at the start of the last stage.
Clock run_earlier_stages(const Input& input, Simulation& simulation) {
  Clock clock;
  while (clock.stage + 1 < std::ssize(input.settings["stages"].children)) {
    simulation.begin_stage(Stage::settings_of(input.settings, clock), clock);
    const Stage stage(input.settings, clock, simulation);
    Leg leg(clock, {stage.last_step, stage.end_time, stage.closing_time}, {}, [](auto /*row*/) {});
    simulation.advance(leg);
    clock = clock.next_stage();
  }
  return clock;
}

double check_value(Simulation& simulation, const std::string& name) {
  const auto columns = simulation.columns();
  if (const auto column = std::ranges::find(columns, name, &Column::name); column != columns.end())
    return simulation.measure().at(column - columns.begin());
  const Results results = simulation.results();
  const auto& value = results.at(std::ranges::find(results, name, &Result::name) - results.begin()).value;
  const auto* list = std::get_if<std::vector<double>>(&value);
  return list != nullptr ? std::accumulate(list->begin(), list->end(), 0.0) : std::get<double>(value);
}

/// A benchmark's simulation, at the start of its last stage.
class Trial {
 public:
  Trial(const Input& input, Communicator ranks)
      : input_(input), ranks_(std::move(ranks)), simulation_(create_simulation(input, ranks_)) {
    simulation_->initialise();
    clock_ = run_earlier_stages(input, *simulation_);
    length = Stage(input.settings, {.stage = clock_.stage}, *simulation_).last_step;
  }

  /// Takes `length` steps, and returns the seconds. The first call includes taking up the stage.
  double run(KernelTimes& kernels) {
    KernelTimes earlier;
    take_kernel_times(earlier);
    const Stopwatch watch;
    if (!std::exchange(has_begun_, true))
      simulation_->begin_stage(Stage::settings_of(input_.settings, clock_), clock_);
    const std::int64_t first_step = clock_.step;
    Leg leg(clock_, {.step = is_whole() ? length : first_step + length},
            Cadence::of(input_.settings["output.series"]), [](auto /*row*/) {});
    simulation_->advance(leg);
    std::array seconds{watch.seconds()};
    take_kernel_times(kernels);
    ranks_.maximum(seconds);
    steps = clock_.step - first_step;
    return seconds[0];
  }

  /// Whether its stage has no set length, and so can run only once.
  bool is_whole() const { return length == no_step_limit; }

  double work() const { return static_cast<double>(steps) * simulation_->work_per_step(); }

  Simulation& simulation() const { return *simulation_; }

  std::int64_t length, steps = 0;

 private:
  const Input& input_;
  Communicator ranks_;
  std::unique_ptr<Simulation> simulation_;
  Clock clock_;
  bool has_begun_ = false;
};

void take_median(std::vector<double> seconds, double work, BenchReport::Case& timed) {
  std::ranges::sort(seconds);
  timed.seconds = seconds[seconds.size() / 2];
  timed.rate = work / timed.seconds;
  timed.spread = (seconds.back() - seconds.front()) / timed.seconds;
}

void list_kernels(const KernelTimes& kernels, const std::vector<double>& seconds, BenchReport::Case& timed) {
  for (const auto& [label, share] :
       largest_shares(kernels, std::accumulate(seconds.begin(), seconds.end(), 0.0)))
    timed.kernels.push_back({label, share, kernels.at(label).cost * (1 / kernels.at(label).seconds)});
}

void time_whole_runs(const Input& input, const Benchmark& benchmark, const Communicator& ranks,
                     BenchReport::Case& timed) {
  const Session session{ranks, StopConditions(std::nullopt, Stopwatch())};
  std::vector<double> seconds;
  Summary all;
  for (int repeat = 0; repeat < timed_whole_runs; ++repeat) {
    const TemporaryFolder folder(ranks);
    const Stopwatch watch;
    Driver driver(input, {folder.path()}, session);
    if (driver.run() != Exit::done) throw interruption();
    seconds.push_back(watch.seconds());
    all.add_effort(driver.summary());
    timed.steps = driver.summary().steps;
    timed.check = check_value(driver.simulation(), benchmark.check);
  }
  const double total = std::accumulate(seconds.begin(), seconds.end(), 0.0);
  timed.setup_share = all.seconds.setup / total;
  timed.output_share = all.seconds.output / total;
  ranks.maximum(seconds);
  take_median(seconds, all.work / timed_whole_runs, timed);
}

void time_steps(const Input& input, const Benchmark& benchmark, const Communicator& ranks,
                BenchReport::Case& timed) {
  std::optional<Trial> trial(std::in_place, input, ranks);
  KernelTimes warming, kernels;
  trial->run(warming);
  timed.check = check_value(trial->simulation(), benchmark.check);
  timed.check_steps = trial->is_whole() ? 0 : trial->steps;

  std::vector<double> seconds;
  while (std::ssize(seconds) < (trial->is_whole() ? timed_whole_runs : timed_repeats)) {
    if (trial->is_whole()) trial.emplace(input, ranks);
    const double last_seconds = trial->run(kernels);
    if (trial->is_whole() || last_seconds >= least_seconds || !seconds.empty()) {
      seconds.push_back(last_seconds);
    } else {
      trial->length *= std::llround(std::min(1 + 1.5 * least_seconds / last_seconds, 100.0));
      kernels.clear();
    }
  }
  timed.steps = trial->steps;
  double flops = 0;
  for (auto& [label, kernel] : kernels) {
    kernel.cost = kernel.cost * ranks.size();  // the limits are those of all ranks
    flops += kernel.cost.double_flops + kernel.cost.single_flops;
  }
  if (timed.flops_per_work == 0 && timed.bytes_per_work > 0)
    timed.flops_per_work = flops / trial->work() / static_cast<double>(seconds.size());
  list_kernels(kernels, seconds, timed);
  take_median(seconds, trial->work(), timed);
}

/// A report could not hold a check value that is not finite, and so could not be faulted for it.
void set_tolerance(double relative, BenchReport::Case& timed) {
  if (!std::isfinite(*timed.check))
    throw numerical_error(text("the check value of '", timed.title(), "' is not finite"));
  timed.tolerance = std::max(relative, timed.is_double ? 0 : 1e-3) * std::abs(*timed.check);
}

BenchReport::Case time_benchmark(const Input& input, const Benchmark& benchmark, const Communicator& ranks) {
  const log::Hush hush;
  BenchReport::Case timed{.module = input.module->name,
                          .name = benchmark.name,
                          .unit = input.module->work_unit + "/s",
                          .is_double = input.settings["precision"].text == "double",
                          .bytes_per_work = benchmark.bytes_per_work,
                          .flops_per_work = benchmark.flops_per_work};
  (benchmark.is_whole_run ? time_whole_runs : time_steps)(input, benchmark, ranks, timed);
  set_tolerance(benchmark.check_tolerance, timed);
  return timed;
}

std::string table_line(const std::array<std::string, 8>& cells) {
  constexpr std::array widths{56, 30, 7, 9, 7, 8, 8, 0};
  std::string line;
  for (std::size_t index = 0; index < cells.size(); ++index)
    line += text(std::left, std::setw(widths[index]), cells[index]);
  return line;
}

void show(const BenchReport& report, const BenchReport::Case& timed, const std::string& check_name) {
  log::info(table_line({timed.title(), text(rounded_digits(timed.rate, 3), ' ', timed.unit),
                        text(timed.steps), rounded_digits(timed.seconds, 3), percent(timed.spread),
                        percent(report.share_of_copy(timed)), percent(report.share_of_peak(timed)),
                        text(check_name, " = ", rounded_digits(*timed.check, 9))}));
  if (timed.setup_share && timed.output_share)
    log::info(text("    set-up ", percent(*timed.setup_share), ", output ", percent(*timed.output_share)));
  for (const BenchReport::Kernel& kernel : timed.kernels) {
    if (kernel.share < 0.1) continue;
    const double flops = kernel.rate.double_flops + kernel.rate.single_flops;
    const std::string rates =
        (kernel.rate.bytes > 0 ? readable_bytes(kernel.rate.bytes) + "/s" : "") +
        (flops > 0 ? text(", ", rounded_digits(flops / 1e9, flops < 1e12 ? 3 : 5), " GFLOP/s") : "");
    log::info(
        table_line({text("    ", kernel.label, ", ", percent(kernel.share), " of the time"), rates, "", "",
                    "", percent(report.share_of_copy(kernel)), percent(report.share_of_peak(kernel))}));
  }
}

BenchReport measure_machine(const Communicator& ranks) {
  std::array limits{copy_bandwidth(), arithmetic_peak(false), arithmetic_peak(true)};
  ranks.sum(limits);
  log::info(text(Summary{.ranks = ranks.size()}.machine(), "; a copy moves ", readable_bytes(limits[0]),
                 "/s; the peak is ", std::lround(limits[1] / 1e9), " GFLOP/s in single precision and ",
                 std::lround(limits[2] / 1e9), " in double"));
  return {KARPOS_VERSION,     Backend::name(), Backend::device(), ranks.size(),
          Backend::threads(), limits[0],       limits[1],         limits[2]};
}

}  // namespace

void run_benchmarks(const std::vector<Module>& modules, const std::optional<Path>& json_file,
                    const Communicator& ranks) {
  BenchReport report = measure_machine(ranks);
  log::info(table_line({"case", "rate", "steps", "seconds", "spread", "of copy", "of peak", "check"}));
  for (const Module* model : all_models(modules)) {
    const Module& module = *model;
    for (const Benchmark& benchmark : module.benchmarks) {
      const Job job(std::make_shared<Source>(Source{benchmark.name, benchmark.input, {}}),
                    benchmark.assignments, modules);
      show(report, report.cases.emplace_back(time_benchmark(job.input(0), benchmark, ranks)),
           benchmark.check);
      // Since the first whole run, signals are only noted.
      ranks.together([] {
        if (StopConditions::signal() != 0) throw interruption();
      });
    }
    if (!module.time_kernels) continue;
    for (KernelTiming& kernel : module.time_kernels(ranks)) {
      BenchReport::Case timed{.module = module.name,
                              .name = kernel.name,
                              .unit = "FLOP/s",
                              .steps = 1,
                              .is_double = false,
                              .bytes_per_work = kernel.bytes / kernel.flops,
                              .flops_per_work = 1,
                              .check = kernel.check};
      set_tolerance(0, timed);
      ranks.maximum(kernel.seconds);
      take_median(kernel.seconds, kernel.flops, timed);
      show(report, report.cases.emplace_back(timed), "result");
    }
  }
  if (json_file) ranks.on_root([&] { report.write(*json_file); });
}

}  // namespace karpos
