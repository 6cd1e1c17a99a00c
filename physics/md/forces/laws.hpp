#pragma once

// The forces between two atoms. T is a scalar or a pack.
#include "md/model/ewald.hpp"
#include "md/model/interactions.hpp"
#include "parallel/indexed.hpp"
#include "parallel/masks.hpp"

namespace karpos::md {

/// The force on an atom is `strength` times its offset from the other.
template <class T>
struct PairEffect {
  T strength, energy;
};

/// The first half of `lennard_jones`: s = 1/r, or s^2 for the plain form. It is 0 past the cut-off and in the
/// other lanes.
template <Forms forms, class T>
KARPOS_INLINE T nearness(T squared, T squared_limit, std::uint32_t lanes) {
  if constexpr (forms == Forms::plain) {
    return inverse_below(squared, squared_limit, lanes);
  } else {
    return inverse_sqrt_below(squared, squared_limit, lanes);
  }
}

/// Every Lennard-Jones form, as a sum of powers of s; `number(PairNumber)` gives the pair's numbers.
/// The energy is only there for `Forms::all`.
template <Forms forms, class T, class Number>
KARPOS_INLINE PairEffect<T> lennard_jones(T near, const Number& number) {
  if constexpr (forms == Forms::plain) {
    const T s4 = near * near;
    return {s4 * s4 * (number(power_12) * near * s4 + number(power_6)), T(0)};
  } else {
    const T s = near, s2 = s * s, s3 = s2 * s;
    const T c12 = number(power_12), c9 = number(power_9), c6 = number(power_6), c4 = number(power_4);
    const T steep = (c12 * s3 + c9) * s3 + c6;
    if constexpr (forms == Forms::spica) {
      return {s3 * s3 * (steep * s2 + c4), T(0)};
    } else {
      const T c5 = number(power_5);
      const T energy =
          s2 * s2 *
          ((((T(1.0 / 12) * c12 * s3 + T(1.0 / 9) * c9) * s3 + T(1.0 / 6) * c6) * s + T(0.2) * c5) * s +
           T(0.25) * c4);
      return {s3 * s3 * ((steep * s + c5) * s + c4), energy - select(s > T(0), number(energy_shift), T(0))};
    }
  }
}

/// The real-space part of the Ewald sum, u = q q' (w - erf(g r)) / r, where the weight w is 1 but for special
/// pairs. erf(g r) / r is smooth in r^2, so a short series does for it, to nearly the precision of `Real`.
template <class Real>
struct Screening {
  const Real *energy_series, *force_series;
  int length;
  Real squared_cutoff, inverse_squared_cutoff;

  /// `s` is 1/r, or 0 for no pair.
  template <class T>
  KARPOS_INLINE PairEffect<T> between(T squared, T s, T charges, T weight) const {
    const T bare = weight * s;
    const T twice = T(4 * inverse_squared_cutoff) * squared - T(2);
    return {select(s == T(0), T(0), charges * (bare * s * s - sum(force_series, twice))),
            select(s == T(0), T(0), charges * (bare - sum(energy_series, twice)))};
  }

 private:
  /// Clenshaw's recurrence, at half of `twice`.
  template <class T>
  KARPOS_INLINE T sum(const Real* series, T twice) const {
    T last(series[length - 1]), before(0);
    for (int term = length - 2; term > 0; --term) {
      const T next = twice * last + (T(series[term]) - before);
      before = last;
      last = next;
    }
    return T(0.5) * twice * last + (T(series[0]) - before);
  }
};

/// Keeps the series of a `Screening` alive.
template <class Real>
struct OwnedScreening {
  Buffer<Real> series;
  Screening<Real> view{};

  OwnedScreening(double splitting, double cutoff) {
    const auto [energy, force] = screening_series(splitting, cutoff, sizeof(Real) == 4 ? 1e-7 : 1e-12);
    std::vector<Real> both(energy.begin(), energy.end());
    both.insert(both.end(), force.begin(), force.end());
    series = copy_of("md::screening", both.data(), both.size());
    view = {series.data(), series.data() + energy.size(), static_cast<int>(energy.size()),
            static_cast<Real>(cutoff * cutoff), static_cast<Real>(1 / (cutoff * cutoff))};
  }
};

}  // namespace karpos::md
