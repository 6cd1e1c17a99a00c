// BiCGStab: three passes over the vectors and two products an iteration, with every sum formed on the way.
#include "solvers/krylov/recurrence.hpp"

namespace karpos::solvers {
namespace {

/// The sums (shadow, r) and (shadow, shadow), after shadow = r unless it is given.
template <class Number>
struct Shadow {
  Vectors<Number> shadow, r;
  bool is_given;

  KARPOS_INLINE void operator()(Cursor<Number> at, LaneSum<Number>* sums) const {
    const auto own = is_given ? at[shadow] : at[r];
    sums[0].add_product(own, at[r]);
    sums[1].add_product(own, own);
    at.store(shadow, own);
  }
};

/// p = r + beta (p - omega v), and y = D p if fused.
template <class Number>
struct NextDirection {
  Vectors<Number> p, y, r, v;
  const Number* diagonal;
  const Progress<WideOf<Number>>* progress;
  bool is_first;

  KARPOS_INLINE void operator()(Cursor<Number> at, LaneSum<Number>* /*sums*/) const {
    const auto& own = progress[at.column];
    const auto direction = is_first ? at[r] : at[r] + at.all(own.beta) * (at[p] - at.all(own.omega) * at[v]);
    if (!is_first && !own.is_running()) return;
    if (diagonal != nullptr) at.store(y, at[diagonal] * direction);
    at.store(p, direction);
  }
};

/// s = r - alpha v, in the place of r, with the sum (s, s); and z = D s if fused.
template <class Number>
struct HalfStep {
  Vectors<Number> r, z, v;
  const Number* diagonal;
  const Progress<WideOf<Number>>* progress;

  KARPOS_INLINE void operator()(Cursor<Number> at, LaneSum<Number>* sums) const {
    const auto& own = progress[at.column];
    const auto s = own.is_running() ? at[r] - at.all(own.alpha) * at[v] : at[r];
    sums[0].add_product(s, s);
    if (diagonal != nullptr) at.store(z, at[diagonal] * s);
    at.store(r, s);
  }
};

/// d += alpha y + omega z and r = s - omega t, with the sums (shadow, r) and (r, r).
template <class Number>
struct FullStep {
  Vectors<Number> d, r, y, z, t, shadow;
  const Progress<WideOf<Number>>* progress;

  KARPOS_INLINE void operator()(Cursor<Number> at, LaneSum<Number>* sums) const {
    const auto& own = progress[at.column];
    const auto moved = at[d] + at.all(own.alpha) * at[y] + at.all(own.omega) * at[z];
    const auto residual = at[r] - at.all(own.omega) * at[t];
    sums[0].add_product(at[shadow], residual);
    sums[1].add_product(residual, residual);
    if (!own.is_running()) return;
    at.store(d, moved);
    at.store(r, residual);
  }
};

enum class After { shadow, first_product, half_step, second_product, full_step };

/// While a column stops between the half step and the full one, its alpha y is still to be added.
template <class Number>
struct Scalars {
  using Wide = WideOf<Number>;
  Progress<Wide>* progress;
  After after;

  KARPOS_INLINE void operator()(int column, const Wide* sums) const {
    auto& own = progress[column];
    if (!own.is_running()) return;
    const double norm = sqrt(real_part(sums[after == After::half_step ? 0 : 1]));
    const auto is_oblique = [&](double other_norm) {
      return own.require_above(magnitude(sums[0]), unit_roundoff<Number> * norm * other_norm,
                               Outcome::breakdown);
    };
    if (after == After::shadow) {
      own.rho = sums[0];
      own.norm = norm;
    } else if (after == After::first_product) {
      if (is_oblique(own.norm)) own.alpha = own.rho / sums[0];
    } else if (after == After::half_step) {
      own.residual = norm;
      if (!(norm > own.target)) own.count(norm);
    } else if (after == After::second_product) {
      if (is_oblique(own.residual)) {
        own.omega = conjugate(sums[0]) / real_part(sums[1]);
      } else {
        own.count(own.residual);
      }
    } else {
      own.count(norm);
      if (own.is_running() && is_oblique(own.norm)) own.beta = sums[0] / own.rho * (own.alpha / own.omega);
      own.rho = sums[0];
      own.alpha = 0;
    }
  }
};

template <class Number>
class BiCgStab final : public Recurrence<Number> {
 public:
  using Wide = WideOf<Number>;
  using Recurrence<Number>::Recurrence;

  void start(const Vectors<Wide>& residual, std::span<const Progress<Wide>> goals, int breakdowns) override {
    this->begin(residual, goals, r_);
    const bool is_random = breakdowns > 1;
    if (is_random) this->space_.randomise(shadow_, breakdowns);
    this->template sweep<2>("bicgstab::shadow", Shadow<Number>{shadow_, r_, is_random});
    update(After::shadow);
  }

  void add_correction(const Vectors<Wide>& x) override { this->correct(x, this->d_, y_); }

 private:
  void update(After after) {
    this->template conclude<2>("bicgstab::scalars", Scalars<Number>{this->progress(), after});
  }

  void iterate() override {
    this->sweep(
        "bicgstab::direction",
        NextDirection<Number>{p_, y_, r_, v_, this->diagonal_, this->progress(), this->iteration_ == 0},
        4 + 2 * this->diagonals());
    if (!this->is_fused_) this->preconditioner_->apply(p_, y_);
    this->multiply(y_, v_, shadow_);
    update(After::first_product);
    this->template sweep<2>("bicgstab::half_step",
                            HalfStep<Number>{r_, z_, v_, this->diagonal_, this->progress()},
                            3 + 2 * this->diagonals());
    update(After::half_step);
    if (!this->is_fused_) {
      const auto seen = this->look();
      if (std::none_of(seen.begin(), seen.end(), [](const auto& own) { return own.is_running(); })) return;
      this->preconditioner_->apply(r_, z_);
    }
    this->multiply(z_, t_, r_);
    update(After::second_product);
    this->template sweep<2>("bicgstab::full_step",
                            FullStep<Number>{this->d_, r_, y_, z_, t_, shadow_, this->progress()},
                            z_.data == r_.data ? 7 : 8);
    update(After::full_step);
  }

  std::vector<Vectors<Number>> lasting_vectors(Workings& /*workings*/) override {
    return {this->d_, r_, shadow_, p_, v_, y_};
  }

  OwnedVectors<Number> r_ = this->vectors("bicgstab::r"), shadow_ = this->vectors("bicgstab::shadow"),
                       p_ = this->vectors("bicgstab::p"), v_ = this->vectors("bicgstab::v"),
                       t_ = this->vectors("bicgstab::t"),
                       y_ = this->preconditioner_ == nullptr ? p_ : this->vectors("bicgstab::y"),
                       z_ = this->preconditioner_ == nullptr ? r_ : this->vectors("bicgstab::z");
};

}  // namespace

template <class Number>
std::unique_ptr<KrylovMethod<WideOf<Number>>> make_bicgstab(const System<Number>& system) {
  return std::make_unique<BiCgStab<Number>>(system);
}

#define KARPOS_INSTANTIATE(Number) \
  template std::unique_ptr<KrylovMethod<WideOf<Number>>> make_bicgstab(const System<Number>&);
KARPOS_FOR_ALL_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
