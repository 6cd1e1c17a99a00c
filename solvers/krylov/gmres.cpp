// Restarted GMRES, plain or flexible, with classical Gram-Schmidt that is repeated where it cancels.
#include "solvers/krylov/recurrence.hpp"

namespace karpos::solvers {
namespace {

/// Each column's least-squares problem, kept triangular by Givens rotations.
template <class Wide>
struct SmallProblem {
  Wide* data;
  int restart;

  KARPOS_INLINE static int size(int restart) { return (restart + 4) * (restart + 1); }

  /// Column `step` of the Hessenberg matrix.
  KARPOS_INLINE Wide* h(int column, int step) const {
    return data + std::int64_t{column} * size(restart) + step * (restart + 1);
  }
  KARPOS_INLINE Wide* cosines(int column) const { return h(column, restart); }
  KARPOS_INLINE Wide* sines(int column) const { return h(column, restart + 1); }
  KARPOS_INLINE Wide* right_side(int column) const { return h(column, restart + 2); }

  /// The multiples of the basis vectors that a pass takes.
  KARPOS_INLINE Wide* weights(int column) const { return h(column, restart + 3); }
};

/// (v_i, w) for every vector up to w itself; the sweep's columns are those of the basis.
template <class Number>
struct Project {
  Vectors<Number> basis, w;
  const Progress<WideOf<Number>>* progress;
  bool is_repeat;

  KARPOS_INLINE void operator()(Cursor<Number> at, LaneSum<Number>* sums) const {
    const int column = at.column % w.columns;
    if (!is_repeat || progress[column].repeats) sums[0].add_product(at[basis], at[w.column(column)]);
  }
};

template <class Wide>
struct NoteProjection {
  SmallProblem<Wide> small;
  Progress<Wide>* progress;
  int columns, step;
  bool is_repeat;

  KARPOS_INLINE void operator()(int vector, const Wide* sums) const {
    const int column = vector % columns, index = vector / columns;
    if (!progress[column].is_running()) return;
    if (index <= step) {
      small.weights(column)[index] = sums[0];
      small.h(column, step)[index] = is_repeat ? small.h(column, step)[index] + sums[0] : sums[0];
    } else if (!is_repeat) {
      progress[column].norm = sqrt(real_part(sums[0]));
    }
  }
};

/// w -= the weighted sum of the basis so far, with the sum (w, w).
template <class Number>
struct Subtract {
  Vectors<Number> basis, w;
  SmallProblem<WideOf<Number>> small;
  const Progress<WideOf<Number>>* progress;
  bool is_repeat;

  KARPOS_INLINE void operator()(Cursor<Number> at, LaneSum<Number>* sums) const {
    const auto& own = progress[at.column];
    if (!own.is_running() || (is_repeat && !own.repeats)) return;
    const auto* weights = small.weights(at.column);
    auto rest = at[w];
    for (int index = 0; index <= own.iterations; ++index) {
      rest = rest - at.all(weights[index]) * at[basis.column(index * w.columns + at.column)];
    }
    sums[0].add_product(rest, rest);
    at.store(w, rest);
  }
};

/// Takes the new column into the triangle, unless Gram-Schmidt must be repeated first.
template <class Number>
struct Rotate {
  using Wide = WideOf<Number>;
  SmallProblem<Wide> small;
  Progress<Wide>* progress;
  bool is_repeat;

  KARPOS_INLINE void operator()(int column, const Wide* sums) const {
    auto& own = progress[column];
    if (!own.is_running() || (is_repeat && !own.repeats)) return;
    const double length = sqrt(real_part(sums[0])), negligible = unit_roundoff<Number> * own.norm;
    own.repeats = !is_repeat && length < 0.7 * own.norm;
    if (own.repeats) return;

    const int step = own.iterations;
    Wide *h = small.h(column, step), *c = small.cosines(column), *s = small.sines(column),
         *g = small.right_side(column);
    if (step == 0) g[0] = 1;
    for (int index = 0; index < step; ++index) {
      const Wide upper = conjugate(c[index]) * h[index] + s[index] * h[index + 1];
      h[index + 1] = c[index] * h[index + 1] - s[index] * h[index];
      h[index] = upper;
    }
    const double diagonal = ::hypot(magnitude(h[step]), length);
    // A zero here means a singular operator; the column is dropped.
    if (!own.require_above(diagonal, 100 * negligible, Outcome::breakdown)) return;
    c[step] = h[step] / diagonal;
    s[step] = length / diagonal;
    h[step] = diagonal;
    g[step + 1] = -s[step] * g[step];
    g[step] = conjugate(c[step]) * g[step];
    own.count(magnitude(g[step + 1]));
    if (own.is_running() && length <= negligible) own.outcome = Outcome::converged;
    if (own.is_running() && own.iterations == small.restart) own.outcome = Outcome::iteration_limit;
    own.beta = own.is_running() ? 1 / length : 0;
  }
};

template <class Number>
struct ToUnitLength {
  Vectors<Number> w;
  const Progress<WideOf<Number>>* progress;

  KARPOS_INLINE void operator()(Cursor<Number> at, LaneSum<Number>* /*sums*/) const {
    at.store(w, at[w] * real_part(progress[at.column].beta));
  }
};

template <class Wide>
struct BackSubstitute {
  SmallProblem<Wide> small;
  const Progress<Wide>* progress;

  KARPOS_INLINE void operator()(int column) const {
    Wide* y = small.weights(column);
    const int steps = progress[column].iterations;
    for (int row = steps - 1; row >= 0; --row) {
      Wide rest = small.right_side(column)[row];
      for (int step = row + 1; step < steps; ++step) rest -= small.h(column, step)[row] * y[step];
      y[row] = rest / small.h(column, row)[row];
    }
  }
};

/// d = the weighted sum of the vectors.
template <class Number>
struct Assemble {
  Vectors<Number> vectors, d;
  SmallProblem<WideOf<Number>> small;
  const Progress<WideOf<Number>>* progress;

  KARPOS_INLINE void operator()(Cursor<Number> at, LaneSum<Number>* /*sums*/) const {
    auto sum = at.all(0);
    for (int index = 0; index < progress[at.column].iterations; ++index) {
      sum = sum + at.all(small.weights(at.column)[index]) * at[vectors.column(index * d.columns + at.column)];
    }
    at.store(d, sum);
  }
};

template <class Number>
class Gmres final : public Recurrence<Number> {
 public:
  using Wide = WideOf<Number>;

  Gmres(const System<Number>& system, int restart, bool flexible)
      : Recurrence<Number>(system),
        is_flexible_(system.preconditioner != nullptr && (flexible || system.preconditioner->varies())),
        basis_(this->vectors("gmres::basis", restart + 1)),
        directions_(this->vectors("gmres::directions", is_flexible_ ? restart : 1)),
        storage_(allocate<Wide>("gmres::small",
                                std::size_t{1} * system.columns * SmallProblem<Wide>::size(restart))),
        small_{storage_.data(), restart} {}

  void start(const Vectors<Wide>& residual, std::span<const Progress<Wide>> goals,
             int /*breakdowns*/) override {
    this->begin(residual, goals, basis_.group(0, this->columns_));
  }

  void add_correction(const Vectors<Wide>& x) override {
    for_each_index("gmres::back_substitute", this->columns_, BackSubstitute<Wide>{small_, this->progress()});
    this->sweep("gmres::assemble",
                Assemble<Number>{is_flexible_ ? directions_ : basis_, this->d_, small_, this->progress()});
    const bool is_preconditioned = is_flexible_ || this->preconditioner_ == nullptr;
    if (!is_preconditioned) this->preconditioner_->apply(this->d_, directions_);
    this->correct(x, is_preconditioned ? this->d_ : directions_, {});
  }

 private:
  void iterate() override {
    const int step = this->iteration_, columns = this->columns_;
    if (step >= small_.restart) return;
    const auto v = basis_.group(step, columns), w = basis_.group(step + 1, columns);
    const auto z = this->preconditioner_ == nullptr ? v : directions_.group(is_flexible_ ? step : 0, columns);
    if (this->preconditioner_ != nullptr) this->preconditioner_->apply(v, z);
    this->multiply(z, w, {});
    orthogonalise(w, false);
    // A GPU launches the second pass unasked, which costs less than the question.
    const auto repeats = [](const auto& own) { return own.repeats; };
    const bool may_repeat =
        (on_gpu && this->space_.ranks().size() == 1) || std::ranges::any_of(this->look(), repeats);
    if (may_repeat) orthogonalise(w, true);
    this->sweep("gmres::to_unit_length", ToUnitLength<Number>{w, this->progress()});
  }

  void orthogonalise(const Vectors<Number>& w, bool is_repeat) {
    const int step = this->iteration_, columns = this->columns_;
    this->space_.template sweep<Number, 1>("gmres::project", (step + 2) * columns,
                                           Project<Number>{basis_, w, this->progress(), is_repeat});
    this->template conclude<1>("gmres::note",
                               NoteProjection<Wide>{small_, this->progress(), columns, step, is_repeat});
    this->template sweep<1>("gmres::subtract",
                            Subtract<Number>{basis_, w, small_, this->progress(), is_repeat});
    this->template conclude<1>("gmres::rotate", Rotate<Number>{small_, this->progress(), is_repeat});
  }

  std::vector<Vectors<Number>> lasting_vectors(Workings& workings) override {
    workings.keep(storage_.data(), storage_.size());
    const int steps = std::min(this->iteration_, small_.restart), columns = this->columns_;
    return {basis_.group(0, (steps + 1) * columns), directions_.group(0, is_flexible_ ? steps * columns : 0)};
  }

  bool is_flexible_;
  OwnedVectors<Number> basis_, directions_;
  Buffer<Wide> storage_;
  SmallProblem<Wide> small_;
};

}  // namespace

template <class Number>
std::unique_ptr<KrylovMethod<WideOf<Number>>> make_gmres(const System<Number>& system, int restart,
                                                         bool flexible) {
  return std::make_unique<Gmres<Number>>(system, restart, flexible);
}

#define KARPOS_INSTANTIATE(Number) \
  template std::unique_ptr<KrylovMethod<WideOf<Number>>> make_gmres(const System<Number>&, int, bool);
KARPOS_FOR_ALL_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
