#include "lattice/quarks/wilson.hpp"

#include "lattice/quarks/invert.hpp"
#include "lattice/quarks/wilson_hop.hpp"

namespace karpos::lattice {
namespace {

/// A = 1 / (2 kappa) - (c / 16) sum of gamma_mu gamma_nu (Q - Q^dagger), where Q is the four plaquettes at a
/// site; and its inverse.
template <class Real>
struct Clover {
  Links u;
  const int* local_numbers;
  double mass_term, coefficient;
  Complex<Real>*blocks, *inverses;

  KARPOS_INLINE void operator()(int place) const {
    const Site site = u.box.site(local_numbers[place]);
    Wide own[clover_values];
    for (int at = 0; at < clover_values; ++at) own[at] = at % 36 % 7 == 0 ? mass_term : 0;
    for (int mu = 0; mu < 4 && coefficient != 0; ++mu) {
      for (int nu = mu + 1; nu < 4; ++nu) {
        // The leaves are the plaquettes on the link up along mu, and on the one that comes up to the site.
        // Reversing a leaf only changes the sign of Q - Q^dagger.
        const auto both_sides = [&](const Site& from) KARPOS_INLINED {
          return staple_of(u, from, mu, nu, true) + staple_of(u, from, mu, nu, false) * Wide(-1);
        };
        const ColourMatrix leaves =
            u(site, mu) * both_sides(site) + both_sides(site.moved(mu, -1)) * u(site.moved(mu, -1), mu);
        const Spin spin = gamma_matrix(mu) * gamma_matrix(nu);
        for (int row = 0; row < 12; ++row) {
          for (int j = 0; j < 3; ++j) {
            own[(3 * spin.column[row / 3] + j) * 6 + row % 6] -=
                coefficient / 16 * spin.entry(row / 3) *
                (leaves.at[row % 3][j] - conjugate(leaves.at[j][row % 3]));
          }
        }
      }
    }
    const auto store = [&](Complex<Real>* to) KARPOS_INLINED {
      for (int at = 0; at < clover_values; at += 2)
        ComplexPack<double, 2>::load(own + at).store(to + std::int64_t{place} * clover_values + at);
    };
    store(blocks);
    int pivots[6];
    for (int half = 0; half < 2; ++half) invert({}, own + 36 * half, 6, pivots);
    store(inverses);
  }
};

/// Each site keeps the links of its eight directions as they act, with the factor -1/2 and the boundary's
/// phase.
template <class Real>
struct GatherLinks {
  Links u;
  const int* local_numbers;
  Kokkos::Array<Wide, 4> phases;
  LinkOrder order;
  Complex<Real>* links;

  KARPOS_INLINE void operator()(int place) const {
    const Site site = u.box.site(local_numbers[place]);
    for (int direction = 0; direction < directions; ++direction) {
      const int axis = direction % 4;
      const bool is_up = direction >= 4,
                 crosses = u.box.global(site, axis) == (is_up ? u.box.extents[axis] - 1 : 0);
      ColourMatrix link =
          u(is_up ? site : site.moved(axis, -1), axis) * (-0.5 * (crosses ? phases[axis] : Wide(1)));
      if (!is_up) link = link.dagger();
      if (order.values < 9) {
        Wide overlap(0);
        double squares = 0;
        KARPOS_UNROLL
        for (int j = 0; j < 3; ++j) {
          const Wide crossed = conjugate_cross(link.at[0], link.at[1], j);
          overlap += conjugate(crossed) * link.at[2][j];
          squares += squared_magnitude(crossed);
        }
        link.at[2][0] = overlap * (1 / squares);
      }
      KARPOS_UNROLL
      for (int at = 0; at < 9; ++at) {
        if (at < order.values)
          links[order.start(place) + order.offset(direction, at)] =
              Complex<Real>(link.at[at / 3][at % 3].real(), link.at[at / 3][at % 3].imag());
      }
    }
  }
};

template <class Real>
class Wilson final : public Stencil<Real> {
 public:
  Wilson(const Sites& sites, const GaugeField& field, const Quark& quark, int width)
      : Stencil<Real>(sites, 12, 6, width), quark_(quark) {
    for_each_index("lattice::clover", sites.total(),
                   Clover<Real>{field.links(), sites.local_numbers(), 1 / (2 * quark.kappa), quark.clover,
                                this->blocks(false), this->blocks(true)});
    const LinkOrder order = LinkOrder::of<Real>(width);
    for (int part = 0; part < sites.parts; ++part) {
      links_[part] =
          zeros<Complex<Real>>("lattice::hop_links", order.start(round_up(sites.count(part), order.sites)));
      GatherLinks<Real> gather{
          field.links(), sites.local_numbers() + sites.first(part), {}, order, links_[part].data()};
      std::copy(quark.phases.begin(), quark.phases.end(), gather.phases.data());
      for_each_index("lattice::gather_links", sites.count(part), gather);
    }
  }

  void hop(const Hop<Real>& given) override {
    Hop<Real> task = given;
    const Complex<Real>* inverses =
        this->blocks(true) + std::int64_t{this->sites().first(task.part)} * clover_values;
    if (quark_.clover == 0) {
      inverses = nullptr;
      task.sign *= static_cast<Real>(2 * quark_.kappa);
    }
    const auto launch = [&](int begin, int end) {
      with_width(this->width(), [&](auto width) {
        using Kernel = WilsonHop<Real, width>;
        if (begin == end) return;
        for_each_index_in_teams<Kernel::team_size, Kernel::resident_teams>(
            "lattice::hop", Kernel::items(end - begin),
            Kernel{task, this->around(task), links_[task.part].data(), inverses, begin, end});
      });
    };
    // The inner sites, in whole runs of links, are done while the ghosts travel.
    const Sites& sites = this->sites();
    const int run = LinkOrder::of<Real>(this->width()).sites;
    const int early = sites.layout.ranks.size() > 1 ? sites.inner(task.part) / run * run : 0;
    this->bring_ghosts(task, [&] { launch(0, early); });
    launch(early, sites.count(task.part));
    const bool has_clover = inverses != nullptr;
    this->note_hop("lattice::hop", task, (has_clover ? 1824.0 : 1320.0) / directions,
                   (has_clover ? 21 : 12) * sizeof(Real));
  }

 private:
  Quark quark_;
  std::array<Buffer<Complex<Real>>, 2> links_;
};

}  // namespace

template <class Real>
std::unique_ptr<Stencil<Real>> make_wilson(const Sites& sites, const GaugeField& field, const Quark& quark,
                                           int width) {
  return std::make_unique<Wilson<Real>>(sites, field, quark, width);
}

template std::unique_ptr<Stencil<float>> make_wilson(const Sites&, const GaugeField&, const Quark&, int);
template std::unique_ptr<Stencil<double>> make_wilson(const Sites&, const GaugeField&, const Quark&, int);

}  // namespace karpos::lattice
