#include "lattice/quarks/wilson.hpp"

#include "lattice/quarks/gamma.hpp"

namespace karpos::lattice {
namespace {

constexpr int clover_values = 72, link_values = 9;

/// A = 1 / (2 kappa) - (c / 16) sum of gamma_mu gamma_nu (Q - Q^dagger), where Q is the four plaquettes at a
/// site.
struct Clover {
  Links u;
  const int* local_numbers;
  double mass_term, coefficient;
  Wide* blocks;

  KARPOS_INLINE void operator()(int place) const {
    const Site site = u.box.site(local_numbers[place]);
    Wide* const own = blocks + std::int64_t{place} * clover_values;
    for (int at = 0; at < clover_values; ++at) own[at] = at % 36 % 7 == 0 ? mass_term : 0;
    for (int mu = 0; mu < 4 && coefficient != 0; ++mu) {
      for (int nu = mu + 1; nu < 4; ++nu) {
        // The leaves are the plaquettes on the link up along mu, and on the one that comes up to the site.
        // Reversing a leaf only changes the sign of Q - Q^dagger.
        const auto both_sides = [&](const Site& from) KARPOS_INLINED {
          return u.staple(from, mu, nu, true) + u.staple(from, mu, nu, false) * Wide(-1);
        };
        const ColourMatrix leaves =
            u(site, mu) * both_sides(site) + both_sides(site.moved(mu, -1)) * u(site.moved(mu, -1), mu);
        const Spin spin = gamma_matrix(mu) * gamma_matrix(nu);
        for (int row = 0; row < 12; ++row) {
          for (int j = 0; j < 3; ++j) {
            own[row * 6 + spin.column[row / 3] % 2 * 3 + j] -=
                coefficient / 16 * spin.entry(row / 3) *
                (leaves.at[row % 3][j] - conjugate(leaves.at[j][row % 3]));
          }
        }
      }
    }
  }
};

/// Each site keeps the links of its eight directions as they act, with the factor -1/2 and the boundary's
/// phase.
template <class Real>
struct GatherLinks {
  Links u;
  const int* local_numbers;
  Kokkos::Array<Wide, 4> phases;
  Complex<Real>* links;

  KARPOS_INLINE void operator()(int place) const {
    const Site site = u.box.site(local_numbers[place]);
    for (int direction = 0; direction < directions; ++direction) {
      const int axis = direction % 4;
      const bool is_up = direction >= 4,
                 crosses = u.box.global(site, axis) == (is_up ? u.box.extents[axis] - 1 : 0);
      const ColourMatrix link =
          u(is_up ? site : site.moved(axis, -1), axis) * (-0.5 * (crosses ? phases[axis] : Wide(1)));
      for (int at = 0; at < link_values; ++at) {
        const Wide value = is_up ? link.at[at / 3][at % 3] : conjugate(link.at[at % 3][at / 3]);
        links[(std::int64_t{place} * directions + direction) * link_values + at] =
            Complex<Real>(value.real(), value.imag());
      }
    }
  }
};

template <class Real>
struct WilsonHop {
  using Packed = ComplexPack<Real>;
  static constexpr int packs = sources / complex_pack_width;

  Hop<Real> task;
  Neighbourhood<Real> field;
  const Complex<Real>*links, *inverses;

  /// sum + i^power term
  template <int power>
  KARPOS_INLINE static Packed plus(const Packed& sum, const Packed& term) {
    if constexpr (power % 2 == 0) {
      return power % 4 == 0 ? sum + term : sum - term;
    } else {
      return power % 4 == 1 ? sum + term.times_i() : sum - term.times_i();
    }
  }

  /// A row of a matrix times some packs.
  template <int length>
  KARPOS_INLINE static Packed product(const Complex<Real>* row, const Packed* values) {
    Packed by_real = row[0].real() * values[0], by_imaginary = row[0].imag() * values[0];
    KARPOS_UNROLL
    for (int column = 1; column < length; ++column) {
      by_real = by_real + row[column].real() * values[column];
      by_imaginary = by_imaginary + row[column].imag() * values[column];
    }
    return by_real + by_imaginary.times_i();
  }

  /// 1 -+ gamma has rank two: each upper spin pairs with a lower one, and only their sum meets the link.
  template <int direction, int spin>
  KARPOS_INLINE void add_spin(const Complex<Real>* link, const Complex<Real>* there, Packed* sums) const {
    constexpr Spin gamma = gamma_matrix(direction % 4);
    constexpr int lower = gamma.column[spin], power = gamma.power[spin] + (direction >= 4 ? 2 : 0);
    Packed half[3];
    KARPOS_UNROLL
    for (int colour = 0; colour < 3; ++colour)
      half[colour] = plus<power>(Packed::load(there + (3 * spin + colour) * sources),
                                 Packed::load(there + (3 * lower + colour) * sources));
    KARPOS_UNROLL
    for (int colour = 0; colour < 3; ++colour) {
      Packed carried = product<3>(link + 3 * colour, half);
      sums[3 * spin + colour] = sums[3 * spin + colour] + carried;
      sums[3 * lower + colour] = plus<8 - power>(sums[3 * lower + colour], carried);
    }
  }

  template <int direction = 0>
  KARPOS_INLINE void add_directions(std::int64_t site, int source, Packed* sums) const {
    if ((task.chosen >> direction & 1) != 0) {
      const Complex<Real>*link = links + (site * directions + direction) * link_values,
            *there = field.at(site, direction) + source;
      add_spin<direction, 0>(link, there, sums);
      add_spin<direction, 1>(link, there, sums);
    }
    if constexpr (direction + 1 < directions) add_directions<direction + 1>(site, source, sums);
  }

  KARPOS_INLINE void operator()(int item) const {
    const std::int64_t site = item / packs;
    const int source = item % packs * complex_pack_width;
    Packed sums[12];
    KARPOS_UNROLL
    for (Packed& sum : sums) sum = Packed::zero();
    add_directions(site, source, sums);
    KARPOS_UNROLL
    for (int row = 0; row < 12; ++row)
      task.deliver((site * 12 + row) * sources + source,
                   product<6>(inverses + site * clover_values + row * 6, sums + row / 6 * 6));
  }
};

template <class Real>
class Wilson final : public Stencil<Real> {
 public:
  Wilson(const Sites& sites, const GaugeField& field, const Quark& quark)
      : Stencil<Real>(sites, 12, 6),
        links_(allocate<Complex<Real>>("lattice::hop_links",
                                       std::size_t{directions} * link_values * sites.total())) {
    const auto blocks = allocate<Wide>("lattice::clover", std::size_t{clover_values} * sites.total());
    for_each_index(
        "lattice::clover", sites.total(),
        Clover{field.links(), sites.local_numbers(), 1 / (2 * quark.kappa), quark.clover, blocks.data()});
    this->set_blocks(blocks);
    GatherLinks<Real> gather{field.links(), sites.local_numbers(), {}, links_.data()};
    std::copy(quark.phases.begin(), quark.phases.end(), gather.phases.data());
    for_each_index("lattice::gather_links", sites.total(), gather);
  }

  void hop(const Hop<Real>& task) override {
    const std::int64_t first = this->sites().first(task.part);
    for_each_index("lattice::hop", this->sites().count(task.part) * WilsonHop<Real>::packs,
                   WilsonHop<Real>{task, this->around(task), links_.data() + first * directions * link_values,
                                   this->blocks(true) + first * clover_values});
  }

 private:
  Buffer<Complex<Real>> links_;
};

}  // namespace

template <class Real>
std::unique_ptr<Stencil<Real>> make_wilson(const Sites& sites, const GaugeField& field, const Quark& quark) {
  return std::make_unique<Wilson<Real>>(sites, field, quark);
}

template std::unique_ptr<Stencil<float>> make_wilson(const Sites&, const GaugeField&, const Quark&);
template std::unique_ptr<Stencil<double>> make_wilson(const Sites&, const GaugeField&, const Quark&);

}  // namespace karpos::lattice
