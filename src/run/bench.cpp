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

constexpr int timed_repeats = 5;

struct Timing {
  std::vector<double> rates;  ///< Work each second, in rising order.
  double check = 0;
};

Timing time_benchmark(const Input& input, const Benchmark& benchmark, const Communicator& ranks) {
  const auto simulation = create_simulation(input, ranks);
  simulation->initialise();
  Clock clock;
  simulation->begin_stage(Stage::settings_of(input.settings, clock), clock);
  const Stage stage(input.settings, clock, *simulation);
  const Cadence series = Cadence::of(input.settings["output.series"]);
  Timing timing;
  for (int repeat = 0; repeat <= timed_repeats; ++repeat) {
    Leg leg(clock, {.step = clock.step + stage.last_step}, series, [](auto /*row*/) {});
    const Stopwatch watch;
    simulation->advance(leg);
    std::array seconds{watch.seconds()};
    ranks.maximum(seconds);
    const bool is_warm = repeat > 0;
    if (is_warm)
      timing.rates.push_back(static_cast<double>(stage.last_step) * simulation->work_per_step() / seconds[0]);
  }
  std::sort(timing.rates.begin(), timing.rates.end());
  const auto columns = simulation->columns();
  const auto column = std::find_if(columns.begin(), columns.end(),
                                   [&](const Column& each) { return each.name == benchmark.check; });
  timing.check = simulation->measure().at(column - columns.begin());
  return timing;
}

std::string table_line(const std::string& name, const std::string& rate, const std::string& spread,
                       const std::string& share, const std::string& check) {
  return text(std::left, std::setw(44), name, std::setw(26), rate, std::setw(8), spread, std::setw(10), share,
              check);
}

std::string percent(double fraction) { return text(std::lround(100 * fraction), '%'); }

}  // namespace

void run_benchmarks(const std::vector<Module>& modules, const std::optional<Path>& json_file,
                    const Communicator& ranks) {
  std::array bandwidth{Backend::copy_bandwidth()};
  ranks.sum(bandwidth);
  log::info(
      text(Summary{.ranks = ranks.size()}.machine(), "; a copy moves ", readable_bytes(bandwidth[0]), "/s"));
  log::info(table_line("case", "rate", "spread", "of copy", "check"));
  Json report{{"format", 1},
              {"version", KARPOS_VERSION},
              {"backend", Backend::name()},
              {"device", Backend::device()},
              {"ranks", ranks.size()},
              {"threads", Backend::threads()},
              {"copy_bytes_per_second", bandwidth[0]},
              {"cases", Json::array()}};
  for (const Module& module : modules) {
    for (const Benchmark& benchmark : module.benchmarks) {
      const Job job(std::make_shared<Source>(Source{benchmark.name, benchmark.input, {}}), {}, modules);
      const auto [rates, check] = time_benchmark(job.input(0), benchmark, ranks);
      const double rate = rates[rates.size() / 2], spread = (rates.back() - rates.front()) / rate;
      const double share = rate * benchmark.bytes_per_work / bandwidth[0];
      const std::string unit = module.work_unit + "/s";
      log::info(table_line(text(module.name, ' ', benchmark.name), text(rounded_digits(rate, 3), ' ', unit),
                           percent(spread), percent(share),
                           text(benchmark.check, " = ", rounded_digits(check, 9))));
      report["cases"].push_back({{"module", module.name},
                                 {"case", benchmark.name},
                                 {"rate", rate},
                                 {"unit", unit},
                                 {"spread", spread},
                                 {"share_of_copy", share},
                                 {"check", check}});
    }
  }
  if (json_file) ranks.on_root([&] { write_atomically(*json_file, json_text(report)); });
}

}  // namespace karpos
