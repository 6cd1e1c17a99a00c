#pragma once

// The formulas that every micromagnetic model shares. T is a real or a pack of reals. Each field comes
// out in the unit of the strength that goes in, so a model may fold gamma and dt into its strengths.
#include "parallel/vector.hpp"

namespace karpos::micromagnetics {

/// A point and its six face neighbours.
template <class T>
struct Stencil {
  Vector<T> centre, west, east, south, north, below, above;
};

/// H = strength h^2 Lap(m) on a grid of one spacing h, with strength = 2 A / (mu0 Ms h^2). The centre's term
/// is left out: it lies along m, and so exerts no torque.
template <class T>
KARPOS_INLINE Vector<T> exchange_field(const Stencil<T>& m, T strength) {
  return strength * ((m.west + m.east) + (m.south + m.north) + (m.below + m.above));
}

/// H = strength (m.u) u, with strength = 2 Ku / (mu0 Ms).
template <class Real>
struct UniaxialAnisotropy {
  Vector<Real> axis, scaled_axis;

  static UniaxialAnisotropy of(double strength, const Vector<double>& unit_axis) {
    return {unit_axis.as<Real>(), (strength * unit_axis).as<Real>()};
  }

  template <class T>
  KARPOS_INLINE Vector<T> field(const Vector<T>& m) const {
    return dot(m, axis.template as<T>()) * scaled_axis.template as<T>();
  }
};

/// H = -sum over cyclic (n, p, q) of [first (a_p^2 + a_q^2) + second a_p^2 a_q^2] a_n c_n, with a_n = m.c_n,
/// first = 2 K1 / (mu0 Ms) and second = 2 K2 / (mu0 Ms).
template <class Real>
struct CubicAnisotropy {
  Real first, second;
  Vector<Real> c1, c2, c3;

  static CubicAnisotropy of(double first, double second, const Vector<double>& c1, const Vector<double>& c2) {
    return {static_cast<Real>(first), static_cast<Real>(second), c1.as<Real>(), c2.as<Real>(),
            cross(c1, c2).as<Real>()};
  }

  template <class T>
  KARPOS_INLINE Vector<T> field(const Vector<T>& m) const {
    const Vector<T> e1 = c1.template as<T>(), e2 = c2.template as<T>(), e3 = c3.template as<T>();
    const T a1 = dot(m, e1), a2 = dot(m, e2), a3 = dot(m, e3);
    return along(a1, a2 * a2, a3 * a3) * e1 + along(a2, a3 * a3, a1 * a1) * e2 +
           along(a3, a1 * a1, a2 * a2) * e3;
  }

  template <class T>
  KARPOS_INLINE T along(T own, T p_squared, T q_squared) const {
    return (T(-first) * (p_squared + q_squared) - T(second) * p_squared * q_squared) * own;
  }
};

/// dm/dt = -m x R - damping m x (m x R). For Gilbert's equation R = gamma0 H / (1 + damping^2).
template <class T>
KARPOS_INLINE Vector<T> landau_lifshitz(const Vector<T>& m, const Vector<T>& rate, T damping) {
  // One cross product of a sum costs three operations fewer than a sum of two.
  return cross(rate + damping * cross(m, rate), m);
}

/// A direction, and whether there was one to find.
template <class T>
struct Normalised {
  Vector<T> unit;
  decltype(T() < T()) is_valid;
};

template <class Real, class T>
KARPOS_INLINE Normalised<T> normalise(const Vector<T>& vector) {
  constexpr Real least = std::is_same_v<Real, float> ? 1e-36 : 1e-300, most = 1 / least;
  const T squared = dot(vector, vector);
  return {inverse_sqrt(squared) * vector, squared > T(least) && squared < T(most)};
}

/// Heun's new m from the prediction m* = m + dt F(m) and the change dt F(m*). The sum is twice
/// m + (dt/2)(F(m) + F(m*)), so no slope need be kept.
template <class Real, class T>
KARPOS_INLINE Normalised<T> heun_result(const Vector<T>& m, const Vector<T>& predicted,
                                        const Vector<T>& change) {
  return normalise<Real>(m + predicted + change);
}

}  // namespace karpos::micromagnetics
