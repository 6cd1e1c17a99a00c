#pragma once

#include "base/stopwatch.hpp"
#include "solvers/attempt.hpp"
#include "solvers/sides.hpp"

namespace karpos::solvers {

/// What lies behind a `Solver`: it takes the right-hand sides in batches, and each batch through the choices
/// until one of them converges.
template <class Wide>
class Engine {
 public:
  Engine(const Communicator& ranks, const CsrView<Wide>& rows, Options options);

  void update_values(std::span<const Wide> values);
  void begin(std::span<const Wide> b, std::span<const Wide> x, int columns, std::string_view workings);
  void advance();
  void copy_solution(std::span<Wide> x);
  std::size_t keep_all(Workings workings);  ///< Returns their bytes.

  const Result& result() const { return result_; }

 private:
  using Standing = typename Iteration<Wide>::Standing;

  void take_values();
  void start_choices();

  /// Builds the present choice, or the first after it that can be built. Returns whether there is one.
  bool prepare();
  void start_batch();

  /// The workings come in two parts: what tells how to build the solve again, and what is then put into it.
  void keep_plan(Workings& workings);
  void keep_progress(Workings& workings);

  /// Goes on until an iteration is under way or the solve has ended.
  void settle();

  /// These two end the solve, or return true with the next choice picked. The first is for a batch that has
  /// failed in this column.
  bool recover(int failed);
  bool move_on(Outcome outcome, const std::string& detail, bool was_slow = false);
  void end(Outcome outcome, const std::string& detail);

  static double worst_of(const std::vector<Standing>& standings);
  Vectors<Wide> batch_of(const Vectors<Wide>& all) const { return all.group(batch_, width_); }

  Options options_;
  Problem<Wide> problem_;

  std::vector<Choice> choices_;
  std::size_t chosen_ = 0;
  std::unique_ptr<Attempt<Wide>> attempt_;

  /// The best of the choices that were dropped only for being slow, with its gain in each iteration.
  struct Slow {
    double gain;
    Choice choice;
  };
  std::optional<Slow> best_slow_;

  int columns_ = 0, width_ = 0, batch_ = 0;
  std::optional<Sides<Wide>> sides_;
  OwnedVectors<Wide> x_before_;
  int batch_iterations_ = 0;
  double finished_residual_ = 0;  ///< The worst of the batches that are done.
  std::size_t history_taken_ = 0;
  double survey_seconds_ = 0;
  Result result_;
};

}  // namespace karpos::solvers
