#include "lattice/quarks/propagator.hpp"

#include <numeric>

#include "base/text.hpp"
#include "solvers/krylov/iteration.hpp"

namespace karpos::lattice {
namespace {

using solvers::Vectors;

/// Multigrid costs as much as some hundreds of steps of BiCGStab, which so many steps for each digit would
/// pass. On a lattice of fewer sites it never pays.
constexpr int patience = 30, fewest_sites_for_multigrid = 10'000;

template <class Number>
void apply_gamma_5(const Number* in, Number* out, int sites) {
  for_each_index(
      "lattice::gamma_5", 2 * sites, KOKKOS_LAMBDA(std::int64_t half) {
        for (std::int64_t at = half * 6 * sources; at < (half + 1) * 6 * sources; ++at)
          out[at] = half % 2 == 0 ? in[at] : -in[at];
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

double worst_residual(const Buffer<Wide>& b, const Buffer<Wide>& image, const Communicator& ranks) {
  std::array<int, 2 * sources> places{};
  std::iota(places.begin(), places.end(), 0);
  Tally tally(ranks, 2 * sources);
  tally.add(
      "lattice::true_residual", static_cast<int>(b.size() / sources), places,
      KOKKOS_LAMBDA(std::int64_t row, double* sums) {
        KARPOS_UNROLL
        for (int source = 0; source < sources; ++source) {
          sums[source] += squared_magnitude(b(row * sources + source) - image(row * sources + source));
          sums[sources + source] += squared_magnitude(b(row * sources + source));
        }
      });
  const auto sums = tally.collect();
  double worst = 0;
  for (int source = 0; source < sources; ++source) {
    if (const double ratio = sums[source] / sums[sources + source]; !(ratio <= worst)) worst = ratio;
  }
  return std::sqrt(worst);
}

}  // namespace

PropagatorSolver::PropagatorSolver(const Node& settings, const Sites& sites, std::uint64_t seed)
    : settings_(settings), sites_(sites), seed_(seed) {
  const std::string& method = settings["method"].text;
  if (method == "multigrid" ||
      (method == "auto" && volume_of(sites.layout.extents) >= fewest_sites_for_multigrid))
    multigrid_ = multigrid_settings(settings["multigrid"], sites.layout);
  if (method == "multigrid" && multigrid_.levels.empty())
    refuse(settings["method"].location, "these ranks leave no blocks for multigrid");
}

SolveReport PropagatorSolver::solve(const GaugeField& field, const Quark& quark, const Buffer<Wide>& b,
                                    const Buffer<Wide>& x) {
  const auto exact = make_wilson<double>(sites_, field, quark);
  const auto quick = make_wilson<float>(sites_, field, quark);
  solvers::Space space = exact->space();
  const auto reduced = space.vectors<Wide>("lattice::reduced", 1),
             even = space.vectors<Wide>("lattice::even", 1);
  Kokkos::deep_copy(even.storage, Wide(0));
  exact->multiply(b.data(), x.data(), sites_.total(), true);
  exact->reduce(x.data(), reduced.data);

  const std::string& asked = settings_["method"].text;
  SolveReport report{asked != "auto" ? asked : transfers_.empty() ? "bicgstab" : "multigrid"};
  std::optional<NormalForm<double>> exact_normal;
  std::optional<NormalForm<float>> quick_normal;
  if (asked == "cg") {
    exact_normal.emplace(*exact, space);
    quick_normal.emplace(*quick, space);
  }
  std::unique_ptr<solvers::Operator<Narrow>> cycle;
  const auto make_method = [&] {
    if (report.method == "cg") return solvers::make_cg<Narrow>({&space, &*quick_normal, nullptr, 1});
    if (report.method == "bicgstab") return solvers::make_bicgstab<Narrow>({&space, quick.get(), nullptr, 1});
    if (!cycle) cycle = make_cycle(*quick, transfers_, multigrid_, seed_);
    return solvers::make_gmres<Narrow>({&space, quick.get(), cycle.get(), 1},
                                       static_cast<int>(settings_["multigrid.restart"].integer()), true);
  };

  // The Schur form's residual only stands in for that of each source in M, so the aim is lowered until those
  // are met.
  const double rtol = settings_["rtol"].real();
  const auto most_iterations = static_cast<int>(settings_["max_iterations"].integer());
  for (double aim = rtol / 2;;) {
    const bool may_switch = report.method == "bicgstab" && !multigrid_.levels.empty();
    solvers::Outcome outcome{};
    {
      solvers::Iteration<Wide> iteration(
          space, exact_normal ? static_cast<solvers::Operator<Wide>&>(*exact_normal) : *exact, make_method(),
          1);
      iteration.start(reduced, even, {.rtol = aim, .max_iterations = most_iterations - report.iterations},
                      may_switch ? patience : 0);
      while (iteration.is_running()) iteration.advance();
      report.iterations += iteration.standings().front().iterations;
      outcome = iteration.standings().front().outcome;
    }
    if (may_switch && outcome != solvers::Outcome::converged && report.iterations < most_iterations) {
      report.method = "multigrid";
      continue;
    }
    const auto spare = exact->allocate_field(), image = exact->allocate_field();
    convert(exact_normal ? exact_normal->adjoint(even).data : even.data, x.data(), space.rows());
    exact->multiply(b.data(), spare.data(), sites_.total(), true);
    exact->expand(spare.data(), x.data());
    exact->apply_whole(x.data(), spare.data(), image.data());
    report.residual = worst_residual(b, image, sites_.layout.ranks);
    if (report.residual <= rtol) return report;
    if (outcome != solvers::Outcome::converged || !std::isfinite(report.residual) || aim < 1e-4 * rtol) {
      throw numerical_error(text("lattice: ", report.method, " ended as '", name_of(outcome), "' after ",
                                 counted(report.iterations, "iteration"), " at kappa ", quark.kappa,
                                 ", with a residual of ", rounded_digits(report.residual, 2)));
    }
    aim *= 0.5 * rtol / report.residual;
  }
}

}  // namespace karpos::lattice
