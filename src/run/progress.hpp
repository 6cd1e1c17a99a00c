#pragma once

#include <string>

#include "base/stopwatch.hpp"
#include "run/job.hpp"
#include "run/stage.hpp"

namespace karpos {

/// The progress of one stage: a line redrawn in place on a terminal, and plain lines in files and pipes.
class Progress {
 public:
  Progress(const Input& input, const Stage& stage, const Clock& start, double work_per_step);

  /// An `activity` within a step is shown in place of the rate.
  void update(const Clock& clock, const std::string& activity = {});
  void finish(const Clock& clock) const;

 private:
  std::string line(const Clock& clock) const;

  const Input& input_;
  const Stage& stage_;
  Clock start_;
  double work_per_step_;
  Stopwatch elapsed_;
  double next_redraw_ = 0.2, next_plain_line_ = 2;
};

}  // namespace karpos
