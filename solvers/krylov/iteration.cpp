#include "solvers/krylov/iteration.hpp"

namespace karpos::solvers {
namespace {

template <class Wide>
struct Size {
  Vectors<Wide> b;
  KARPOS_INLINE void operator()(Cursor<Wide> at, LaneSum<Wide>* sums) const { sums[0].add_magnitude(at[b]); }
};

/// r = b - r, with the scaled sums (r, r) and (b, b).
template <class Wide>
struct TrueResidual {
  Vectors<Wide> b, r;
  const double* inverse_scales;

  KARPOS_INLINE void operator()(Cursor<Wide> at, LaneSum<Wide>* sums) const {
    const auto residual = at[b] - at[r];
    const auto scaled = residual * inverse_scales[at.column], scaled_b = at[b] * inverse_scales[at.column];
    sums[0].add_product(scaled, scaled);
    sums[1].add_product(scaled_b, scaled_b);
    at.store(r, residual);
  }
};

template <class Wide>
struct Clear {
  Vectors<Wide> x;
  KARPOS_INLINE void operator()(Cursor<Wide> at, LaneSum<Wide>* /*sums*/) const { at.store(x, at.all(0)); }
};

constexpr double divergence = 1e5;

}  // namespace

template <class Wide>
Iteration<Wide>::Iteration(Space& space, Operator<Wide>& exact, std::unique_ptr<KrylovMethod<Wide>> method,
                           int columns)
    : space_(space),
      exact_(exact),
      method_(std::move(method)),
      residual_(space.vectors<Wide>("krylov::residual", columns)),
      inverse_scales_(allocate<double>("krylov::scales", columns)) {}

template <class Wide>
void Iteration<Wide>::start(const Vectors<Wide>& b, const Vectors<Wide>& x, const Limits& limits,
                            int patience) {
  limits_ = limits;
  patience_ = patience;
  b_ = b;
  x_ = x;
  standings_.assign(b.columns, {});
  history_.clear();
  history_at_gain_ = checks_ = 0;
  is_impatient_ = false;
  applications_before_ = method_->applications();

  space_.sweep<Wide, 1>("krylov::size", b.columns, Size<Wide>{b});
  const auto sizes = space_.totals<Wide>();
  std::vector<double> inverses;
  for (int column = 0; column < b.columns; ++column) {
    const double size = real_part(sizes[column]);
    if (size == 0) space_.sweep<Wide>("krylov::clear", 1, Clear<Wide>{x.group(column, 1)});
    if (size > 0) standings_[column].scale = std::ldexp(1.0, std::clamp(std::ilogb(size), -1000, 1000));
    inverses.push_back(1 / standings_[column].scale);
  }
  copy_bytes(inverse_scales_.data(), inverses.data(), inverses.size() * sizeof(double));

  measure_residual();
  last_gain_ = 0;
  for (Standing& standing : standings_) {
    standing.tolerance = std::max(limits_.rtol * standing.b_norm, limits_.atol / standing.scale);
    standing.first_residual = standing.best_residual = standing.residual;
    last_gain_ = std::max(last_gain_, standing.relative_residual());
    judge(standing, {}, standing.residual);
  }
  if (is_running()) restart();
}

template <class Wide>
bool Iteration<Wide>::is_running() const {
  return std::ranges::any_of(standings_,
                             [](const Standing& each) { return each.outcome == Outcome::running; });
}

template <class Wide>
void Iteration<Wide>::advance() {
  const auto seen = method_->advance();
  record(seen);
  is_impatient_ = patience_ > 0 && history_.size() >= history_at_gain_ + patience_;
  if (!is_impatient_ && std::ranges::any_of(seen, [](const auto& each) { return each.is_running(); })) return;

  method_->add_correction(x_);
  const auto before = standings_;
  measure_residual();
  for (std::size_t column = 0; column < seen.size(); ++column) {
    if (standings_[column].outcome == Outcome::running)
      judge(standings_[column], seen[column], before[column].residual);
  }
  if (is_running()) restart();
}

template <class Wide>
OwnedVectors<Wide> Iteration<Wide>::latest() {
  auto copy = space_.vectors<Wide>("krylov::latest", x_.columns);
  copy_bytes(copy.data, x_.data, x_.stride * x_.columns * sizeof(Wide));
  if (is_running()) method_->add_correction(copy);
  return copy;
}

template <class Wide>
void Iteration<Wide>::keep(Workings& workings) {
  workings.keep_plain(limits_, patience_, history_at_restart_, history_at_gain_, last_gain_, checks_,
                      applications_before_);
  workings.keep_list(standings_);
  workings.keep_list(history_);
  method_->keep(workings);
}

template <class Wide>
void Iteration<Wide>::measure_residual() {
  ++checks_;
  exact_.apply(x_, residual_);
  space_.sweep<Wide, 2>("krylov::true_residual", b_.columns,
                        TrueResidual<Wide>{b_, residual_, inverse_scales_.data()});
  const auto sums = space_.totals<Wide>();
  for (int column = 0; column < b_.columns; ++column) {
    standings_[column].residual = std::sqrt(real_part(sums[2 * column]));
    standings_[column].b_norm = std::sqrt(real_part(sums[2 * column + 1]));
  }
}

template <class Wide>
void Iteration<Wide>::restart() {
  std::vector<Progress<Wide>> goals;
  int breakdowns = 0;
  for (const Standing& standing : standings_) {
    // After a check has failed, the method aims lower, to cover the gap between its residual and the true
    // one.
    const double aim = standing.tolerance * (standing.poor_checks > 0 ? 0.25 : 1);
    goals.push_back({.outcome = standing.outcome,
                     .most_iterations = limits_.max_iterations - standing.iterations,
                     .scale = standing.residual * standing.scale,
                     .target = std::max({aim / standing.residual, method_->reach(), unit_roundoff<Wide>}),
                     .ceiling = divergence * standing.first_residual / standing.residual});
    breakdowns = std::max(breakdowns, standing.breakdowns);
  }
  history_at_restart_ = history_.size();
  method_->start(residual_, goals, breakdowns);
}

template <class Wide>
void Iteration<Wide>::record(std::span<const Progress<Wide>> seen) {
  while (true) {
    const auto iteration = static_cast<int>(history_.size() - history_at_restart_);
    double worst = -1;
    for (std::size_t column = 0; column < seen.size(); ++column) {
      if (seen[column].iterations <= iteration) continue;
      const double estimate = seen[column].recent[iteration % Progress<Wide>::remembered];
      worst = std::max(estimate * standings_[column].relative_residual(), worst);
    }
    if (worst < 0) return;
    history_.push_back(worst);
    if (worst < last_gain_ / 10) {
      last_gain_ = worst;
      history_at_gain_ = history_.size();
    }
  }
}

template <class Wide>
void Iteration<Wide>::judge(Standing& standing, const Progress<Wide>& progress,
                            double residual_before) const {
  const Outcome claim = progress.outcome;
  const double residual = standing.residual;
  standing.iterations += progress.iterations;
  if (claim == Outcome::converged)
    standing.poor_checks = residual <= 0.5 * standing.best_residual ? 0 : standing.poor_checks + 1;
  if (claim == Outcome::iteration_limit)
    standing.poor_cycles = residual <= 0.999 * residual_before ? 0 : standing.poor_cycles + 1;
  if (claim == Outcome::breakdown)
    standing.breakdowns = residual <= 0.9 * standing.best_residual ? 1 : standing.breakdowns + 1;
  standing.best_residual = std::min(standing.best_residual, residual);

  if (!is_finite(residual)) {
    standing.outcome = Outcome::non_finite;
  } else if (residual <= standing.tolerance) {
    standing.outcome = Outcome::converged;
  } else if (claim == Outcome::non_finite || claim == Outcome::diverged ||
             claim == Outcome::indefinite_matrix || claim == Outcome::indefinite_preconditioner) {
    standing.outcome = claim;
  } else if (residual > divergence * standing.first_residual) {
    standing.outcome = Outcome::diverged;
  } else if (standing.iterations >= limits_.max_iterations) {
    standing.outcome = Outcome::iteration_limit;
  } else if (standing.breakdowns > 5) {
    standing.outcome = Outcome::breakdown;
  } else if (standing.poor_checks >= 3 || standing.poor_cycles >= 3 || is_impatient_) {
    standing.outcome = Outcome::stagnated;
  }
}

#define KARPOS_INSTANTIATE(Wide) template class Iteration<Wide>;
KARPOS_FOR_WIDE_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
