#include "solvers/preconditioners/schedule.hpp"

#include <numeric>

namespace karpos::solvers {
namespace {

/// Each thread gets its share of the band, so that in a grid they pass through the planes side by side.
int longest_run(const PatternView& triangle, int direction) {
  if (on_gpu) return 1;
  std::vector<int> reaches{0};
  for (int row = 0; row < triangle.rows(); row += 101) {
    if (!triangle[row].empty())
      reaches.push_back(direction > 0 ? row - triangle[row].front() : triangle[row].back() - row);
  }
  std::ranges::nth_element(reaches, reaches.begin() + std::ssize(reaches) / 2);
  return std::max(256, divide_up(reaches[reaches.size() / 2], processor_count()));
}

}  // namespace

Schedule::Schedule(const PatternView& triangle, int direction) : direction_(direction) {
  const int rows = triangle.rows();
  std::vector<Run> runs;
  std::vector<int> levels;
  if (!on_gpu && (processor_count() == 1 || rows < 10'000)) {
    runs.push_back({direction > 0 ? 0 : rows - 1, rows});
    levels.push_back(0);
  } else {
    const int longest = longest_run(triangle, direction);
    std::vector<int> run_of;
    reserve_huge(run_of, rows);
    run_of.resize(rows);
    for (int step = 0; step < rows; ++step) {
      const int row = direction > 0 ? step : rows - 1 - step;
      const auto needs = triangle[row];
      const bool continues = !needs.empty() && runs.back().count < longest &&
                             run_of[direction > 0 ? needs.back() : needs.front()] == std::ssize(runs) - 1;
      if (!continues) {
        runs.push_back({row, 0});
        levels.push_back(0);
      }
      const int own = run_of[row] = static_cast<int>(runs.size()) - 1;
      ++runs[own].count;
      for (const int other : needs) {
        if (run_of[other] != own) levels[own] = std::max(levels[own], levels[run_of[other]] + 1);
      }
    }
  }

  const int depth = levels.empty() ? 0 : std::ranges::max(levels) + 1;
  std::vector<int> starts(depth + 1), rows_in(depth);
  for (std::size_t run = 0; run < runs.size(); ++run) {
    ++starts[levels[run] + 1];
    rows_in[levels[run]] += runs[run].count;
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Run> in_order(runs.size());
  std::vector<int> next = starts;
  for (std::size_t run = 0; run < runs.size(); ++run) in_order[next[levels[run]]++] = runs[run];
  runs_ = copy_of("schedule::runs", in_order.data(), in_order.size());
  level_starts_ = copy_of("schedule::levels", starts.data(), starts.size());

  constexpr int rows_worth_a_launch = 512;
  for (int level = 0; level < depth; ++level) {
    const int count = starts[level + 1] - starts[level];
    if (depth == 1 || (count > 1 && rows_in[level] > rows_worth_a_launch)) {
      launches_.push_back({level, level + 1, count});
    } else if (launches_.empty() || launches_.back().runs > 0) {
      launches_.push_back({level, level + 1, 0});
    } else {
      ++launches_.back().end_level;
    }
  }
}

}  // namespace karpos::solvers
