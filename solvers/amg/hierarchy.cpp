#include "solvers/amg/hierarchy.hpp"

#include "solvers/amg/coarsest.hpp"
#include "solvers/amg/modes.hpp"
#include "solvers/amg/prolongator.hpp"
#include "solvers/sparse/product.hpp"

namespace karpos::solvers {
namespace {

constexpr int most_dense_rows = 256;
constexpr double least_coarsening = 1.5, lanczos_margin = 1.1;

/// On a large matrix, smoothing the first prolongator costs more than the iterations that it saves. That one
/// stays piecewise constant. Its steps overstate a smooth vector's energy, so the correction is enlarged, and
/// the second level makes up for it with two corrections from the third.
constexpr int most_rows_all_smoothed = 50'000;
constexpr double plain_over_correction = 1.6;

/// Without symmetry only Gershgorin's bound is known, and under a plain prolongator the spectrum lies well
/// within it.
constexpr double bolder_prolongator = 1.25, usual_jacobi = 1.7, bolder_jacobi = 2;

template <class Wide>
void slice_matrix(Level<Wide>& level, const Matrix<Wide>& matrix, const Scaling<Wide>& scaling) {
  if (!level.matrix) level.matrix = std::make_unique<SlicedMatrix<NarrowOf<Wide>>>(matrix, scaling.inverse);
}

/// The top of the spectrum of D^-1 A.
template <class Wide>
double spectral_radius(Level<Wide>& level, const Matrix<Wide>& matrix, const Scaling<Wide>& scaling) {
  slice_matrix(level, matrix, scaling);
  return largest_eigenvalue(*level.matrix, scaling, level.rows);
}

std::vector<SmoothingStep> smoother(bool is_hermitian, int degree, double highest, double jacobi) {
  if (is_hermitian) return chebyshev_steps(degree, highest / (2 * degree + 2), highest);
  // A polynomial that is small on a real interval may be large at complex eigenvalues.
  return std::vector<SmoothingStep>(degree, {0, jacobi / std::max(highest, 2.0)});
}

}  // namespace

template <class Wide>
Hierarchy<Wide> coarsen(const Matrix<Wide>& matrix, const AmgOptions& options, bool is_hermitian,
                        std::vector<Aggregates>& kept) {
  using Sliced = SlicedMatrix<NarrowOf<Wide>>;
  Matrix<Wide> a = matrix;
  Scaling<Wide> scaling = scaling_of(a);
  Modes<Wide> modes = modes_of<Wide>(options, a.count());
  Hierarchy<Wide> hierarchy{scaling.inverse, {}};
  const bool starts_plain = modes.is_ones && a.row_partition.total() > most_rows_all_smoothed;
  for (double threshold = options.threshold;; threshold /= 2) {
    const std::size_t depth = hierarchy.levels.size();
    Level<Wide>& level = hierarchy.levels.emplace_back(Level<Wide>{a.row_partition, a.total_entries()});
    if (level.rows.total() <= most_dense_rows) {
      level.inverse = dense_inverse(a, scaling.inverse);
      return hierarchy;
    }
    // Gershgorin's bound is near the truth for the usual stencils, and there the estimate would cost the
    // most.
    const bool trusts_bound =
        !is_hermitian || (depth == 0 && scaling.bound < 2.01 && level.entries < 10.0 * level.rows.total());
    const double radius = trusts_bound ? scaling.bound : spectral_radius(level, a, scaling);
    const bool is_plain = starts_plain && depth == 0;
    const bool is_under_plain = starts_plain && depth == 1, is_bold = is_under_plain && !is_hermitian;
    const bool smooths_once = is_plain ? !is_hermitian : is_under_plain;
    level.smoother =
        smoother(is_hermitian, smooths_once ? 1 : 2, std::min(lanczos_margin * radius, scaling.bound),
                 is_bold ? bolder_jacobi : usual_jacobi);
    level.coarse_visits = is_under_plain ? 2 : 1;
    level.over_correction = is_plain ? plain_over_correction : 1;

    Strengths strengths = modes.is_ones ? strengths_of(a, scaling, threshold, is_hermitian) : Strengths();
    if (kept.size() == depth) {
      kept.push_back(modes.is_ones ? aggregate(a, strengths)
                                   : aggregate_nodes(a, modes.block_size, threshold, is_hermitian));
    }
    const double coarse_rows = 1.0 * kept[depth].partition.total() * modes.count;
    if (coarse_rows == 0 || coarse_rows * least_coarsening > level.rows.total()) {
      kept.resize(depth);  // other values may coarsen
      slice_matrix(level, a, scaling);
      return hierarchy;
    }
    const Buffer<Wide> tentative = modes.is_ones ? Buffer<Wide>() : orthonormalise(a, kept[depth], modes);
    Matrix<Wide> p = prolongator(a, scaling, std::exchange(strengths, {}),
                                 {kept[depth], modes.count, modes.is_ones ? nullptr : tentative.data()},
                                 is_plain ? 0 : (is_bold ? bolder_prolongator : 1) * 4 / (3 * radius));
    Matrix<Wide> r = adjoint(p);
    const Matrix<Wide> coarse = triple_product(r, a, p);

    // Each is sliced as late and dropped as early as can be, for the sake of memory.
    level.prolongation = std::make_unique<Sliced>(std::exchange(p, {}));
    const Scaling<Wide> coarse_scaling = scaling_of(coarse, scale_columns(r, scaling));
    level.restriction = std::make_unique<Sliced>(std::exchange(r, {}), coarse_scaling.inverse);
    slice_matrix(level, a, scaling);
    a = coarse;
    scaling = coarse_scaling;
  }
}

template <class Wide>
Hierarchy<Wide> chebyshev_alone(const Matrix<Wide>& matrix, int degree, bool is_hermitian) {
  const Scaling<Wide> scaling = scaling_of(matrix);
  Hierarchy<Wide> hierarchy{scaling.inverse, {}};
  Level<Wide>& level =
      hierarchy.levels.emplace_back(Level<Wide>{matrix.row_partition, matrix.total_entries()});
  slice_matrix(level, matrix, scaling);
  const double highest =
      is_hermitian ? std::min(lanczos_margin * spectral_radius(level, matrix, scaling), scaling.bound)
                   : scaling.bound;
  // A polynomial of this degree cannot resolve a longer interval.
  level.smoother = chebyshev_steps(degree, highest / (2.0 + 2 * degree * degree), highest);
  return hierarchy;
}

template <class Wide>
std::string Hierarchy<Wide>::describe() const {
  std::vector<int> sizes;
  double entries = 0;
  for (const auto& level : levels) {
    sizes.push_back(level.rows.total());
    entries += level.entries;
  }
  return text("amg: ", counted(std::ssize(levels), "level"), " of ", join(sizes, ", "),
              " rows; operator complexity ",
              rounded_digits(entries / std::max(1.0, levels.front().entries), 3));
}

#define KARPOS_INSTANTIATE(Wide)                                                                            \
  template struct Hierarchy<Wide>;                                                                          \
  template Hierarchy<Wide> coarsen(const Matrix<Wide>&, const AmgOptions&, bool, std::vector<Aggregates>&); \
  template Hierarchy<Wide> chebyshev_alone(const Matrix<Wide>&, int, bool);
KARPOS_FOR_WIDE_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
