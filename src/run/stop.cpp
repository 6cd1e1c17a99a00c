#include "run/stop.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <ctime>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "config/source.hpp"
#include "run/clock.hpp"

namespace karpos {
namespace {

volatile std::sig_atomic_t arrived_signal = 0;

void note_signal(int number) { arrived_signal = number; }

double seconds_left_in_job() {
  const char* variable = std::getenv("SLURM_JOB_END_TIME");
  const auto end = parse_integer(variable == nullptr ? "" : variable);
  if (!end) return no_time_limit;
  const auto left = static_cast<double>(*end - std::time(nullptr));
  return left - std::clamp(left / 10, 0.0, 60.0);
}

}  // namespace

std::optional<double> parse_wall_time(const std::string& limit) {
  constexpr std::array<double, 4> unit_seconds{86400, 3600, 60, 1};
  const auto around_dash = split(trim(limit), '-');
  auto fields = split(around_dash.back(), ':');
  if (around_dash.size() > 2 || fields.size() > 3) return std::nullopt;
  std::size_t unit = fields.size() == 3 ? 1 : 2;
  if (around_dash.size() == 2) {
    fields.insert(fields.begin(), around_dash.front());
    unit = 0;
  }
  double seconds = 0;
  for (const std::string& field : fields) {
    const auto count = parse_real(field);
    if (!count) return std::nullopt;
    seconds += *count * unit_seconds[unit++];
  }
  // To Slurm, zero asks for no limit.
  return seconds == 0 ? no_time_limit : seconds;
}

StopConditions::StopConditions(const std::optional<std::string>& wall_time, const Stopwatch& started)
    : started_(started), limit_(started.seconds() + seconds_left_in_job()) {
  if (wall_time) {
    const auto seconds = parse_wall_time(*wall_time);
    if (!seconds) {
      throw input_error(text("--wall-time ", quote(*wall_time), " is not a time limit; write minutes, ",
                             "minutes:seconds, hours:minutes:seconds or days-hours:minutes:seconds"));
    }
    limit_ = *seconds;
  }
  arrived_signal = 0;
  for (const int number : {SIGUSR1, SIGUSR2, SIGTERM, SIGINT}) std::signal(number, note_signal);
  // A lost terminal stops the run too, unless nohup has asked to carry on.
  if (std::signal(SIGHUP, note_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
  // A closed pipe must not kill a run, and a file size limit should fail like a full disk.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

int StopConditions::signal() { return arrived_signal; }

}  // namespace karpos
