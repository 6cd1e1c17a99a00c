#include "lattice/quarks/mesons.hpp"

#include "lattice/quarks/gamma.hpp"
#include "lattice/quarks/tile.hpp"

namespace karpos::lattice {
namespace {

constexpr int site_values = 12 * sources;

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
          const int within = colours / 3 * sources + colours % 3;
          sum += own[3 * (left.column[a] * sources + b) + within] *
                 conjugate(own[3 * (a * sources + right.column[b]) + within]);
        }
        values[site] += weight * (left.entry(a) * right.entry(b) * sum).real();
      }
    }
  }
};

}  // namespace

Buffer<Wide> make_sources(const Sites& sites, const GaugeField& field, const Coordinates& point, int steps,
                          double weight) {
  const Links u = field.links();
  Buffer<ColourMatrix> shape("lattice::source", field.places()), next("lattice::source", field.places());
  const int number = field.layout().global_number(point), slice = point[3];
  for_each_index(
      "lattice::point_source", field.sites(), KOKKOS_LAMBDA(int local) {
        const Site site = u.box.site(local);
        if (u.box.global_number(site) == number) shape(u.box.place(site)) = ColourMatrix::diagonal(1);
      });
  for (int step = 0; step < steps; ++step, std::swap(shape, next)) {
    field.fill_halo(shape.data(), 1);
    for_each_index(
        "lattice::smear", field.sites(), KOKKOS_LAMBDA(int local) {
          const Site site = u.box.site(local);
          if (u.box.global(site, 3) != slice) return;
          ColourMatrix around = ColourMatrix::diagonal(0);
          for (int axis = 0; axis < 3; ++axis) {
            const Site below = site.moved(axis, -1);
            around = around + u(site, axis) * shape(u.box.place(site.moved(axis, 1))) +
                     u(below, axis).dagger() * shape(u.box.place(below));
          }
          next(u.box.place(site)) =
              (shape(u.box.place(site)) + around * Wide(weight)) * Wide(1 / (1 + 6 * weight));
        });
  }
  Buffer<Wide> all("lattice::sources", std::size_t{site_values} * sites.total());
  const int* const local_numbers = sites.local_numbers();
  for_each_index(
      "lattice::spin_sources", sites.total(), KOKKOS_LAMBDA(std::int64_t place) {
        const ColourMatrix& colours = shape(u.box.place(u.box.site(local_numbers[place])));
        for (int row = 0; row < 12; ++row) {
          for (int j = 0; j < 3; ++j)
            all(place * site_values + row * sources + row / 3 * 3 + j) = colours.at[row % 3][j];
        }
      });
  return all;
}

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
