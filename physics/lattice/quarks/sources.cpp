#include "lattice/quarks/sources.hpp"

#include "base/text.hpp"

namespace karpos::lattice {
namespace {

/// The rank's sites on one time slice, by local number.
struct Slice {
  int first, count;

  Slice(const Layout& layout, int time) {
    const int sites = layout.size[0] * layout.size[1] * layout.size[2], own = time - layout.low[3];
    first = own * sites;
    count = own >= 0 && own < layout.size[3] ? sites : 0;
  }
};

/// Over-relaxes the h of one parity towards the largest sum of Re tr[h(x)^dagger U h(x + j)], and sums the
/// squares of the gradient.
struct RelaxGauge {
  Links u;
  int first, parity;
  ColourMatrix* h;

  KARPOS_INLINE void operator()(int item, double* squares) const {
    constexpr double overshoot = 1.7;
    const Site site = u.box.site(first + item);
    if (u.box.parity(site) != parity) return;
    ColourMatrix g = h[u.box.place(site)].dagger(), w = g * u.spatial_sum(site, h);
    KARPOS_UNROLL
    for (int subgroup = 0; subgroup < 3; ++subgroup) {
      const auto part = Su2<Wide>::part_of(w, subgroup);
      if (!(part.size() > 0)) continue;
      squares[0] += part.a.imag() * part.a.imag() + squared_magnitude(part.b);
      const auto change =
          Su2<Wide>{overshoot * part.a + (1 - overshoot) * part.size(), overshoot * part.b}.unit_inverse();
      change.turn_rows(g, subgroup);
      change.turn_rows(w, subgroup);
    }
    g.restore_unitarity();
    h[u.box.place(site)] = g.dagger();
  }
};

/// Takes h, which starts as unit matrices, to what the unit vectors of Coulomb gauge are in the field's own.
/// The links need not change, as mesons do not depend on the gauge at the sink.
void find_coulomb_gauge(const GaugeField& field, const Slice& slice, const Buffer<ColourMatrix>& h) {
  constexpr int sweeps_between_checks = 10, most_sweeps = 100'000;
  constexpr double mean_square = 1e-18;
  const Coordinates& extents = field.layout().extents;
  Tally tally(field.layout().ranks, 1);
  for (int sweep = 1; sweep <= most_sweeps; ++sweep) {
    for (int parity = 0; parity < 2; ++parity) {
      field.fill_halo(h.data(), 1);
      tally.add("lattice::coulomb_gauge", slice.count, std::array{0},
                RelaxGauge{field.links(), slice.first, parity, h.data()});
    }
    if (sweep % sweeps_between_checks == 0 &&
        tally.collect()[0] < mean_square * sweeps_between_checks * extents[0] * extents[1] * extents[2])
      return;
  }
  throw numerical_error(text("lattice: Coulomb gauge was not reached in ", most_sweeps, " sweeps"));
}

}  // namespace

Buffer<ColourMatrix> make_sources(const Sites& sites, const GaugeField& field, const SourceShape& shape) {
  const Links u = field.links();
  const Slice slice(field.layout(), shape.point[3]);
  const Site centre{{shape.point[0], shape.point[1], shape.point[2]}};
  const double width = shape.gaussian, weight = shape.weight;
  Buffer<ColourMatrix> now("lattice::source", field.places()), next("lattice::source", field.places());
  for_each_index(
      "lattice::unit_source", slice.count, KOKKOS_LAMBDA(int item) {
        now(u.box.place(u.box.site(slice.first + item))) = ColourMatrix::diagonal(1);
      });
  if (width > 0) find_coulomb_gauge(field, slice, now);
  for_each_index(
      "lattice::source_profile", slice.count, KOKKOS_LAMBDA(int item) {
        const Site site = u.box.site(slice.first + item);
        double square = 0;
        for (int axis = 0; axis < 3; ++axis) {
          const double apart = abs(1.0 * u.box.global(site, axis) - centre.at[axis]),
                       nearest = min(apart, u.box.extents[axis] - apart);
          square += nearest * nearest;
        }
        ColourMatrix& own = now(u.box.place(site));
        own = own * Wide(square == 0 ? 1 : width > 0 ? ::exp(-square / (width * width)) : 0);
      });
  for (int step = 0; step < shape.steps; ++step, std::swap(now, next)) {
    field.fill_halo(now.data(), 1);
    for_each_index(
        "lattice::smear", slice.count, KOKKOS_LAMBDA(int item) {
          const Site site = u.box.site(slice.first + item);
          next(u.box.place(site)) =
              (now(u.box.place(site)) + u.spatial_sum(site, now.data()) * Wide(weight)) *
              Wide(1 / (1 + 6 * weight));
        });
  }
  auto all = allocate<ColourMatrix>("lattice::sources", sites.total());
  const int* const local_numbers = sites.local_numbers();
  for_each_index(
      "lattice::order_sources", sites.total(),
      KOKKOS_LAMBDA(int place) { all(place) = now(u.box.place(u.box.site(local_numbers[place]))); });
  return all;
}

}  // namespace karpos::lattice
