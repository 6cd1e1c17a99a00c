#pragma once

#include "parallel/pack.hpp"

namespace karpos::hydro {

/// p = (gamma - 1) rho e and c^2 = gamma p / rho. T is a real or a pack of reals.
struct IdealGas {
  double gamma, over_gamma_less_one = 1 / (gamma - 1);

  /// From the internal energy per volume, rho e.
  template <class T>
  KARPOS_INLINE T pressure(T internal_energy) const {
    return T(gamma - 1) * internal_energy;
  }

  template <class T>
  KARPOS_INLINE T internal_energy(T pressure) const {
    return T(over_gamma_less_one) * pressure;
  }

  template <class T>
  KARPOS_INLINE T sound_speed_squared(T pressure_over_density) const {
    return T(gamma) * pressure_over_density;
  }
};

}  // namespace karpos::hydro
