#include "run/progress.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/log.hpp"

namespace karpos {

Progress::Progress(const Input& input, const Stage& stage, const Clock& start, double work_per_step)
    : input_(input), stage_(stage), start_(start), work_per_step_(work_per_step) {}

std::string Progress::line(const Clock& clock) const {
  const double seconds = elapsed_.seconds();
  const double rate = static_cast<double>(clock.step - start_.step) * work_per_step_ / seconds;
  std::string words = text("stage ", clock.stage, ": step ", clock.step, ", ", rounded_digits(rate, 3), ' ',
                           input_.module->work_unit, "/s");
  if (const auto done = stage_.fraction_done(clock)) {
    const double gained = *done - stage_.fraction_done(start_).value_or(0);
    words += text(", ", static_cast<int>(100 * *done), '%');
    if (*done < 1 && gained > 0)
      words += text(", ", readable_duration(seconds * (1 - *done) / gained), " left");
  }
  return words;
}

void Progress::update(const Clock& clock, const std::string& activity) {
  const auto words = [&] {
    return activity.empty() ? line(clock) : text("stage ", clock.stage, ": ", activity);
  };
  const double seconds = elapsed_.seconds();
  if (seconds >= next_plain_line_) {
    // Lines thin out to one every five minutes, so that a week's log stays short.
    next_plain_line_ = seconds + std::min(seconds, 300.0);
    (log::on_terminal() ? log::record : log::info)(words());
  }
  if (log::on_terminal() && seconds >= next_redraw_) {
    next_redraw_ = seconds + 0.2;
    log::status(words());
  }
}

void Progress::finish(const Clock& clock) const {
  if (clock.step > start_.step) log::info(line(clock));
}

}  // namespace karpos
