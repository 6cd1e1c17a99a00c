#include "lattice/quarks/multigrid.hpp"

#include "base/hash.hpp"
#include "base/text.hpp"
#include "solvers/krylov/iteration.hpp"

namespace karpos::lattice {
namespace {

using solvers::Cursor;
using solvers::OwnedVectors;
using solvers::Vectors;
using Double = Complex<double>;

/// Solves a level's Schur form roughly, in single precision.
class RoughSolver final : public solvers::Operator<Double> {
 public:
  /// By BiCGStab if there is no `restart`, and else by GMRES.
  RoughSolver(Stencil<float>& stencil, solvers::Operator<Narrow>* preconditioner, int restart)
      : stencil_(stencil),
        space_(stencil.space()),
        iteration_(space_, *this,
                   restart > 0
                       ? solvers::make_gmres<Narrow>({&space_, &stencil, preconditioner, 1}, restart, true)
                       : solvers::make_bicgstab<Narrow>({&space_, &stencil, preconditioner, 1}),
                   1) {}

  void solve(const Narrow* b, Narrow* x, const solvers::Limits& limits) {
    convert(b, b_.data, space_.rows());
    Kokkos::deep_copy(x_.storage, Double(0));
    for (iteration_.start(b_, x_, limits); iteration_.is_running();) iteration_.advance();
    convert(x_.data, x, space_.rows());
  }

  /// `Iteration` keeps x and checks its residual in double.
  void apply(const Vectors<Double>& x, const Vectors<Double>& y) override {
    convert(x.data, in_.data, space_.rows());
    stencil_.apply(in_, out_);
    convert(out_.data, y.data, space_.rows());
  }

 private:
  Stencil<float>& stencil_;
  solvers::Space space_;
  OwnedVectors<Double> b_ = space_.vectors<Double>("lattice::rough_b", 1),
                       x_ = space_.vectors<Double>("lattice::rough_x", 1);
  OwnedVectors<Narrow> in_ = space_.vectors<Narrow>("lattice::rough_in", 1),
                       out_ = space_.vectors<Narrow>("lattice::rough_out", 1);
  solvers::Iteration<Double> iteration_;
};

struct StepLength {
  Double* length;
  KARPOS_INLINE void operator()(int /*column*/, const Double* sums) const {
    constexpr double relaxation = 0.95;
    *length = sums[1].real() > 0 ? conjugate(sums[0]) * (relaxation / sums[1].real()) : Double(0);
  }
};

/// s = r - s.
struct Residual {
  Vectors<Narrow> s, r;
  KARPOS_INLINE void operator()(Cursor<Narrow> at, LaneSum<Narrow>* /*sums*/) const {
    at.store(s, at[r] - at[s]);
  }
};

/// z += length s and s -= length t.
struct Descend {
  Vectors<Narrow> z, s, t;
  const Double* length;

  KARPOS_INLINE void operator()(Cursor<Narrow> at, LaneSum<Narrow>* /*sums*/) const {
    at.store(z, at[z] + at.all(*length) * at[s]);
    at.store(s, at[s] - at.all(*length) * at[t]);
  }
};

/// A correction from the next level, and then steps of minimal residual.
class Cycle final : public solvers::Operator<Narrow> {
 public:
  Cycle(Stencil<float>& fine, const Transfer& transfer, Hierarchy& hierarchy, const Witness& witness,
        std::size_t level)
      : fine_(fine),
        transfer_(transfer),
        settings_(hierarchy.settings()),
        coarse_(transfer.coarse(), Galerkin(fine, transfer), fine.width()),
        deeper_(level + 1 < settings_.levels.size() ? hierarchy.make_cycle(coarse_, witness, level + 1)
                                                    : nullptr),
        solver_(coarse_, deeper_.get(), deeper_ ? 8 : 24) {}

  bool varies() const override { return true; }

  void apply(const Vectors<Narrow>& r, const Vectors<Narrow>& z) override {
    // The residual of M is A r on the even sites, and zero on the odd ones.
    const int even = fine_.sites().count(0);
    fine_.multiply(r.data, s_.data, even, false);
    transfer_.project(s_.data, x_.data(), even);
    coarse_.multiply(x_.data(), c_.data(), coarse_.sites().total(), true);
    coarse_.reduce(c_.data(), x_.data());
    solver_.solve(x_.data(), x_.data(),
                  {.rtol = settings_.coarse_tolerance, .max_iterations = deeper_ ? 8 : 96});
    coarse_.expand(c_.data(), x_.data());
    transfer_.prolong(x_.data(), z.data, even);

    fine_.apply(z, s_);
    space_.sweep<Narrow>("lattice::residual", 1, Residual{s_, r});
    for (int step = 0; step < settings_.smoothing; ++step) {
      fine_.apply_and_dot(s_, t_, s_, space_);
      space_.conclude<Double, 2>("lattice::step_length", StepLength{length_.data()});
      space_.sweep<Narrow>("lattice::smooth", 1, Descend{z, s_, t_, length_.data()});
    }
  }

 private:
  Stencil<float>& fine_;
  const Transfer& transfer_;
  MultigridSettings settings_;
  Coarse coarse_;
  std::unique_ptr<solvers::Operator<Narrow>> deeper_;
  RoughSolver solver_;
  solvers::Space space_ = fine_.space();
  OwnedVectors<Narrow> s_ = space_.vectors<Narrow>("lattice::smoothed", 1),
                       t_ = space_.vectors<Narrow>("lattice::image", 1);
  Buffer<Narrow> c_ = coarse_.allocate_field(), x_ = coarse_.allocate_field();
  Buffer<Double> length_{"lattice::step_length", 1};
};

/// The numbers depend on the global site, not on the ranks.
void randomise(const Buffer<int>& global_numbers, int values, Narrow* field, std::uint64_t key) {
  for_each_index(
      "lattice::randomise", global_numbers.extent_int(0) * values, KOKKOS_LAMBDA(int at) {
        const std::uint64_t bits =
            hash_at(std::int64_t{global_numbers(at / values)} * values + at % values, key);
        field[at] = 0x1p-31F * Narrow(static_cast<std::int32_t>(bits), static_cast<std::int32_t>(bits >> 32));
      });
}

}  // namespace

/// Solving roughly for a random field leaves one that is rich in the slow modes, and doing so again enriches
/// it.
std::unique_ptr<Transfer> Hierarchy::find_vectors(Stencil<float>& stencil, const Witness& witness,
                                                  std::size_t level) const {
  const auto& [block, vectors] = settings_.levels[level];
  auto transfer = std::make_unique<Transfer>(stencil, block, vectors);
  std::vector<int> numbers;
  for (const Coordinates& site : std::span(stencil.sites().coordinates()).first(stencil.sites().count(0)))
    numbers.push_back(stencil.sites().layout.global_number(site));
  const auto global_numbers = to_device("lattice::global_numbers", numbers);
  RoughSolver solver(stencil, nullptr, 0);
  const auto field = stencil.allocate_field();
  for (int first = 0; first < vectors; first += stencil.width()) {
    randomise(global_numbers, stencil.site_values(), field.data(),
              hash_at(level * MultigridSettings::most_vectors + first, seed_));
    for (int round = 0; round < settings_.setup_rounds; ++round) {
      witness(
          text("setting up multigrid, level ", level + 1, ", ", first, " of ", vectors, " vectors found"));
      solver.solve(field.data(), field.data(), {.rtol = 1e-4, .max_iterations = settings_.setup_steps});
    }
    stencil.expand(nullptr, field.data());
    transfer->set_vectors(first, field.data());
  }
  transfer->orthonormalise();
  return transfer;
}

std::unique_ptr<solvers::Operator<Narrow>> Hierarchy::make_cycle(Stencil<float>& fine, const Witness& witness,
                                                                 std::size_t level) {
  if (level == transfers_.size()) transfers_.push_back(find_vectors(fine, witness, level));
  return std::make_unique<Cycle>(fine, *transfers_[level], *this, witness, level);
}

}  // namespace karpos::lattice
