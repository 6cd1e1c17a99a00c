#pragma once

// The formulas of the unsplit MUSCL-Hancock step. A CPU carries them over the grid in passes, and a GPU in
// one march.
#include "hydro/godunov/riemann.hpp"

namespace karpos::hydro::godunov {

/// They have the same strides.
template <int D>
struct Slabs {
  Slab slabs[D + 2];

  template <class T>
  KARPOS_INLINE Variables<D, T> operator()(const Cursor<D, T>& at) const {
    return Variables<D, T>::each([&](int index)
                                     KARPOS_INLINED { return load<T>(at.address(slabs[index], slabs[0])); });
  }

  template <class T>
  KARPOS_INLINE void set(const Cursor<D, T>& at, const Variables<D, T>& values) const {
    for_constant<D + 2>([&](auto index)
                            KARPOS_INLINED { store(at.address(slabs[index], slabs[0]), values[index]); });
  }
};

/// Adds an axis's term to those of the axes before it. The terms of x and y round alike.
template <int axis>
KARPOS_INLINE Lanes add_along(const Lanes& sum, Lanes scale, Lanes term) {
  return axis == 0 ? scale * term : axis == 1 ? sum + scale * term : fma(scale, term, sum);
}

/// What a cell loses through its faces in a step, and the work of gravity on the mass that crosses them.
template <int D>
struct Balance {
  Variables<D> loss;
  Lanes work;
};

/// What a step reads and writes, and how each value follows from the others.
template <int D>
struct Step {
  Slabs<D> before, after;
  Slabs<D> halfway, fluxes[D];  ///< A GPU keeps only the first of the fluxes, and these only for tracers.
  Slab
      repairs;  ///< Not zero in cells whose faces take the safe flux. Null in the usual step, which has none.
  IdealGas gas;
  double inverse_spacing[3], gravity[3], dt;
  int behind_wall[3]
                 [2];  ///< The index of the ghost next to each wall. Other sides have one that no cell has.

  KARPOS_INLINE Variables<D> primitive(const Cursor<D>& cell) const {
    return to_primitive(before(cell), gas);
  }

  /// Hancock's half step, by the primitive form of the equations. `slope_along(axis)` gives the half slopes.
  template <class SlopeAlong>
  KARPOS_INLINE Variables<D> predicted(const Cursor<D>& cell, const Variables<D>& own,
                                       const SlopeAlong& slope_along) const {
    constexpr int last = D + 1;
    const Lanes inverse_density = ordinary_inverse(own[0]);
    Variables<D> fall{};
    for_constant<D>([&](auto axis) KARPOS_INLINED {
      constexpr int d = decltype(axis)::value;
      const Variables<D> slope = slope_along(axis);
      auto rate = Variables<D>::each([&](int index) KARPOS_INLINED { return own[d + 1] * slope[index]; });
      rate[0] = fma(own[0], slope[d + 1], rate[0]);
      rate[d + 1] = fma(inverse_density, slope[last], rate[d + 1]);
      rate[last] = fma(Lanes(gas.gamma) * own[last], slope[d + 1], rate[last]);
      const Lanes scale(dt * inverse_spacing[d]);
      fall = Variables<D>::each([&](int index)
                                    KARPOS_INLINED { return add_along<d>(fall[index], scale, rate[index]); });
    });
    auto later = Variables<D>::each([&](int index) KARPOS_INLINED { return own[index] - fall[index]; });
    for_constant<D>([&](auto axis) KARPOS_INLINED {
      if (gravity[axis] == 0) return;
      // Behind a wall the pull is mirrored like all else, so that nothing crosses the wall.
      const Lanes index = Lanes(cell.index[axis]) + (axis == 0 ? lane_numbers<Lanes>() : Lanes(0)),
                  gain(dt / 2 * gravity[axis]);
      later[axis + 1] +=
          select(index == Lanes(behind_wall[axis][0]) || index == Lanes(behind_wall[axis][1]), -gain, gain);
    });
    return later;
  }

  /// The gas on a cell's upper (1) or lower (-1) face half a step on; the cell's own, if that is negative.
  template <int side>
  KARPOS_INLINE Variables<D> on_face(const Cursor<D>& cell, const Variables<D>& centre,
                                     const Variables<D>& rise) const {
    const auto face = Variables<D>::each([&](int index) KARPOS_INLINED {
      return side > 0 ? centre[index] + rise[index] : centre[index] - rise[index];
    });
    const auto is_positive = face[0] > Lanes(0) && face[D + 1] >= Lanes(0);
    if (!any(!is_positive)) [[likely]]
      return face;
    const auto own = primitive(cell);
    return Variables<D>::each([&](int index)
                                  KARPOS_INLINED { return select(is_positive, face[index], own[index]); });
  }

  template <int axis>
  KARPOS_INLINE auto is_repaired(const Cursor<D>& face) const {
    return face.moved(axis, -1)[repairs] + face[repairs] > Lanes(0);
  }

  template <int axis>
  KARPOS_INLINE Variables<D> flux(const Cursor<D>& face, const Variables<D>& left,
                                  const Variables<D>& right) const {
    const auto sharp = hllc<axis>(left, right, gas);
    if (repairs.origin == nullptr || !any(is_repaired<axis>(face))) [[likely]]
      return sharp;
    const auto safe = hll<axis>(primitive(face.moved(axis, -1)), primitive(face), gas);
    return Variables<D>::each(
        [&](int index) KARPOS_INLINED { return select(is_repaired<axis>(face), safe[index], sharp[index]); });
  }

  /// Counts the fluxes on a cell's two faces. The axes go in order, and the first starts the balance.
  template <int axis>
  KARPOS_INLINE void count(Balance<D>& balance, const Variables<D>& lower, const Variables<D>& upper) const {
    const Lanes scale(dt * inverse_spacing[axis]),
        work = Lanes(dt / 2 * gravity[axis]) * (upper[0] + lower[0]);
    balance.loss = Variables<D>::each([&](int index) KARPOS_INLINED {
      return add_along<axis>(balance.loss[index], scale, upper[index] - lower[index]);
    });
    balance.work = axis == 0 ? work : balance.work + work;
  }

  /// Gravity works on the mass that crosses the faces, so the energy with the potential is conserved. In cold
  /// gas that work can fall short of the kinetic energy gained, so a repaired cell takes just the latter.
  KARPOS_INLINE void update(const Cursor<D>& cell, const Balance<D>& balance) const {
    const auto old = before(cell);
    const auto coasting =
        Variables<D>::each([&](int index) KARPOS_INLINED { return old[index] - balance.loss[index]; });
    auto next = coasting;
    for_constant<D>([&](auto axis) KARPOS_INLINED {
      next[axis + 1] = fma(Lanes(dt / 2 * gravity[axis]), old[0] + next[0], next[axis + 1]);
    });
    next[D + 1] +=
        repairs.origin == nullptr
            ? balance.work
            : select(cell[repairs] > Lanes(0), kinetic_energy(next) - kinetic_energy(coasting), balance.work);
    after.set(cell, next);
  }
};

}  // namespace karpos::hydro::godunov
