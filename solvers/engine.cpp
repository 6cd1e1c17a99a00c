#include "solvers/engine.hpp"

#include "solvers/sparse/inspect.hpp"

namespace karpos::solvers {
namespace {

Remarks describe(const Survey& survey, bool is_renumbered) {
  Remarks remarks;
  const std::string kind = survey.may_be_definite() ? "symmetric or Hermitian, with a diagonal of one sign"
                           : survey.is_hermitian    ? "symmetric or Hermitian, and indefinite"
                                                    : "neither symmetric nor Hermitian";
  remarks.notes.push_back(
      text("the matrix is ", kind,
           survey.zero_diagonal ? "; the diagonal is zero in " + survey.zero_diagonal.describe() : ""));
  if (survey.annihilates_constants())
    remarks.notes.emplace_back("its rows add up to zero, so x is fixed only up to a constant");
  if (is_renumbered)
    remarks.notes.emplace_back("its unknowns are renumbered within the solver, to bring neighbours together");
  if (survey.empty)
    remarks.warnings.push_back("the matrix is singular: it holds nothing in " + survey.empty.describe());
  return remarks;
}

void append(Remarks& all, const Remarks& more) {
  all.notes.insert(all.notes.end(), more.notes.begin(), more.notes.end());
  all.warnings.insert(all.warnings.end(), more.warnings.begin(), more.warnings.end());
}

/// Adds the time of a scope, the device's work included, to a total.
class Timed {
 public:
  explicit Timed(double& total) : total_(total) {}
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;
  ~Timed() {
    Device().fence();
    total_ += watch_.seconds();
  }

 private:
  double& total_;
  Stopwatch watch_;
};

}  // namespace

template <class Wide>
Engine<Wide>::Engine(const Communicator& ranks, const CsrView<Wide>& rows, Options options)
    : options_(std::move(options)), problem_(ranks, rows, options_) {
  take_values();
}

template <class Wide>
void Engine<Wide>::update_values(std::span<const Wide> values) {
  problem_.check_values(values);
  attempt_.reset();
  sides_.reset();
  columns_ = 0;
  problem_.set_values(values);
  take_values();
}

template <class Wide>
void Engine<Wide>::take_values() {
  const Timed timed(survey_seconds_);
  result_ = Result();
  end(Outcome::setup_failed, "no solve has begun");
  problem_.take_values(options_);
  start_choices();
}

template <class Wide>
void Engine<Wide>::start_choices() {
  attempt_.reset();
  choices_ = choices_for(options_, problem_.survey);
  chosen_ = 0;
}

template <class Wide>
void Engine<Wide>::begin(std::span<const Wide> b, std::span<const Wide> x, int columns,
                         std::string_view workings) {
  const int rows = problem_.rows.own();
  problem_.rows.ranks.together([&] {
    if (columns < 1 || b.size() != std::size_t{1} * columns * rows || x.size() != b.size())
      throw input_error(text("b and x must each hold ", rows, " values for each right-hand side"));
  });
  if (!result_.converged() && (chosen_ > 0 || !attempt_)) start_choices();
  result_ = Result();
  result_.setup_seconds = std::exchange(survey_seconds_, 0);
  result_.remarks = describe(problem_.survey, problem_.renumbering.has_value());
  columns_ = columns;
  width_ = divide_up(columns, divide_up(columns, Options::widest_batch));
  batch_ = batch_iterations_ = 0;
  finished_residual_ = 0;
  best_slow_.reset();
  Workings earlier(workings);
  if (!workings.empty()) {
    attempt_.reset();
    keep_plan(earlier);
  }
  const std::size_t planned = chosen_;

  if (attempt_) append(result_.remarks, attempt_->remarks);
  if (problem_.survey.non_finite) {
    end(Outcome::non_finite, "the matrix is not finite in " + problem_.survey.non_finite.describe());
  } else if (result_.outcome == Outcome::running) {
    prepare();
  }
  {
    const Timed timed(result_.setup_seconds);
    problem_.slice();
    if (const int all = round_up(columns_, width_); !sides_ || sides_->b.columns != all) {
      sides_.emplace(problem_, all);
      x_before_ = OwnedVectors<Wide>();
    }
    if (!sides_->load(b, x))
      end(Outcome::non_finite, "b is so small beside A that x is below the range of double precision");
    if (result_.outcome != Outcome::running) return;
    sides_->hold_pinned();
  }
  if (sides_->is_holding())
    result_.remarks.notes.push_back("nearly all of b lies in rows that only fix their unknown, as " +
                                    problem_.survey.pinned.describe() +
                                    "; residuals are first measured against the rest of b");
  // With less memory free than before, the planned choice may not have been built.
  if (!workings.empty() && chosen_ == planned) return keep_progress(earlier);
  start_batch();
  settle();
}

template <class Wide>
std::size_t Engine<Wide>::keep_all(Workings workings) {
  keep_plan(workings);
  if (result_.outcome == Outcome::running) keep_progress(workings);
  return workings.bytes();
}

template <class Wide>
void Engine<Wide>::keep_plan(Workings& workings) {
  workings.keep_list(choices_);
  workings.keep_plain(chosen_, best_slow_, result_.outcome, result_.relative_residual, result_.iterations,
                      result_.operator_applications);
  workings.keep_list(result_.history);
  for (std::string* words : {&result_.reason, &result_.method, &result_.preconditioner})
    workings.keep_list(*words);
}

template <class Wide>
void Engine<Wide>::keep_progress(Workings& workings) {
  bool is_holding = sides_->is_holding();
  workings.keep_plain(is_holding, batch_, batch_iterations_, finished_residual_);
  if (is_holding != sides_->is_holding()) sides_->release();
  if (workings.is_reading()) start_batch();
  workings.keep_plain(history_taken_, result_.relative_residual);
  workings.keep(sides_->x, problem_.rows.own());
  if (choices_.size() > 1) workings.keep(x_before_, problem_.rows.own());
  attempt_->iteration(width_).keep(workings);
}

template <class Wide>
bool Engine<Wide>::prepare() {
  const Timed timed(result_.setup_seconds);
  while (true) {
    const Choice& choice = choices_[chosen_];
    result_.method = choice.method_name();
    result_.preconditioner = choice.preconditioner_name();
    if (attempt_) return true;
    try {
      attempt_ = Attempt<Wide>::build(problem_, choice, options_);
      append(result_.remarks, attempt_->remarks);
    } catch (const Error& error) {
      if (error.status() != Exit::numerical_failure) throw;
      if (!move_on(Outcome::setup_failed, error.cause())) return false;
    }
  }
}

template <class Wide>
void Engine<Wide>::copy_solution(std::span<Wide> x) {
  const std::size_t rows = problem_.rows.own();
  problem_.rows.ranks.together([&] {
    if (x.size() != rows * columns_) throw input_error(text("x must hold ", rows * columns_, " values"));
  });
  OwnedVectors<Wide> latest;
  if (result_.outcome == Outcome::running) latest = attempt_->iteration(width_).latest();
  for (int column = 0; column < columns_; ++column) {
    const bool is_under_way = latest && column / width_ == batch_;
    sides_->store(column, is_under_way ? latest.column(column % width_) : sides_->x.column(column),
                  x.data() + column * rows);
  }
}

template <class Wide>
void Engine<Wide>::start_batch() {
  const Timed timed(result_.solve_seconds);
  const Vectors<Wide> x = batch_of(sides_->x);
  if (choices_.size() > 1) {
    if (x_before_.columns != width_)
      x_before_ = problem_.space->template vectors<Wide>("solver::x_before", width_);
    copy_bytes(x_before_.data, x.data, x.stride * width_ * sizeof(Wide));
  }
  Limits limits = options_.limits;
  limits.atol *= std::abs(problem_.scale);
  limits.max_iterations -= batch_iterations_;
  Iteration<Wide>& iteration = attempt_->iteration(width_);
  iteration.start(batch_of(sides_->b), x, limits, choices_[chosen_].patience);
  history_taken_ = 0;
  result_.relative_residual = std::max(finished_residual_, worst_of(iteration.standings()));

  const Survey& survey = problem_.survey;
  for (int column = 0; column < width_ && (survey.annihilates_constants() || survey.empty); ++column) {
    const Standing& standing = iteration.standings()[column];
    if (standing.outcome != Outcome::running) continue;
    const auto [constant, in_empty_rows] =
        unreachable_parts(problem_.matrix, batch_of(sides_->b).column(column), standing.scale);
    if (in_empty_rows > standing.tolerance) {
      return end(Outcome::inconsistent,
                 "b is not zero where the matrix is empty, as in " + survey.empty.describe());
    }
    if (survey.annihilates_constants() && constant > standing.tolerance) {
      return end(Outcome::inconsistent, text("every column of the matrix adds up to zero, but b does not; no "
                                             "x leaves a relative residual below ",
                                             rounded_digits(constant / standing.b_norm, 2)));
    }
  }
}

template <class Wide>
double Engine<Wide>::worst_of(const std::vector<Standing>& standings) {
  double worst = 0;
  for (const Standing& standing : standings) {
    if (!(standing.relative_residual() <= worst) && is_finite(worst)) worst = standing.relative_residual();
  }
  return worst;
}

template <class Wide>
void Engine<Wide>::advance() {
  if (result_.outcome != Outcome::running) return;
  {
    const Timed timed(result_.solve_seconds);
    Iteration<Wide>& iteration = attempt_->iteration(width_);
    iteration.advance();
    for (; history_taken_ < iteration.history().size(); ++history_taken_) {
      result_.history.push_back(iteration.history()[history_taken_]);
    }
  }
  settle();
}

template <class Wide>
void Engine<Wide>::settle() {
  while (result_.outcome == Outcome::running && !attempt_->iteration(width_).is_running()) {
    const Iteration<Wide>& iteration = attempt_->iteration(width_);
    const auto& standings = iteration.standings();
    batch_iterations_ += static_cast<int>(iteration.history().size());
    result_.iterations = std::max<std::int64_t>(result_.iterations, batch_iterations_);
    result_.operator_applications += iteration.applications();
    result_.relative_residual = std::max(worst_of(standings), finished_residual_);

    const auto failed =
        std::ranges::find_if(standings, [](const auto& each) { return each.outcome != Outcome::converged; });
    if (failed != standings.end()) {
      if (!recover(static_cast<int>(failed - standings.begin())) || !prepare()) return;
    } else if (++batch_ * width_ < columns_) {
      finished_residual_ = result_.relative_residual;
      batch_iterations_ = 0;
      best_slow_.reset();
    } else if (sides_->is_holding()) {
      // The verdict is on the system as it was given.
      sides_->release();
      batch_ = 0;
      finished_residual_ = 0;
    } else {
      result_.outcome = Outcome::converged;
      return;
    }
    start_batch();
  }
}

template <class Wide>
bool Engine<Wide>::recover(int failed) {
  const Iteration<Wide>& iteration = attempt_->iteration(width_);
  const Standing standing = iteration.standings()[failed];
  const Vectors<Wide> x = batch_of(sides_->x);
  const Choice& choice = choices_[chosen_];
  const std::string which = columns_ > 1 ? text("right-hand side ", batch_ * width_ + failed + 1, ": ") : "";
  const std::string detail =
      text(which, "the relative residual is ", rounded_digits(standing.relative_residual(), 2), " after ",
           counted(standing.iterations, "iteration"));
  if (!is_finite(standing.first_residual)) {
    end(Outcome::non_finite, which + "b or the first guess is not finite");
    return false;
  }
  // A huge x, as a singular system gives, has a high rounding level too; another choice may then do better.
  const bool is_at_rounding =
      standing.outcome == Outcome::stagnated && standing.relative_residual() < 1e-4 && !choice.is_single &&
      standing.residual < 4 * rounding_level(problem_.matrix, x.column(failed), standing.scale);
  if (standing.outcome == Outcome::iteration_limit || is_at_rounding) {
    end(standing.outcome,
        detail +
            (is_at_rounding ? ", which is as low as rounding in double precision allows; raise rtol" : ""));
    return false;
  }
  if (iteration.ran_out_of_patience() && !choice.is_single) {
    const double gain = std::log(standing.first_residual / standing.residual) / standing.iterations;
    if (!best_slow_ || gain > best_slow_->gain) best_slow_ = Slow{gain, choice};
  }

  // The next choice starts from the better of the two x.
  auto standings = iteration.standings();
  for (int column = 0; column < width_ && choices_.size() > 1; ++column) {
    if (standings[column].residual <= standings[column].first_residual) continue;
    copy_bytes(x.column(column), x_before_.column(column), problem_.rows.own() * sizeof(Wide));
    standings[column].residual = standings[column].first_residual;
  }
  result_.relative_residual = std::max(worst_of(standings), finished_residual_);
  return move_on(standing.outcome, detail, iteration.ran_out_of_patience());
}

template <class Wide>
bool Engine<Wide>::move_on(Outcome outcome, const std::string& detail, bool was_slow) {
  const Choice failed = choices_[chosen_];
  std::size_t next = chosen_ + 1;
  const bool rules_out_cg = outcome == Outcome::indefinite_matrix && !failed.is_single;
  while (rules_out_cg && next < choices_.size() && choices_[next].method == Method::cg) ++next;
  if (next == choices_.size() && best_slow_) {
    choices_.push_back(std::exchange(best_slow_, {})->choice);
    choices_.back().patience = 0;
  }
  if (failed.preconditioner == Preconditioner::amg) problem_.aggregates.clear();
  if (next == choices_.size()) {
    const std::string in_all = text("; over all choices, the best is a relative residual of ",
                                    rounded_digits(result_.relative_residual, 2), " after ",
                                    counted(result_.iterations, "iteration"));
    end(outcome, chosen_ == 0 ? detail : text(failed.name(), ": ", detail, in_all));
    return false;
  }
  result_.remarks.notes.push_back(text(failed.name(), ": ", was_slow ? "too slow" : name_of(outcome), "; ",
                                       detail, "; trying ", choices_[next].name()));
  chosen_ = next;
  attempt_.reset();
  return true;
}

template <class Wide>
void Engine<Wide>::end(Outcome outcome, const std::string& detail) {
  result_.outcome = outcome;
  result_.reason = text(name_of(outcome), ": ", detail);
}

#define KARPOS_INSTANTIATE(Wide) template class Engine<Wide>;
KARPOS_FOR_WIDE_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
