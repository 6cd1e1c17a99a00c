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

template <class Real>
void apply_gamma_5(const Stencil<Real>& stencil, const Complex<Real>* in, Complex<Real>* out) {
  const int half = stencil.site_values() / 2;
  for_each_index(
      "lattice::gamma_5", 2 * half * stencil.sites().count(0),
      KOKKOS_LAMBDA(int at) { out[at] = at / half % 2 == 0 ? in[at] : -in[at]; });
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
    apply_gamma_5(stencil_, x.data, one_.data);
    stencil_.multiply(one_.data, two_.data, even, true);
    stencil_.apply(two_, one_);
    stencil_.multiply(one_.data, two_.data, even, false);
    apply_gamma_5(stencil_, two_.data, two_.data);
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

/// b becomes the sources from `first` on.
void set_batch(const Buffer<ColourMatrix>& sources, int first, int width, const Buffer<Wide>& b) {
  for_each_index(
      "lattice::set_batch", b.extent_int(0), KOKKOS_LAMBDA(int at) {
        const int source = first + at % width, component = at / width % 12;
        b(at) =
            source / 3 == component / 3 ? sources(at / width / 12).at[component % 3][source % 3] : Wide(0);
      });
}

void keep_batch(const Buffer<Wide>& batch, int first, int width, const Buffer<Wide>& all) {
  for_each_index(
      "lattice::keep_batch", batch.extent_int(0),
      KOKKOS_LAMBDA(int at) { all(at / width * all_sources + first + at % width) = batch(at); });
}

}  // namespace

PropagatorSolver::PropagatorSolver(const Node& settings, const Sites& sites, int width, std::uint64_t seed)
    : settings_(settings),
      sites_(sites),
      width_(width),
      hierarchy_(may_use_multigrid(settings, sites.layout.extents)
                     ? multigrid_settings(settings["multigrid"], sites.layout)
                     : MultigridSettings(),
                 seed) {
  if (settings["method"].text == "multigrid" && hierarchy_.settings().levels.empty())
    refuse(settings["method"].location, "these ranks leave no blocks for multigrid");
}

/// One quark's operators, and the method that is in use.
class PropagatorSolver::Attempt {
 public:
  Attempt(PropagatorSolver& owner, const GaugeField& field, const Quark& quark, const Witness& witness)
      : owner_(owner),
        witness_(witness),
        kappa_(quark.kappa),
        exact_(make_wilson<double>(owner.sites_, field, quark, owner.width_)),
        quick_(make_wilson<float>(owner.sites_, field, quark, owner.width_)),
        is_automatic_(owner.settings_["method"].text == "auto"),
        has_multigrid_(!owner.hierarchy_.settings().levels.empty()) {
    report_.method = !is_automatic_                 ? owner.settings_["method"].text
                     : owner.hierarchy_.is_set_up() ? "multigrid"
                                                    : "bicgstab";
  }

  /// For the batch that starts at source `first`. It goes on with the method that ended the last.
  SolveReport solve(int first, const Buffer<Wide>& b, const Buffer<Wide>& x) {
    constexpr int most_corrections = 60;
    constexpr double finest_aim = 1e-13;
    const double rtol = owner_.settings_["rtol"].real();
    first_ = first;
    report_.iterations = 0;
    Kokkos::deep_copy(x, Wide(0));
    solvers::Outcome outcome = solvers::Outcome::converged;
    for (int corrections = 0;; ++corrections) {
      Shortfall left = shortfall_of(*exact_, b, x, rtol);
      // A method that has stalled at its own rounding goes on well from the true residual.
      if (outcome == solvers::Outcome::stagnated && left.relative < 1e-3 * report_.residual)
        outcome = solvers::Outcome::converged;
      report_.residual = left.relative;
      if (left.gain >= 1) return report_;
      if (outcome != solvers::Outcome::converged || !std::isfinite(left.relative) ||
          corrections == most_corrections) {
        throw numerical_error(
            text("lattice: ", report_.method, " ended as '",
                 name_of(outcome == solvers::Outcome::converged ? solvers::Outcome::stagnated : outcome),
                 "' after ", counted(report_.iterations, "iteration"), " at kappa ", kappa_,
                 ", with a residual of ", rounded_digits(report_.residual, 2),
                 report_.method == "cg" ? "" : "; 'method: cg' is the surest"));
      }
      outcome = correct(std::exchange(left.residual, {}), x, std::max(left.gain / 2, finest_aim));
    }
  }

 private:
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
           is_automatic_ && report_.method != "cg") {
      report_.method = report_.method == "bicgstab" && has_multigrid_ ? "multigrid" : "cg";
      if (report_.method == "cg" || outcome != solvers::Outcome::stagnated)
        Kokkos::deep_copy(even.storage, Wide(0));
      outcome = iterate(reduced, even, aim);
    }
    add_to(x.data(), even.data, space_.rows());
    if (sites.parts == 2) exact_->hop({1, even.data, x.data() + odd, -1, x.data() + odd});
    return outcome;
  }

  solvers::Outcome iterate(const Vectors<Wide>& b, const Vectors<Wide>& x, double aim) {
    if (report_.method == "cg") {
      NormalForm<double> exact(*exact_, space_);
      NormalForm<float> quick(*quick_, space_);
      const solvers::Outcome outcome =
          drive(exact, solvers::make_cg<Narrow>({&space_, &quick, nullptr, 1}), b, x, aim, 0);
      convert(exact.adjoint(x).data, x.data, space_.rows());
      return outcome;
    }
    if (report_.method == "bicgstab") {
      const int patience = !is_automatic_   ? 0
                           : has_multigrid_ ? patience_before_multigrid
                                            : patience_before_cg;
      return drive(*exact_, solvers::make_bicgstab<Narrow>({&space_, quick_.get(), nullptr, 1}), b, x, aim,
                   patience);
    }
    if (!cycle_) cycle_ = owner_.hierarchy_.make_cycle(*quick_, witness_);
    const auto restart = static_cast<int>(owner_.settings_["multigrid.restart"].integer());
    return drive(*exact_,
                 solvers::make_gmres<Narrow>({&space_, quick_.get(), cycle_.get(), 1}, restart, true), b, x,
                 aim, patience_of_multigrid);
  }

  solvers::Outcome drive(solvers::Operator<Wide>& matrix, std::unique_ptr<solvers::KrylovMethod<Wide>> method,
                         const Vectors<Wide>& b, const Vectors<Wide>& x, double aim, int patience) {
    const auto most = static_cast<int>(owner_.settings_["max_iterations"].integer());
    solvers::Iteration<Wide> iteration(space_, matrix, std::move(method), 1);
    for (iteration.start(b, x, {.rtol = aim, .max_iterations = most - report_.iterations}, patience);
         iteration.is_running();) {
      const auto& history = iteration.history();
      witness_(text("kappa ", kappa_, ", sources ", first_ + 1, " to ", first_ + owner_.width_, ", ",
                    report_.method, ", iteration ", report_.iterations + history.size(), ", residual ",
                    rounded_digits(report_.residual * (history.empty() ? 1 : history.back()), 2)));
      iteration.advance();
    }
    report_.iterations += iteration.standings().front().iterations;
    return iteration.standings().front().outcome;
  }

  PropagatorSolver& owner_;
  const Witness& witness_;
  double kappa_;
  std::unique_ptr<Stencil<double>> exact_;
  std::unique_ptr<Stencil<float>> quick_;
  bool is_automatic_, has_multigrid_;
  int first_ = 0;
  SolveReport report_;
  solvers::Space space_ = exact_->space();
  std::unique_ptr<solvers::Operator<Narrow>> cycle_;
};

SolveReport PropagatorSolver::solve(const GaugeField& field, const Quark& quark,
                                    const Buffer<ColourMatrix>& sources, const Buffer<Wide>& x,
                                    const Witness& witness) {
  Attempt attempt(*this, field, quark, witness);
  const auto b = allocate<Wide>("lattice::batch_sources", x.size() / all_sources * width_),
             batch = width_ == all_sources ? x : allocate<Wide>("lattice::batch", b.size());
  SolveReport all;
  for (int first = 0; first < all_sources; first += width_) {
    set_batch(sources, first, width_, b);
    const SolveReport own = attempt.solve(first, b, batch);
    all = {own.method, std::max(all.iterations, own.iterations), std::max(all.residual, own.residual)};
    if (width_ < all_sources) keep_batch(batch, first, width_, x);
  }
  return all;
}

}  // namespace karpos::lattice
