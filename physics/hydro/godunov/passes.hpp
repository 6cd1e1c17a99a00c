#pragma once

// The unsplit MUSCL-Hancock step. A CPU keeps the primitives, slopes and fluxes in its rings. A GPU has
// arithmetic to spare and no memory for them, and works each out again where it is needed.
#include "hydro/godunov/riemann.hpp"

namespace karpos::hydro::godunov {

inline constexpr bool keeps_intermediates = !on_gpu;

template <int D>
struct Slabs {
  Slab slabs[D + 2];

  template <class T>
  KARPOS_INLINE Variables<D, T> operator()(const Cursor<D, T>& at) const {
    return Variables<D, T>::each([&](int index) KARPOS_INLINED { return at[slabs[index]]; });
  }

  template <class T>
  KARPOS_INLINE void set(const Cursor<D, T>& at, const Variables<D, T>& values) const {
    for_constant<D + 2>([&](auto index) KARPOS_INLINED { at.set(slabs[index], values[index]); });
  }
};

/// What the passes of a step read and write, and how each value follows from the others.
template <int D>
struct Step {
  Slabs<D> before, after, halfway;
  Slabs<D> primitives, slopes[D], fluxes[D];  ///< Used only if `keeps_intermediates`.
  Slab
      repairs;  ///< Not zero in cells whose faces take the safe flux. Null in the usual step, which has none.
  IdealGas gas;
  double inverse_spacing[3], gravity[3], dt;

  KARPOS_INLINE Variables<D> primitive(const Cursor<D>& cell) const {
    if constexpr (keeps_intermediates) return primitives(cell);
    return to_primitive(before(cell), gas);
  }

  template <int axis>
  KARPOS_INLINE Variables<D> find_slope(const Cursor<D>& cell) const {
    const auto lower = primitive(cell.moved(axis, -1)), own = primitive(cell),
               upper = primitive(cell.moved(axis, 1));
    return Variables<D>::each(
        [&](int index) KARPOS_INLINED { return half_slope(lower[index], own[index], upper[index]); });
  }

  template <int axis>
  KARPOS_INLINE Variables<D> slope(const Cursor<D>& cell) const {
    if constexpr (keeps_intermediates) return slopes[axis](cell);
    return find_slope<axis>(cell);
  }

  /// The gas on a cell's upper (1) or lower (-1) face half a step on; the cell's own, if that is negative.
  template <int axis, int side>
  KARPOS_INLINE Variables<D> on_face(const Cursor<D>& cell) const {
    const auto centre = halfway(cell), rise = slope<axis>(cell);
    const auto face = Variables<D>::each([&](int index) KARPOS_INLINED {
      return side > 0 ? centre[index] + rise[index] : centre[index] - rise[index];
    });
    const auto is_positive = face[0] > Lanes(0) && face[D + 1] >= Lanes(0);
    if (!any(!is_positive)) return face;
    const auto own = primitive(cell);
    return Variables<D>::each([&](int index)
                                  KARPOS_INLINED { return select(is_positive, face[index], own[index]); });
  }

  template <int axis>
  KARPOS_INLINE auto is_repaired(const Cursor<D>& face) const {
    return face.moved(axis, -1)[repairs] + face[repairs] > Lanes(0);
  }

  template <int axis>
  KARPOS_INLINE Variables<D> find_flux(const Cursor<D>& face) const {
    const Cursor<D> left = face.moved(axis, -1);
    const auto sharp = hllc<axis>(on_face<axis, 1>(left), on_face<axis, -1>(face), gas);
    if (repairs.origin == nullptr || !any(is_repaired<axis>(face))) return sharp;
    const auto safe = hll<axis>(primitive(left), primitive(face), gas);
    return Variables<D>::each(
        [&](int index) KARPOS_INLINED { return select(is_repaired<axis>(face), safe[index], sharp[index]); });
  }

  template <int axis>
  KARPOS_INLINE Variables<D> flux(const Cursor<D>& face) const {
    if constexpr (keeps_intermediates) return fluxes[axis](face);
    return find_flux<axis>(face);
  }
};

template <int D>
struct Convert : Step<D> {
  KARPOS_INLINE void operator()(const Cursor<D>& cell) const {
    this->primitives.set(cell, to_primitive(this->before(cell), this->gas));
  }
};

/// Hancock's half step, by the primitive form of the equations.
template <int D>
struct Predict : Step<D> {
  KARPOS_INLINE void operator()(const Cursor<D>& cell) const {
    constexpr int last = D + 1;
    const auto own = this->primitive(cell);
    const Lanes inverse_density = Lanes(1) / own[0];
    Variables<D> fall;
    for_constant<D>([&](auto axis) KARPOS_INLINED {
      constexpr int d = decltype(axis)::value;
      const auto slope = this->template find_slope<d>(cell);
      if constexpr (keeps_intermediates) this->slopes[d].set(cell, slope);
      auto rate = Variables<D>::each([&](int index) KARPOS_INLINED { return own[d + 1] * slope[index]; });
      rate[0] += own[0] * slope[d + 1];
      rate[d + 1] += inverse_density * slope[last];
      rate[last] += Lanes(this->gas.gamma) * own[last] * slope[d + 1];
      const Lanes scale(this->dt * this->inverse_spacing[d]);
      fall = Variables<D>::each([&](int index) KARPOS_INLINED {
        return d == 0 ? scale * rate[index] : fall[index] + scale * rate[index];
      });
    });
    auto later = Variables<D>::each([&](int index) KARPOS_INLINED { return own[index] - fall[index]; });
    for_constant<D>([&](auto axis)
                        KARPOS_INLINED { later[axis + 1] += Lanes(this->dt / 2 * this->gravity[axis]); });
    this->halfway.set(cell, later);
  }
};

template <int D, int axis>
struct FindFluxes : Step<D> {
  KARPOS_INLINE void operator()(const Cursor<D>& face) const {
    this->fluxes[axis].set(face, this->template find_flux<axis>(face));
  }
};

/// Gravity works on the mass that crosses the faces, so the energy with the potential is conserved. In cold
/// gas that work can fall short of the kinetic energy gained, so a repaired cell takes just the latter.
template <int D>
struct Update : Step<D> {
  KARPOS_INLINE void operator()(const Cursor<D>& cell) const {
    this->after.set(cell,
                    updated(cell, [&](auto axis, Variables<D>& lower, Variables<D>& upper) KARPOS_INLINED {
                      lower = this->template flux<decltype(axis)::value>(cell);
                      upper = this->template flux<decltype(axis)::value>(cell.moved(axis, 1));
                    }));
  }

  /// `find_fluxes(axis, lower, upper)` gives those on the cell's two faces.
  template <class FindBoth>
  KARPOS_INLINE Variables<D> updated(const Cursor<D>& cell, const FindBoth& find_fluxes) const {
    Variables<D> loss;
    Lanes work(0);
    for_constant<D>([&](auto axis) KARPOS_INLINED {
      constexpr int d = decltype(axis)::value;
      Variables<D> lower, upper;
      find_fluxes(axis, lower, upper);
      const Lanes scale(this->dt * this->inverse_spacing[d]);
      loss = Variables<D>::each([&](int index) KARPOS_INLINED {
        const Lanes net = scale * (upper[index] - lower[index]);
        return d == 0 ? net : loss[index] + net;
      });
      work += Lanes(this->dt / 2 * this->gravity[d]) * (upper[0] + lower[0]);
    });
    const auto old = this->before(cell);
    const auto coasting =
        Variables<D>::each([&](int index) KARPOS_INLINED { return old[index] - loss[index]; });
    auto next = coasting;
    for_constant<D>([&](auto axis) KARPOS_INLINED {
      next[axis + 1] += Lanes(this->dt / 2 * this->gravity[axis]) * (old[0] + next[0]);
    });
    if (this->repairs.origin != nullptr) {
      work = select(cell[this->repairs] > Lanes(0), kinetic_energy(next) - kinetic_energy(coasting), work);
    }
    next[D + 1] += work;
    return next;
  }
};

}  // namespace karpos::hydro::godunov
