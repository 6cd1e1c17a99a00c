#pragma once

// The Euler equations at one cell or face. Every formula gives mirrored bits for mirrored input and treats
// x and y alike, so that a symmetric problem stays exactly symmetric; for that, these files are compiled
// without fused multiply-add, which they call only where the two terms are not each other's images.
#include "hydro/cursor.hpp"
#include "hydro/gas.hpp"
#include "parallel/ordinary.hpp"

namespace karpos::hydro::godunov {

/// Density, D velocities and pressure; or density, D momenta and total energy; or the fluxes of those.
template <int D, class T = Lanes>
struct Variables {
  static constexpr int count = D + 2, last = D + 1;
  T values[count];

  KARPOS_INLINE T& operator[](int index) { return values[index]; }
  KARPOS_INLINE const T& operator[](int index) const { return values[index]; }

  template <class Formula>
  KARPOS_INLINE static Variables each(const Formula& formula) {
    Variables made;
    for_constant<count>([&](auto index) KARPOS_INLINED { made[index] = formula(index); });
    return made;
  }
};

/// Twice the kinetic energy per mass from primitives, or twice it per volume times the density from
/// conserved.
template <int D, class T>
KARPOS_INLINE T squared_motion(const Variables<D, T>& state) {
  const T in_plane = state[1] * state[1] + state[2] * state[2];
  if constexpr (D == 3) return fma(state[3], state[3], in_plane);
  return in_plane;
}

template <int D, class T>
KARPOS_INLINE T kinetic_energy(const Variables<D, T>& conserved) {
  return T(0.5) * squared_motion(conserved) * ordinary_inverse(conserved[0]);
}

/// In cold, fast gas rounding can leave the internal energy just below zero; the pressure is then zero.
template <int D, class T>
KARPOS_INLINE Variables<D, T> to_primitive(const Variables<D, T>& conserved, const IdealGas& gas) {
  const T inverse = ordinary_inverse(conserved[0]);
  auto primitive = Variables<D, T>::each(
      [&](int index) KARPOS_INLINED { return index == 0 ? conserved[0] : conserved[index] * inverse; });
  primitive[D + 1] = gas.pressure(max(conserved[D + 1] - kinetic_energy(conserved), T(0)));
  return primitive;
}

template <int D, class T>
KARPOS_INLINE Variables<D, T> to_conserved(const Variables<D, T>& primitive, const IdealGas& gas) {
  auto conserved = Variables<D, T>::each(
      [&](int index) KARPOS_INLINED { return index == 0 ? primitive[0] : primitive[0] * primitive[index]; });
  conserved[D + 1] =
      fma(T(0.5) * primitive[0], squared_motion(primitive), gas.internal_energy(primitive[D + 1]));
  return conserved;
}

template <int D, class T>
KARPOS_INLINE auto is_physical(const Variables<D, T>& conserved) {
  const T kinetic = kinetic_energy(conserved);
  return conserved[0] > T(0) && conserved[D + 1] >= T(1 - 1e-12) * kinetic &&
         conserved[0] + conserved[D + 1] < T(1e300);
}

/// Half the monotonised central slope: the change from a cell's centre to its upper face.
KARPOS_INLINE Lanes half_slope(Lanes lower, Lanes own, Lanes upper) {
  const Lanes behind = own - lower, ahead = upper - own;
  const Lanes size = min(min(abs(behind), abs(ahead)), Lanes(0.25) * abs(behind + ahead));
  return select(behind * ahead > Lanes(0), copysign(size, ahead), Lanes(0));
}

template <int D>
KARPOS_INLINE Variables<D> half_slopes(const Variables<D>& lower, const Variables<D>& own,
                                       const Variables<D>& upper) {
  return Variables<D>::each(
      [&](int index) KARPOS_INLINED { return half_slope(lower[index], own[index], upper[index]); });
}

/// The fastest waves from a face (Davis), as speeds against the gas on either side.
struct Waves {
  Lanes into_left, into_right;

  template <int axis, int D>
  KARPOS_INLINE static Waves between(const Variables<D>& left, const Variables<D>& right,
                                     const IdealGas& gas) {
    // The floor keeps two cold gases at rest from giving 0 / 0.
    const Lanes inverse = ordinary_inverse(left[0] * right[0]), floor(1e-100),
                closing = left[axis + 1] - right[axis + 1];
    const Lanes left_sound =
        ordinary_sqrt(max(gas.sound_speed_squared(left[D + 1] * (right[0] * inverse)), floor));
    const Lanes right_sound =
        ordinary_sqrt(max(gas.sound_speed_squared(right[D + 1] * (left[0] * inverse)), floor));
    return {max(left_sound, closing + right_sound), max(right_sound, closing + left_sound)};
  }
};

/// The flux of gas that crosses a face at `speed` under `pressure`.
template <int axis, int D>
KARPOS_INLINE Variables<D> carried_flux(const Variables<D>& conserved, Lanes speed, Lanes pressure) {
  auto flux = Variables<D>::each([&](int index) KARPOS_INLINED { return speed * conserved[index]; });
  flux[axis + 1] = fma(speed, conserved[axis + 1], pressure);
  flux[D + 1] = speed * (conserved[D + 1] + pressure);
  return flux;
}

/// Toro, Spruce and Speares's flux with a contact wave, between primitive states.
template <int axis, int D>
KARPOS_INLINE Variables<D> hllc(const Variables<D>& left, const Variables<D>& right, const IdealGas& gas) {
  constexpr int normal = axis + 1, last = D + 1;
  const Waves waves = Waves::between<axis>(left, right, gas);
  const Lanes left_mass = left[0] * waves.into_left, right_mass = right[0] * waves.into_right;
  const Lanes inverse = ordinary_inverse(left_mass + right_mass), zero(0);
  const Lanes contact =
      ((left[last] - right[last]) + (left_mass * left[normal] + right_mass * right[normal])) * inverse;
  const Lanes star_pressure = fma(left_mass * right_mass, left[normal] - right[normal],
                                  right_mass * left[last] + left_mass * right[last]) *
                              inverse;

  // The face lies on the upwind side of the contact: in that side's own state, or behind its wave.
  const auto is_left = contact >= zero;
  const auto own = Variables<D>::each(
      [&](int index) KARPOS_INLINED { return select(is_left, left[index], right[index]); });
  const Lanes relative = select(is_left, -waves.into_left, waves.into_right), wave = own[normal] + relative;
  const auto is_behind = select(is_left, -wave, wave) > zero;
  const Lanes squeeze = ordinary_inverse(wave - contact), speed = select(is_behind, contact, own[normal]);
  const Lanes density = select(is_behind, own[0] * relative * squeeze, own[0]),
              energy = to_conserved(own, gas)[last];
  auto crossing = Variables<D>::each([&](int index) KARPOS_INLINED {
    return index == 0 ? density : density * (index == normal ? speed : own[index]);
  });
  crossing[last] =
      select(is_behind,
             fma(relative, energy, fma(star_pressure, contact, -own[last] * own[normal])) * squeeze, energy);
  return carried_flux<axis>(crossing, speed, select(is_behind, star_pressure, own[last]));
}

/// Harten, Lax and van Leer's flux, which smears more but keeps density and pressure positive.
template <int axis, int D>
KARPOS_INLINE Variables<D> hll(const Variables<D>& left, const Variables<D>& right, const IdealGas& gas) {
  const Waves waves = Waves::between<axis>(left, right, gas);
  const Lanes leftward = max(waves.into_left - left[axis + 1], Lanes(0)),
              rightward = max(waves.into_right + right[axis + 1], Lanes(0));
  const auto left_state = to_conserved(left, gas), right_state = to_conserved(right, gas);
  const auto left_flux = carried_flux<axis>(left_state, left[axis + 1], left[D + 1]);
  const auto right_flux = carried_flux<axis>(right_state, right[axis + 1], right[D + 1]);
  const Lanes inverse = ordinary_inverse(leftward + rightward);
  return Variables<D>::each([&](int index) KARPOS_INLINED {
    return ((rightward * left_flux[index] + leftward * right_flux[index]) +
            leftward * rightward * (left_state[index] - right_state[index])) *
           inverse;
  });
}

}  // namespace karpos::hydro::godunov
