#pragma once

#include "solvers/krylov/method.hpp"

namespace karpos::solvers {

/// r = residual / scale and d = 0. The division comes first, so that the result fits in any precision.
template <class Number>
struct Normalise {
  using Wide = WideOf<Number>;
  Vectors<Wide> residual;
  Vectors<Number> r, d;
  const Progress<Wide>* progress;

  KARPOS_INLINE void operator()(Cursor<Wide> at, LaneSum<Wide>* /*sums*/) const {
    const auto& own = progress[at.column];
    at.store(r, own.is_running() ? at[residual] * (1 / own.scale) : at.all(0));
    at.store(d, at.all(0));
  }
};

/// x += scale (d + alpha pending).
template <class Number>
struct AddCorrection {
  using Wide = WideOf<Number>;
  Vectors<Wide> x;
  Vectors<Number> d, pending;
  const Progress<Wide>* progress;

  KARPOS_INLINE void operator()(Cursor<Wide> at, LaneSum<Wide>* /*sums*/) const {
    const auto& own = progress[at.column];
    if (own.outcome == Outcome::non_finite || own.iterations == 0) return;
    const auto correction = pending && own.alpha != Wide(0) ? at[d] + at.all(own.alpha) * at[pending] : at[d];
    at.store(x, at[x] + correction * own.scale);
  }
};

/// What the Krylov methods share.
template <class Number>
class Recurrence : public KrylovMethod<WideOf<Number>> {
 public:
  using Wide = WideOf<Number>;

  explicit Recurrence(const System<Number>& system)
      : space_(*system.space),
        matrix_(*system.matrix),
        preconditioner_(system.preconditioner),
        columns_(system.columns),
        diagonal_(preconditioner_ == nullptr ? nullptr : preconditioner_->diagonal()),
        is_fused_(preconditioner_ == nullptr || diagonal_ != nullptr),
        progress_(allocate<Progress<Wide>>("krylov::progress", columns_)),
        d_(vectors("krylov::correction")),
        seen_(columns_) {}

  std::span<const Progress<Wide>> advance() final {
    constexpr int busy_rows = 4 << 20;
    const bool waits_long = on_gpu && is_fused_ && space_.ranks().size() == 1;
    const int batch =
        waits_long ? std::clamp(busy_rows / (space_.rows() + 1), 1, Progress<Wide>::remembered) : 1;
    for (int count = 0; count < batch; ++count, ++iteration_) iterate();
    return look();
  }

  double reach() const final { return std::is_same_v<Number, Wide> ? 0 : 1e-5; }
  std::int64_t applications() const final { return applications_; }

  void keep(Workings& workings) final {
    workings.keep_plain(iteration_, applications_);
    workings.keep(progress(), columns_);
    for (const Vectors<Number>& each : lasting_vectors(workings)) workings.keep(each, space_.rows());
  }

 protected:
  virtual void iterate() = 0;

  /// A method that has further scalars keeps them here too.
  virtual std::vector<Vectors<Number>> lasting_vectors(Workings& workings) = 0;

  OwnedVectors<Number> vectors(const std::string& label, int groups = 1) const {
    return space_.template vectors<Number>(label, groups * columns_);
  }

  template <int sums = 0, class Body>
  void sweep(const std::string& label, const Body& body, int passes = 0) {
    space_.template sweep<Number, sums>(label, columns_, body, passes);
  }

  template <int sums, class Use>
  void conclude(const std::string& label, const Use& use) {
    space_.template conclude<Wide, sums>(label, use);
  }

  void begin(const Vectors<Wide>& residual, std::span<const Progress<Wide>> goals, const Vectors<Number>& r) {
    iteration_ = 0;
    copy_bytes(progress(), goals.data(), goals.size_bytes());
    space_.template sweep<Wide>("krylov::normalise", columns_,
                                Normalise<Number>{residual, r, d_, progress()});
  }

  void correct(const Vectors<Wide>& x, const Vectors<Number>& d, const Vectors<Number>& pending) {
    space_.template sweep<Wide>("krylov::correct", columns_,
                                AddCorrection<Number>{x, d, pending, progress()});
  }

  /// y = A x, with the sums (with, y) and (y, y).
  void multiply(const Vectors<Number>& x, const Vectors<Number>& y, const Vectors<Number>& with) {
    ++applications_;
    with ? matrix_.apply_and_dot(x, y, with, space_) : matrix_.apply(x, y);
  }

  /// Waits for the device.
  std::span<const Progress<Wide>> look() {
    copy_bytes(seen_.data(), progress(), columns_ * sizeof(Progress<Wide>));
    return seen_;
  }

  /// 1 if sweeps read the preconditioner's diagonal, and else 0.
  int diagonals() const { return diagonal_ == nullptr ? 0 : 1; }

  Progress<Wide>* progress() const { return progress_.data(); }

  Space& space_;
  Operator<Number>& matrix_;
  Operator<Number>* preconditioner_;
  int columns_;
  const Number* diagonal_;
  bool is_fused_;      ///< The preconditioner is diagonal, or there is none.
  int iteration_ = 0;  ///< Since the start, counting those that no column needed.
  Buffer<Progress<Wide>> progress_;
  OwnedVectors<Number> d_;

 private:
  std::vector<Progress<Wide>> seen_;
  std::int64_t applications_ = 0;
};

}  // namespace karpos::solvers
