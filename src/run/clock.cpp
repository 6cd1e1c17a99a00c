#include "run/clock.hpp"

#include <cmath>

namespace karpos {

Key Cadence::key(const std::string& name, const std::string& help, bool takes_minutes) {
  std::vector periods{Key::integer("steps", "every so many steps of the run").at_least(1).at_most(1e15),
                      Key::real("time", "at each multiple of this simulated time").above(0)};
  if (takes_minutes) periods.push_back(Key::real("minutes", "every so many minutes of wall time").above(0));
  return Key::either(name, help + "; true means at the end of each stage only",
                     {Key::flag(name, help), Key::one_of(name, help, periods)});
}

Cadence Cadence::of(const Node& resolved) {
  if (resolved.is_scalar()) return {.enabled = resolved.flag()};
  return {.enabled = true,
          .steps = resolved.has("steps") ? resolved["steps"].integer() : 0,
          .time = resolved.has("time") ? resolved["time"].real() : 0,
          .minutes = resolved.has("minutes") ? resolved["minutes"].real() : 0};
}

std::int64_t Cadence::next_step(const Clock& now) const {
  return steps > 0 ? (now.step / steps + 1) * steps : no_step_limit;
}

double Cadence::next_time(const Clock& now) const {
  if (time == 0) return no_time_limit;
  const double passed = std::floor(now.time / time);
  return (now.has_reached((passed + 1) * time) ? passed + 2 : passed + 1) * time;
}

}  // namespace karpos
