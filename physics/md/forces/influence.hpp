#pragma once

// The reciprocal-space part of the Ewald sum on a mesh, with Hockney and Eastwood's influence function G.
#include <numbers>

#include "md/forces/term.hpp"
#include "md/model/ewald.hpp"
#include "parallel/block.hpp"
#include "parallel/number.hpp"

namespace karpos::md {

/// One alias of a mesh frequency along one axis.
struct Alias {
  int axis;
  double cycles;        ///< Across the box.
  double shape;         ///< U^2 / (sum of U^2 over all aliases)^2, for the spline's transform U.
  double wave, weight;  ///< For the present box: its wave number k, and shape times exp(-k^2 / 4 g^2).
};

/// Aliases -`reach` to `reach` of each frequency, for each axis in turn.
struct Aliases {
  int reach;
  std::vector<Alias> all;

  Aliases(const Ewald& ewald, const Vec& spacing);
};

struct FitAliases {
  Alias* aliases;
  Vec lengths;
  double splitting;

  KARPOS_INLINE void operator()(int item) const {
    Alias& alias = aliases[item];
    alias.wave = 2 * std::numbers::pi * alias.cycles / lengths[alias.axis];
    alias.weight = alias.shape * ::exp(-alias.wave * alias.wave / (4 * splitting * splitting));
  }
};

/// Turns the spectrum of the charge into those of four real fields, held as two complex ones, and adds up the
/// energy and the virial. The fields are the force on a unit charge, or its `Details` from `first_detail` on.
struct Influence {
  static constexpr int for_forces = -1;

  const Alias* aliases;
  int reach;
  Vector<int> points;
  Interval planes;
  Divisor by_planes, by_length;
  double splitting;
  double scale;        ///< The Coulomb constant over the volume.
  double self_energy;  ///< Of all the charges.
  int first_detail;
  const Complex<double>* spectrum;
  Complex<double>*first, *second;

  KARPOS_INLINE void operator()(int item, double* sums) const {
    std::int64_t rest = item;
    const int k = by_length.split(rest), j = planes.begin + by_planes.split(rest), i = static_cast<int>(rest);
    const int each = 2 * reach + 1;
    const Alias *x = aliases + i * each + reach, *y = aliases + (points.x + j) * each + reach,
                *z = aliases + (points.x + points.y + k) * each + reach;
    const Vec wave{x->wave, y->wave, z->wave};
    const bool is_mean = (i | j | k) == 0;
    const double inverse = is_mean ? 0 : 1 / dot(wave, wave);
    double overlap = x->weight * y->weight * z->weight;
    for (int alias = 0; reach > 0 && !is_mean && alias < each * each * each; ++alias) {
      const Alias &a = x[alias / each / each - reach], &b = y[alias / each % each - reach],
                  &c = z[alias % each - reach];
      const Vec other{a.wave, b.wave, c.wave};
      if (alias != each * each * each / 2)
        overlap += dot(wave, other) / dot(other, other) * a.weight * b.weight * c.weight;
    }
    // At k = 0, G gives the energy of the background that neutralises a net charge.
    const double green =
        scale * std::numbers::pi * (is_mean ? -1 / (splitting * splitting) : 4 * inverse * overlap);
    const Complex<double> charge = spectrum[item], potential = green * charge;

    const auto factors = [&](const Vec& along, double* values) KARPOS_INLINED {
      values[0] = 0.5;
      KARPOS_UNROLL
      for (int part = 1; part <= detail_count; ++part) values[part] = part <= 3 && !is_mean ? 0.5 : 0;
      add_virial(values + 1, along, -(inverse + 0.25 / (splitting * splitting)) * along);
    };
    double shares[detail_count + 1];
    factors(wave, shares);
    KARPOS_UNROLL
    for (int part = 0; part < detail_count; ++part)
      sums[part] += green * squared_magnitude(charge) * shares[part];
    if (is_mean) sums[0] += self_energy;

    // At the highest frequency of an even axis, a real field has no odd part.
    const Vec odd{2 * i == points.x ? 0 : wave.x, 2 * j == points.y ? 0 : wave.y,
                  2 * k == points.z ? 0 : wave.z};
    if (first_detail == for_forces) {
      first[item] = Complex<double>(odd.y, -odd.x) * potential;
      second[item] = Complex<double>(0, -odd.z) * potential;
    } else if (first_detail == 0) {
      first[item] = Complex<double>(shares[0], shares[1]) * potential;
      second[item] = Complex<double>(shares[2], shares[3]) * potential;
    } else {
      factors(odd, shares);
      first[item] = Complex<double>(shares[4], shares[5]) * potential;
      second[item] = shares[6] * potential;
    }
  }
};

}  // namespace karpos::md
