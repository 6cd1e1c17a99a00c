// Conjugate gradients. With a diagonal preconditioner an iteration is three passes over memory.
#include "solvers/krylov/recurrence.hpp"

namespace karpos::solvers {
namespace {

/// d += alpha p, put off from the last iteration to save a pass; then p = z + beta p, with z = D r if fused.
template <class Number>
struct NewDirection {
  Vectors<Number> d, p, z;
  const Number* diagonal;
  const Progress<WideOf<Number>>* progress;
  bool is_first;

  KARPOS_INLINE void operator()(Cursor<Number> at, LaneSum<Number>* /*sums*/) const {
    const auto& own = progress[at.column];
    const auto steepest = diagonal == nullptr ? at[z] : at[diagonal] * at[z];
    if (is_first) return at.store(p, steepest);
    const auto old = at[p], moved = at[d] + old * real_part(own.alpha);
    if (!own.is_running()) return;
    at.store(d, moved);
    at.store(p, steepest + old * real_part(own.beta));
  }
};

/// r -= alpha q, with the sums (r, r) and (r, D r). Without q it only forms the sums.
template <class Number>
struct NewResidual {
  Vectors<Number> r, q;
  const Number* diagonal;
  const Progress<WideOf<Number>>* progress;

  KARPOS_INLINE void operator()(Cursor<Number> at, LaneSum<Number>* sums) const {
    const auto residual = q ? at[r] - at[q] * real_part(progress[at.column].alpha) : at[r];
    sums[0].add_product(residual, residual);
    sums[1].add_product(residual, diagonal == nullptr ? residual : at[diagonal] * residual);
    if (progress[at.column].is_running()) at.store(r, residual);
  }
};

/// The sums (q, z) and (r, z).
template <class Number>
struct Overlaps {
  Vectors<Number> r, q, z;

  KARPOS_INLINE void operator()(Cursor<Number> at, LaneSum<Number>* sums) const {
    if (q) sums[0].add_product(at[q], at[z]);
    sums[1].add_product(at[r], at[z]);
  }
};

template <class Wide>
struct StepLength {
  Progress<Wide>* progress;

  KARPOS_INLINE void operator()(int column, const Wide* sums) const {
    auto& own = progress[column];
    if (!own.is_running()) return;
    const double curvature = real_part(sums[0]);
    own.alpha = own.require_above(curvature, 0, Outcome::indefinite_matrix) ? own.rho / curvature : Wide(0);
  }
};

template <class Wide>
struct Turn {
  Progress<Wide>* progress;
  bool has_residual, has_rho;

  KARPOS_INLINE void operator()(int column, const Wide* sums) const {
    auto& own = progress[column];
    if (has_residual && own.is_running()) own.count(sqrt(real_part(sums[0])));
    const double rho = real_part(sums[1]);
    if (!has_rho || !own.is_running() || !own.require_above(rho, 0, Outcome::indefinite_preconditioner))
      return;
    // (z, r - r_old) = -alpha (z, q) equals rho for a fixed preconditioner, and also suits one that varies.
    if (own.iterations > 0)
      own.beta = (has_residual ? rho : -real_part(own.alpha * sums[0])) / real_part(own.rho);
    own.rho = rho;
  }
};

template <class Number>
class ConjugateGradients final : public Recurrence<Number> {
 public:
  using Wide = WideOf<Number>;
  using Recurrence<Number>::Recurrence;

  void start(const Vectors<Wide>& residual, std::span<const Progress<Wide>> goals,
             int /*breakdowns*/) override {
    this->begin(residual, goals, r_);
    if (this->is_fused_) update_residual({});
  }

  void add_correction(const Vectors<Wide>& x) override { this->correct(x, this->d_, p_); }

 private:
  void iterate() override {
    const bool is_first = this->iteration_ == 0;
    if (!this->is_fused_) {
      this->preconditioner_->apply(r_, z_);
      this->template sweep<2>("cg::overlaps", Overlaps<Number>{r_, is_first ? Vectors<Number>() : q_, z_}, 3);
      this->template conclude<2>("cg::turn", Turn<Wide>{this->progress(), false, true});
    }
    this->sweep("cg::direction",
                NewDirection<Number>{this->d_, p_, z_, this->diagonal_, this->progress(), is_first},
                5 + this->diagonals());
    this->multiply(p_, q_, p_);
    this->template conclude<2>("cg::step_length", StepLength<Wide>{this->progress()});
    update_residual(q_);
  }

  std::vector<Vectors<Number>> lasting_vectors(Workings& /*workings*/) override {
    return {this->d_, r_, p_, q_};
  }

  void update_residual(const Vectors<Number>& q) {
    this->template sweep<2>("cg::residual", NewResidual<Number>{r_, q, this->diagonal_, this->progress()},
                            3 + this->diagonals());
    this->template conclude<2>("cg::turn",
                               Turn<Wide>{this->progress(), static_cast<bool>(q), this->is_fused_});
  }

  OwnedVectors<Number> r_ = this->vectors("cg::r"), p_ = this->vectors("cg::p"), q_ = this->vectors("cg::q"),
                       z_ = this->is_fused_ ? r_ : this->vectors("cg::z");
};

}  // namespace

template <class Number>
std::unique_ptr<KrylovMethod<WideOf<Number>>> make_cg(const System<Number>& system) {
  return std::make_unique<ConjugateGradients<Number>>(system);
}

#define KARPOS_INSTANTIATE(Number) \
  template std::unique_ptr<KrylovMethod<WideOf<Number>>> make_cg(const System<Number>&);
KARPOS_FOR_ALL_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
