#include "lattice/quarks/residual.hpp"

#include <numeric>

#include "parallel/tally.hpp"

namespace karpos::lattice {
namespace {

struct Squares {
  double r, b, x;
};

/// r = b - r, with the squares by site and source.
struct FormResidual {
  const Wide *b, *x;
  Wide* r;
  int width;
  Squares* squares;

  KARPOS_INLINE void operator()(int item) const {
    const std::int64_t first = std::int64_t{item / width} * 12 * width + item % width;
    Squares sums{};
    for (std::int64_t at = first; at < first + 12 * width; at += width) {
      const Wide given = b[at], solution = x[at], left = given - r[at];
      sums = {sums.r + squared_magnitude(left), sums.b + squared_magnitude(given),
              sums.x + squared_magnitude(solution)};
      r[at] = left;
    }
    squares[item] = sums;
  }
};

/// Sums the squares of r and of b by source, and those of r and of x by site.
struct SumSquares {
  const Squares* squares;
  int width;
  double* by_site;

  KARPOS_INLINE void operator()(std::int64_t site, double* by_source) const {
    double of_r = 0, of_x = 0;
    KARPOS_UNROLL
    for (int source = 0; source < all_sources; ++source) {
      const Squares own = source < width ? squares[site * width + source] : Squares{};
      by_source[source] += own.r;
      by_source[all_sources + source] += own.b;
      of_r += own.r;
      of_x += own.x;
    }
    by_site[2 * site] = of_r;
    by_site[2 * site + 1] = of_x;
  }
};

void clear_sites(const Buffer<Wide>& field, int values, const std::vector<int>& sites) {
  const auto cleared = to_device("lattice::settled_sites", sites);
  for_each_index(
      "lattice::clear_sites", cleared.extent_int(0) * values,
      KOKKOS_LAMBDA(int item) { field(cleared(item / values) * values + item % values) = 0; });
}

}  // namespace

Shortfall shortfall_of(Stencil<double>& stencil, const Buffer<Wide>& b, const Buffer<Wide>& x, double rtol) {
  const Sites& sites = stencil.sites();
  const int width = stencil.width();
  Shortfall left{0, 1, stencil.allocate_field()};
  stencil.apply_whole(x.data(), stencil.allocate_field().data(), left.residual.data());
  const auto each = allocate<Squares>("lattice::squares", std::size_t{1} * sites.total() * width);
  for_each_index("lattice::true_residual", each.extent_int(0),
                 FormResidual{b.data(), x.data(), left.residual.data(), width, each.data()});
  std::array<int, 2 * all_sources> places{};
  std::iota(places.begin(), places.end(), 0);
  Tally tally(sites.layout.ranks, 2 * all_sources);
  const auto by_site = allocate<double>("lattice::site_residuals", std::size_t{2} * sites.total());
  tally.add("lattice::sum_squares", sites.total(), places, SumSquares{each.data(), width, by_site.data()});
  const auto by_source = tally.collect();
  for (int source = 0; source < width; ++source) {
    const double ratio = std::sqrt(by_source[source] / by_source[all_sources + source]);
    left.relative = std::max(left.relative, std::isfinite(ratio) ? ratio : HUGE_VAL);
  }
  if (left.relative > rtol) return {left.relative, rtol / left.relative, left.residual};

  const auto squares = to_host(by_site);
  const auto slice_of = [&](int site) { return sites.coordinates()[site][3]; };
  std::vector<double> by_slice(2 * sites.layout.extents[3]);
  for (std::size_t at = 0; at < squares.size(); ++at)
    by_slice[2 * slice_of(static_cast<int>(at / 2)) + at % 2] += squares[at];
  sites.layout.ranks.sum(by_slice);
  // A light quark meets this with no further work.
  const double slice_rtol = std::max(rtol, std::min(1e4 * rtol, 1e-2));
  const auto allowed = [&](int slice) { return slice_rtol * slice_rtol * by_slice[2 * slice + 1] + 1e-280; };
  const auto is_settled = [&](int slice) { return by_slice[2 * slice] <= allowed(slice); };
  double wanting = 0, least_allowed = HUGE_VAL;
  for (int slice = 0; slice < sites.layout.extents[3]; ++slice) {
    if (is_settled(slice)) continue;
    wanting += by_slice[2 * slice];
    least_allowed = std::min(least_allowed, allowed(slice));
  }
  if (wanting == 0) return left;
  left.gain = 0.1 * std::sqrt(least_allowed / wanting);
  std::vector<int> settled;
  for (int site = 0; site < sites.total(); ++site) {
    if (is_settled(slice_of(site))) settled.push_back(site);
  }
  clear_sites(left.residual, stencil.site_values(), settled);
  return left;
}

}  // namespace karpos::lattice
