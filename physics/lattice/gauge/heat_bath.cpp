// Cabibbo and Marinari's updates of the three SU(2) subgroups of each link.
#include <numbers>

#include "lattice/gauge/field.hpp"
#include "parallel/profile.hpp"
#include "parallel/random.hpp"

namespace karpos::lattice {
namespace {

/// The links of one axis and parity share no plaquette, so they are updated together.
struct Sweep {
  Links links;
  int axis, parity;
  double beta;  ///< 0 for over-relaxation.
  Philox random;
  std::uint64_t step;

  /// Four numbers between 0 and 1.
  KARPOS_INLINE RandomBits<double> uniform(int site, int subgroup, std::uint32_t draw) const {
    const auto bits = random.draw(site, (draw * 3 + subgroup) * 4 + axis, step);
    const auto scaled = [](std::int32_t word)
                            KARPOS_INLINED { return (static_cast<std::uint32_t>(word) + 0.5) * 0x1p-32; };
    return {scaled(bits.first), scaled(bits.second), scaled(bits.third), scaled(bits.fourth)};
  }

  /// With weight exp(alpha h0): by Kennedy and Pendleton's method, or by Creutz's where that accepts more.
  KARPOS_INLINE Su2 thermal(double alpha, int site, int subgroup) const {
    constexpr double turn = 2 * std::numbers::pi;
    double h0 = 0;
    for (std::uint32_t draw = 1;; ++draw) {
      const auto [u1, u2, u3, u4] = uniform(site, subgroup, draw);
      const bool is_sharp = alpha > 2;
      h0 = 1 + (is_sharp ? ::log(u1) + cos(turn * u2) * cos(turn * u2) * ::log(u3)
                         : ::log1p(u1 * ::expm1(-2 * alpha))) /
                   alpha;
      if (!(u4 * u4 > (is_sharp ? (1 + h0) / 2 : 1 - h0 * h0))) break;
    }
    const auto around = uniform(site, subgroup, 0);
    const double radius = sqrt(1 - h0 * h0), height = 2 * around.first - 1,
                 across = radius * sqrt(1 - height * height);
    return {Wide(h0, radius * height),
            Wide(across * cos(turn * around.second), across * sin(turn * around.second))};
  }

  /// Of each pair of sites along x, one has the parity.
  KARPOS_INLINE void operator()(int pair) const {
    const int pairs = divide_up(links.box.size[0], 2);
    Site site = links.box.site(pair / pairs * links.box.size[0] + pair % pairs * 2);
    site.at[0] += links.box.parity(site) == parity ? 0 : 1;
    if (site.at[0] == links.box.size[0]) return;
    ColourMatrix staples = ColourMatrix::diagonal(0), link = links(site, axis);
    for (int other = 0; other < 4; ++other) {
      if (other != axis)
        staples = staples + links.staple(site, axis, other, true) + links.staple(site, axis, other, false);
    }
    ColourMatrix w = link * staples;
    KARPOS_UNROLL
    for (int subgroup = 0; subgroup < 3; ++subgroup) {
      const Su2 part = Su2::part_of(w, subgroup);
      const double size = part.size();
      if (!(size > 0)) continue;
      const Su2 best = part.unit_inverse();
      const Su2 change =
          (beta > 0 ? thermal(2 * beta * size / 3, links.box.global_number(site), subgroup) : best) * best;
      change.turn_rows(link, subgroup);
      change.turn_rows(w, subgroup);
    }
    if (beta > 0) link.restore_unitarity();
    links(site, axis) = link;
  }
};

}  // namespace

void update(const GaugeField& field, double beta, int overrelaxations, std::uint64_t seed,
            std::uint64_t step) {
  const int length = field.layout().size[0], pairs = field.sites() / length * divide_up(length, 2);
  for (int sweep = 0; sweep <= overrelaxations; ++sweep) {
    for (int turn = 0; turn < 8; ++turn) {
      for_each_index("lattice::heat_bath", pairs,
                     Sweep{field.links(), turn / 2, turn % 2, sweep == 0 ? beta : 0, Philox(seed), step});
      // It reads every link and writes an eighth of them, each after 13 products of matrices.
      note_cost("lattice::heat_bath", Cost::of<double>(9 * 18, 13 * 198 + 600) * pairs);
      field.fill_halo(field.links().values, 4);
    }
  }
}

}  // namespace karpos::lattice
