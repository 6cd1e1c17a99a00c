#include "solvers/amg/smoother.hpp"

namespace karpos::solvers {
namespace {

/// The sums (v, D w) and (w, D w).
template <class Wide>
struct WeightedDots {
  Vectors<NarrowOf<Wide>> v, w;
  const Wide* diagonal;

  KARPOS_INLINE void operator()(Cursor<Wide> at, LaneSum<Wide>* sums) const {
    const auto weighted = at[diagonal] * at[w];
    sums[0].add_product(at[v], weighted);
    sums[1].add_product(at[w], weighted);
  }
};

/// w = (w - alpha v) / beta.
template <class Wide>
struct NextVector {
  Vectors<NarrowOf<Wide>> v, w;
  double alpha, beta;

  KARPOS_INLINE void operator()(Cursor<Wide> at, LaneSum<Wide>* /*sums*/) const {
    at.store(w, (at[w] - at[v] * alpha) * (1 / beta));
  }
};

/// Gives each row an equal share of (v, D v), however the rows are scaled.
template <class Wide>
struct EvenOut {
  Vectors<NarrowOf<Wide>> both;
  const Wide* inverse_diagonal;

  KARPOS_INLINE void operator()(int row) const {
    both.column(1)[row] = both.column(0)[row] *= static_cast<float>(sqrt(magnitude(inverse_diagonal[row])));
  }
};

/// By bisection: T - x I has only negative pivots exactly if x is above every eigenvalue.
double largest_of_tridiagonal(const std::vector<double>& alphas, const std::vector<double>& betas,
                              double above) {
  double below = 0;
  for (int halving = 0; halving < 30; ++halving) {
    const double middle = (below + above) / 2;
    double pivot = alphas[0] - middle;
    for (std::size_t row = 1; row < alphas.size() && pivot < 0; ++row) {
      pivot = alphas[row] - middle - betas[row] * betas[row] / pivot;
    }
    (pivot < 0 ? above : below) = middle;
  }
  return above;
}

}  // namespace

std::vector<SmoothingStep> chebyshev_steps(int degree, double lowest, double highest) {
  const double centre = (highest + lowest) / 2, half_width = (highest - lowest) / 2;
  std::vector<SmoothingStep> steps{{0, 1 / centre}};
  for (double ratio = half_width / centre; std::ssize(steps) < degree;) {
    const double next = 1 / (2 * centre / half_width - ratio);
    steps.push_back({next * ratio, 2 * next / half_width});
    ratio = next;
  }
  return steps;
}

template <class Wide>
double largest_eigenvalue(SlicedMatrix<NarrowOf<Wide>>& scaled, const Scaling<Wide>& scaling,
                          const Partition& rows) {
  Space space(rows.ranks, rows.own(), scaled.spare());
  const auto both = space.vectors<NarrowOf<Wide>>("amg::lanczos", 2);
  auto v = both.group(0, 1), w = both.group(1, 1);
  space.randomise(v, 1);
  for_each_index("amg::even_out", rows.own(), EvenOut<Wide>{both, scaling.inverse.data()});
  // D^-1 A is self-adjoint in the product (u, D v). The first round only gives the start unit length.
  std::vector<double> alphas, betas;
  for (int step = 0; step <= 10; ++step) {
    if (step > 0) scaled.combine(w, {v, 1}, {{{w, step > 1 ? -betas.back() : 0}}});
    space.sweep<Wide, 2>("amg::lanczos_dots", 1, WeightedDots<Wide>{v, w, scaling.diagonal.data()});
    const auto sums = space.totals<Wide>();
    const double alpha = step > 0 ? real_part(sums[0]) : 0, square = real_part(sums[1]) - alpha * alpha;
    if (step > 0) alphas.push_back(alpha);
    if (!(square > 1e-5 * alpha * alpha)) break;
    betas.push_back(std::sqrt(square));
    space.sweep<Wide>("amg::lanczos_next", 1, NextVector<Wide>{v, w, alpha, betas.back()});
    std::swap(v, w);
  }
  return alphas.empty() ? scaling.bound : std::max(1.0, largest_of_tridiagonal(alphas, betas, scaling.bound));
}

#define KARPOS_INSTANTIATE(Wide) \
  template double largest_eigenvalue(SlicedMatrix<NarrowOf<Wide>>&, const Scaling<Wide>&, const Partition&);
KARPOS_FOR_WIDE_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
