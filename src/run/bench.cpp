#include "run/bench.hpp"

#include <algorithm>
#include <iomanip>

#include "base/text.hpp"
#include "io/json.hpp"
#include "io/log.hpp"
#include "parallel/backend.hpp"
#include "run/driver.hpp"

namespace karpos {
namespace {

constexpr int timed_repeats = 5, timed_whole_runs = 3;

struct Timing {
  std::vector<double> seconds;  ///< Of each repeat, in rising order.
  std::int64_t steps = 0;       ///< Of one repeat.
  double work = 0, check = 0;
};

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

Timing time_benchmark(const Input& input, const Benchmark& benchmark, const Communicator& ranks) {
  const Cadence series = Cadence::of(input.settings["output.series"]);
  const log::Hush hush;
  std::unique_ptr<Simulation> simulation;
  Clock clock;
  Timing timing;
  std::int64_t length = no_step_limit;
  for (int repeat = 0; repeat <= (length == no_step_limit ? timed_whole_runs : timed_repeats); ++repeat) {
    // A stage with no set length is timed whole, from a fresh start.
    const bool starts = length == no_step_limit;
    if (starts) {
      simulation.reset();
      simulation = create_simulation(input, ranks);
      simulation->initialise();
      clock = run_earlier_stages(input, *simulation);
    }
    const Stopwatch watch;
    if (starts) simulation->begin_stage(Stage::settings_of(input.settings, clock), clock);
    length = Stage(input.settings, {.stage = clock.stage}, *simulation).last_step;
    const std::int64_t first_step = clock.step;
    Leg leg(clock, {.step = length == no_step_limit ? length : first_step + length}, series,
            [](auto /*row*/) {});
    simulation->advance(leg);
    std::array seconds{watch.seconds()};
    ranks.maximum(seconds);
    timing.steps = clock.step - first_step;
    const bool is_warm = repeat > 0;
    if (is_warm) timing.seconds.push_back(seconds[0]);
  }
  std::sort(timing.seconds.begin(), timing.seconds.end());
  timing.work = static_cast<double>(timing.steps) * simulation->work_per_step();
  const auto columns = simulation->columns();
  const auto column = std::find_if(columns.begin(), columns.end(),
                                   [&](const Column& each) { return each.name == benchmark.check; });
  timing.check = simulation->measure().at(column - columns.begin());
  return timing;
}

std::string table_line(const std::array<std::string, 7>& cells) {
  constexpr std::array widths{44, 28, 7, 10, 8, 9, 0};
  std::string line;
  for (std::size_t index = 0; index < cells.size(); ++index)
    line += text(std::left, std::setw(widths[index]), cells[index]);
  return line;
}

std::string percent(double fraction) { return text(std::lround(100 * fraction), '%'); }

}  // namespace

void run_benchmarks(const std::vector<Module>& modules, const std::optional<Path>& json_file,
                    const Communicator& ranks) {
  std::array bandwidth{Backend::copy_bandwidth()};
  ranks.sum(bandwidth);
  log::info(
      text(Summary{.ranks = ranks.size()}.machine(), "; a copy moves ", readable_bytes(bandwidth[0]), "/s"));
  log::info(table_line({"case", "rate", "steps", "seconds", "spread", "of copy", "check"}));
  Json report{{"format", 1},
              {"version", KARPOS_VERSION},
              {"backend", Backend::name()},
              {"device", Backend::device()},
              {"ranks", ranks.size()},
              {"threads", Backend::threads()},
              {"copy_bytes_per_second", bandwidth[0]},
              {"cases", Json::array()}};
  // A kernel has no check.
  const auto show = [&](const Module& module, const std::string& name, const Timing& timing,
                        const std::string& unit, double bytes_per_work, const std::string& check_name) {
    const auto& [times, steps, work, check] = timing;
    const double seconds = times[times.size() / 2], rate = work / seconds,
                 spread = (times.back() - times.front()) / seconds;
    const double share = rate * bytes_per_work / bandwidth[0];
    log::info(table_line({text(module.name, ' ', name), text(rounded_digits(rate, 3), ' ', unit), text(steps),
                          rounded_digits(seconds, 3), percent(spread), share > 0 ? percent(share) : "",
                          check_name.empty() ? "" : text(check_name, " = ", rounded_digits(check, 9))}));
    report["cases"].push_back({{"module", module.name},
                               {"case", name},
                               {"rate", rate},
                               {"unit", unit},
                               {"steps", steps},
                               {"seconds", seconds},
                               {"spread", spread},
                               {"share_of_copy", share > 0 ? Json(share) : Json()},
                               {"check", check_name.empty() ? Json() : Json(check)}});
  };
  for (const Module& module : modules) {
    for (const Benchmark& benchmark : module.benchmarks) {
      const Job job(std::make_shared<Source>(Source{benchmark.name, benchmark.input, {}}),
                    benchmark.assignments, modules);
      show(module, benchmark.name, time_benchmark(job.input(0), benchmark, ranks), module.work_unit + "/s",
           benchmark.bytes_per_work, benchmark.check);
    }
    if (!module.time_kernels) continue;
    for (auto& [name, seconds, flops, bytes] : module.time_kernels(ranks)) {
      ranks.maximum(seconds);
      std::ranges::sort(seconds);
      show(module, name, {seconds, 1, flops}, "FLOP/s", bytes / flops, {});
    }
  }
  if (json_file) ranks.on_root([&] { write_atomically(*json_file, json_text(report)); });
}

}  // namespace karpos
