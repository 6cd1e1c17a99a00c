#include "lattice/quarks/mesons.hpp"

#include "lattice/quarks/gamma.hpp"
#include "lattice/quarks/tile.hpp"

namespace karpos::lattice {
namespace {

constexpr int site_values = 12 * all_sources;

/// Adds weight times Re tr[left S right S^dagger] for each site.
struct Contract {
  const Wide* propagator;
  Spin left, right;
  double weight;
  double* values;

  KARPOS_INLINE void operator()(int site) const {
    const Wide* const own = propagator + std::int64_t{site} * site_values;
    for (int a = 0; a < 4; ++a) {
      for (int b = 0; b < 4; ++b) {
        Wide sum(0);
        for (int colours = 0; colours < 9; ++colours) {
          const int within = colours / 3 * all_sources + colours % 3;
          sum += own[3 * (left.column[a] * all_sources + b) + within] *
                 conjugate(own[3 * (a * all_sources + right.column[b]) + within]);
        }
        values[site] += weight * (left.entry(a) * right.entry(b) * sum).real();
      }
    }
  }
};

}  // namespace

std::vector<double> correlator(const std::string& meson, const Sites& sites, const Buffer<Wide>& propagator,
                               int first_slice) {
  const Buffer<double> values("lattice::contractions", sites.total());
  const Spin five = gamma_matrix(5);
  // Every source matrix here is Hermitian.
  const auto add = [&](const Spin& sink, const Spin& source, double weight) {
    for_each_index("lattice::contract", sites.total(),
                   Contract{propagator.data(), five * sink, source * five, weight, values.data()});
  };
  if (meson == "pion") add(five, five, 1);
  if (meson == "scalar") add(five * five, five * five, 1);
  if (meson == "axial") add(gamma_matrix(3) * five, five, 1);
  for (int axis = 0; axis < 3 && meson == "rho"; ++axis) add(gamma_matrix(axis), gamma_matrix(axis), 1.0 / 3);

  const int slices = sites.layout.extents[3];
  std::vector<double> sums(slices);
  const auto each = to_host(values);
  for (int site = 0; site < sites.total(); ++site)
    sums[(sites.coordinates()[site][3] - first_slice + slices) % slices] += each[site];
  sites.layout.ranks.sum(sums);
  return sums;
}

}  // namespace karpos::lattice
