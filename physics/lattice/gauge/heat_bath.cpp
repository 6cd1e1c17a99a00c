// Cabibbo and Marinari's updates of the three SU(2) subgroups of each link.
#include <numbers>

#include "lattice/gauge/field.hpp"
#include "parallel/random.hpp"

namespace karpos::lattice {
namespace {

/// The matrix (a, b; -b*, a*).
struct Su2 {
  Wide a, b;

  KARPOS_INLINE Su2 operator*(const Su2& other) const {
    return {a * other.a - b * conjugate(other.b), a * other.b + b * conjugate(other.a)};
  }

  KARPOS_INLINE void turn_rows(ColourMatrix& matrix, int i, int j) const {
    for (int column = 0; column < 3; ++column) {
      const Wide upper = matrix.at[i][column], lower = matrix.at[j][column];
      matrix.at[i][column] = a * upper + b * lower;
      matrix.at[j][column] = conjugate(a) * lower - conjugate(b) * upper;
    }
  }
};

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

  KARPOS_INLINE void operator()(int number) const {
    const Site site = links.box.site(number);
    int sum = parity;
    for (int each = 0; each < 4; ++each) sum += links.box.global(site, each);
    if (sum % 2 != 0) return;
    ColourMatrix staples = ColourMatrix::diagonal(0), link = links(site, axis);
    for (int other = 0; other < 4; ++other) {
      if (other != axis)
        staples = staples + links.staple(site, axis, other, true) + links.staple(site, axis, other, false);
    }
    ColourMatrix w = link * staples;
    for (int subgroup = 0; subgroup < 3; ++subgroup) {
      const int i = subgroup % 2, j = subgroup == 0 ? 1 : 2;
      const Wide p = 0.5 * (w.at[i][i] + conjugate(w.at[j][j])),
                 r = 0.5 * (w.at[i][j] - conjugate(w.at[j][i]));
      const double size = sqrt(squared_magnitude(p) + squared_magnitude(r));
      if (!(size > 0)) continue;
      const Su2 best{conjugate(p) * (1 / size), r * (-1 / size)};
      const Su2 change =
          (beta > 0 ? thermal(2 * beta * size / 3, links.box.global_number(site), subgroup) : best) * best;
      change.turn_rows(link, i, j);
      change.turn_rows(w, i, j);
    }
    if (beta > 0) link.restore_unitarity();
    links(site, axis) = link;
  }
};

}  // namespace

void update(const GaugeField& field, double beta, int overrelaxations, std::uint64_t seed,
            std::uint64_t step) {
  for (int sweep = 0; sweep <= overrelaxations; ++sweep) {
    for (int turn = 0; turn < 8; ++turn) {
      for_each_index("lattice::heat_bath", field.sites(),
                     Sweep{field.links(), turn / 2, turn % 2, sweep == 0 ? beta : 0, Philox(seed), step});
      field.fill_halo(field.links().values, 4);
    }
  }
}

}  // namespace karpos::lattice
