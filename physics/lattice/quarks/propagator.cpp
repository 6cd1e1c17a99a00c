#include "lattice/quarks/propagator.hpp"

#include "base/text.hpp"
#include "lattice/quarks/residual.hpp"
#include "solvers/krylov/iteration.hpp"

namespace karpos::lattice {
namespace {

using solvers::Vectors;

/// The steps that a method may take for one digit, where another could take over. Multigrid costs as much as
/// some hundreds of steps of BiCGStab, which this pace would pass.
constexpr int patience_before_multigrid = 30, patience_before_cg = 200, patience_of_multigrid = 100;

template <class Number>
void apply_gamma_5(const Number* in, Number* out, int sites) {
  for_each_index(
      "lattice::gamma_5", 2 * sites, KOKKOS_LAMBDA(std::int64_t chirality) {
        for (std::int64_t at = chirality * 6 * sources; at < (chirality + 1) * 6 * sources; ++at)
          out[at] = chirality % 2 == 0 ? in[at] : -in[at];
      });
}

/// S S^dagger, for CG. The solution is then S^dagger times CG's, and the residual is that of S.
template <class Real>
class NormalForm final : public solvers::Operator<Complex<Real>> {
 public:
  using Number = Complex<Real>;
  NormalForm(Stencil<Real>& stencil, const solvers::Space& space)
      : stencil_(stencil),
        one_(space.vectors<Number>("lattice::normal", 1)),
        two_(space.vectors<Number>("lattice::normal", 1)) {}

  /// S^dagger = gamma_5 A S gamma_5 / A. The result lasts until the next call.
  const Vectors<Number>& adjoint(const Vectors<Number>& x) {
    const int even = stencil_.sites().count(0);
    apply_gamma_5(x.data, one_.data, even);
    stencil_.multiply(one_.data, two_.data, even, true);
    stencil_.apply(two_, one_);
    stencil_.multiply(one_.data, two_.data, even, false);
    apply_gamma_5(two_.data, two_.data, even);
    return two_;
  }

  void apply(const Vectors<Number>& x, const Vectors<Number>& y) override { stencil_.apply(adjoint(x), y); }

 private:
  Stencil<Real>& stencil_;
  solvers::OwnedVectors<Number> one_, two_;
};

void add_to(Wide* sum, const Wide* term, int count) {
  for_each_index(
      "lattice::add", count, KOKKOS_LAMBDA(int at) { sum[at] += term[at]; });
}

}  // namespace

PropagatorSolver::PropagatorSolver(const Node& settings, const Sites& sites, std::uint64_t seed)
    : settings_(settings), sites_(sites), seed_(seed) {
  if (may_use_multigrid(settings, sites.layout.extents))
    multigrid_ = multigrid_settings(settings["multigrid"], sites.layout);
  if (settings["method"].text == "multigrid" && multigrid_.levels.empty())
    refuse(settings["method"].location, "these ranks leave no blocks for multigrid");
}

/// One quark's operators, and the method that is in use.
class PropagatorSolver::Attempt {
 public:
  Attempt(PropagatorSolver& owner, const GaugeField& field, const Quark& quark)
      : owner_(owner),
        exact_(make_wilson<double>(owner.sites_, field, quark)),
        quick_(make_wilson<float>(owner.sites_, field, quark)),
        is_automatic_(owner.settings_["method"].text == "auto") {
    report.method = !is_automatic_             ? owner.settings_["method"].text
                    : owner.transfers_.empty() ? "bicgstab"
                                               : "multigrid";
  }

  Stencil<double>& exact() { return *exact_; }

  /// x += r / M, to a relative residual of `aim` in the Schur form. It frees r before the iteration.
  solvers::Outcome correct(Buffer<Wide> r, const Buffer<Wide>& x, double aim) {
    const Sites& sites = owner_.sites_;
    const auto reduced = space_.vectors<Wide>("lattice::reduced", 1),
               even = space_.vectors<Wide>("lattice::even", 1);
    const std::int64_t odd = exact_->start(1);
    {
      const auto c = exact_->allocate_field();
      exact_->multiply(r.data(), c.data(), sites.total(), true);
      exact_->reduce(c.data(), reduced.data);
      add_to(x.data() + odd, c.data() + odd, static_cast<int>(c.size() - odd));
      r = {};
    }
    Kokkos::deep_copy(even.storage, Wide(0));
    solvers::Outcome outcome = iterate(reduced, even, aim);
    while (outcome != solvers::Outcome::converged && outcome != solvers::Outcome::iteration_limit &&
           is_automatic_ && report.method != "cg") {
      report.method = report.method == "bicgstab" && !owner_.multigrid_.levels.empty() ? "multigrid" : "cg";
      if (report.method == "cg" || outcome != solvers::Outcome::stagnated)
        Kokkos::deep_copy(even.storage, Wide(0));
      outcome = iterate(reduced, even, aim);
    }
    add_to(x.data(), even.data, space_.rows());
    if (sites.parts == 2) exact_->hop({1, even.data, x.data() + odd, -1, x.data() + odd});
    return outcome;
  }

  SolveReport report;

 private:
  solvers::Outcome iterate(const Vectors<Wide>& b, const Vectors<Wide>& x, double aim) {
    if (report.method == "cg") {
      NormalForm<double> exact(*exact_, space_);
      NormalForm<float> quick(*quick_, space_);
      const solvers::Outcome outcome =
          drive(exact, solvers::make_cg<Narrow>({&space_, &quick, nullptr, 1}), b, x, aim, 0);
      convert(exact.adjoint(x).data, x.data, space_.rows());
      return outcome;
    }
    if (report.method == "bicgstab") {
      const int patience = !is_automatic_                     ? 0
                           : owner_.multigrid_.levels.empty() ? patience_before_cg
                                                              : patience_before_multigrid;
      return drive(*exact_, solvers::make_bicgstab<Narrow>({&space_, quick_.get(), nullptr, 1}), b, x, aim,
                   patience);
    }
    if (!cycle_) cycle_ = make_cycle(*quick_, owner_.transfers_, owner_.multigrid_, owner_.seed_);
    const auto restart = static_cast<int>(owner_.settings_["multigrid.restart"].integer());
    return drive(*exact_,
                 solvers::make_gmres<Narrow>({&space_, quick_.get(), cycle_.get(), 1}, restart, true), b, x,
                 aim, patience_of_multigrid);
  }

  solvers::Outcome drive(solvers::Operator<Wide>& matrix, std::unique_ptr<solvers::KrylovMethod<Wide>> method,
                         const Vectors<Wide>& b, const Vectors<Wide>& x, double aim, int patience) {
    const auto most = static_cast<int>(owner_.settings_["max_iterations"].integer());
    solvers::Iteration<Wide> iteration(space_, matrix, std::move(method), 1);
    for (iteration.start(b, x, {.rtol = aim, .max_iterations = most - report.iterations}, patience);
         iteration.is_running();)
      iteration.advance();
    report.iterations += iteration.standings().front().iterations;
    return iteration.standings().front().outcome;
  }

  PropagatorSolver& owner_;
  std::unique_ptr<Stencil<double>> exact_;
  std::unique_ptr<Stencil<float>> quick_;
  bool is_automatic_;
  solvers::Space space_ = exact_->space();
  std::unique_ptr<solvers::Operator<Narrow>> cycle_;
};

SolveReport PropagatorSolver::solve(const GaugeField& field, const Quark& quark, const Buffer<Wide>& b,
                                    const Buffer<Wide>& x) {
  constexpr int most_corrections = 60;
  constexpr double finest_aim = 1e-13;
  const double rtol = settings_["rtol"].real();
  Attempt attempt(*this, field, quark);
  SolveReport& report = attempt.report;
  Kokkos::deep_copy(x, Wide(0));
  solvers::Outcome outcome = solvers::Outcome::converged;
  for (int corrections = 0;; ++corrections) {
    Shortfall left = shortfall_of(attempt.exact(), b, x, rtol);
    // A method that has stalled at its own rounding goes on well from the true residual.
    if (outcome == solvers::Outcome::stagnated && left.relative < 1e-3 * report.residual)
      outcome = solvers::Outcome::converged;
    report.residual = left.relative;
    if (left.gain >= 1) return report;
    if (outcome != solvers::Outcome::converged || !std::isfinite(left.relative) ||
        corrections == most_corrections) {
      throw numerical_error(text(
          "lattice: ", report.method, " ended as '",
          name_of(outcome == solvers::Outcome::converged ? solvers::Outcome::stagnated : outcome), "' after ",
          counted(report.iterations, "iteration"), " at kappa ", quark.kappa, ", with a residual of ",
          rounded_digits(report.residual, 2), report.method == "cg" ? "" : "; 'method: cg' is the surest"));
    }
    outcome = attempt.correct(std::move(left.residual), x, std::max(left.gain / 2, finest_aim));
  }
}

}  // namespace karpos::lattice
