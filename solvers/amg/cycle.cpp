#include "solvers/amg/cycle.hpp"

namespace karpos::solvers {
namespace {

template <class Wide, class From, class To>
struct Convert {
  Vectors<From> from;
  Vectors<To> to;
  const Wide* diagonal;  ///< May be null.
  double factor;

  KARPOS_INLINE void operator()(Cursor<Wide> at, LaneSum<Wide>* /*sums*/) const {
    at.store(to, diagonal == nullptr ? at[from] * factor : at[diagonal] * at[from]);
  }
};

template <class Number>
class Cycle final : public Operator<Number> {
 public:
  using Wide = WideOf<Number>;
  using Narrow = NarrowOf<Number>;

  explicit Cycle(Hierarchy<Wide> hierarchy)
      : hierarchy_(std::move(hierarchy)),
        space_(levels().front().rows.ranks, levels().front().rows.own(), 0) {}

  void apply(const Vectors<Number>& x, const Vectors<Number>& y) override {
    if (work_.empty() || work_.front().b.columns != x.columns) allocate_work(x.columns);
    space_.sweep<Wide>(
        "amg::narrow", x.columns,
        Convert<Wide, Number, Narrow>{x, work_.front().b, hierarchy_.inverse_diagonal.data(), 1});
    const auto [result, factor] = improve(0, {});
    space_.sweep<Wide>("amg::widen", x.columns, Convert<Wide, Narrow, Number>{result, y, nullptr, factor});
  }

  bool varies() const override { return !std::is_same_v<Number, Narrow>; }

 private:
  struct Work {
    OwnedVectors<Narrow> b, first, second;

    /// Where the next iterate goes.
    const Vectors<Narrow>& other_than(const Multiple<Narrow>& x) const {
      return x.vectors.data == first.data ? second : first;
    }
  };

  std::vector<Level<Wide>>& levels() { return hierarchy_.levels; }

  void allocate_work(int columns) {
    work_.clear();
    const auto spare = [](const auto& matrix) { return matrix ? matrix->spare() : 0; };
    int spare_for_finer = 0;
    for (const auto& level : levels()) {
      const Space space(level.rows.ranks, level.rows.own(),
                        std::max({spare(level.matrix), spare(level.restriction), spare_for_finer}));
      const auto vectors = [&] { return space.vectors<Narrow>("amg::work", columns); };
      work_.push_back({vectors(), vectors(), vectors()});
      spare_for_finer = spare(level.prolongation);
    }
  }

  Multiple<Narrow> smooth(std::size_t depth, Multiple<Narrow> x) {
    const Work& work = work_[depth];
    Multiple<Narrow> before;
    for (const auto [momentum, weight] : levels()[depth].smoother) {
      // From zero the first step is a multiple of b, and is never stored.
      if (x.factor == 0) {
        x = {work.b, weight};
        continue;
      }
      const auto& next = work.other_than(x);
      levels()[depth].matrix->combine(next, x.times(-weight),
                                      {x.times(1 + momentum), before.times(-momentum), {work.b, weight}});
      before = std::exchange(x, {next, 1});
    }
    return x;
  }

  /// Returns a better solution than x for the level's b.
  Multiple<Narrow> improve(std::size_t depth, Multiple<Narrow> x) {
    const Level<Wide>& level = levels()[depth];
    const Work& work = work_[depth];
    if (level.inverse) {
      if (x.factor == 0) level.inverse->apply(work.b, work.first);
      return {work.first, 1};
    }
    x = smooth(depth, x);
    if (!level.prolongation) return x;

    const auto& residual = work.other_than(x);
    level.matrix->combine(residual, x.times(-1), {{{work.b, 1}}});
    level.restriction->apply(residual, work_[depth + 1].b);
    Multiple<Narrow> correction;
    for (int visit = 0; visit < level.coarse_visits; ++visit) correction = improve(depth + 1, correction);
    const Vectors<Narrow> corrected = x.vectors.data == work.b.data ? residual : x.vectors;
    level.prolongation->combine(corrected, correction.times(level.over_correction), {x});
    return smooth(depth, {corrected, 1});
  }

  Hierarchy<Wide> hierarchy_;
  Space space_;
  std::vector<Work> work_;
};

}  // namespace

template <class Number>
std::unique_ptr<Operator<Number>> make_cycle(Hierarchy<WideOf<Number>> hierarchy) {
  return std::make_unique<Cycle<Number>>(std::move(hierarchy));
}

#define KARPOS_INSTANTIATE(Number) \
  template std::unique_ptr<Operator<Number>> make_cycle<Number>(Hierarchy<WideOf<Number>>);
KARPOS_FOR_ALL_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
