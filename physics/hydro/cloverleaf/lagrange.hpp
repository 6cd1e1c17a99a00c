#pragma once

// The Lagrangian phase of the CloverLeaf scheme: density and energy in cells, velocity on nodes.
// Volumes are in units of one cell. Oddities that change the reference's answer are kept, and marked.
#include "hydro/gas.hpp"
#include "hydro/limit.hpp"
#include "parallel/ordinary.hpp"

namespace karpos::hydro::cloverleaf {

template <int D>
struct Flow {
  Slab density, energy;  ///< The energy is internal, and per mass.
  Slab velocity[D];
};

/// The mean of a node quantity on a cell's lower face along `axis`.
template <int axis, int D, class T>
KARPOS_INLINE T face_mean(const Cursor<D, T>& cell, const Slab& nodes) {
  return cell.template mean_over_corners<axis, 1>(nodes);
}

template <int axis, int D>
KARPOS_INLINE Lanes across_cell(const Cursor<D>& cell, const Slab& nodes) {
  return face_mean<axis>(cell.moved(axis, 1), nodes) - face_mean<axis>(cell, nodes);
}

struct SafetyFactors {
  double sound, flow, divergence;
};

/// Stores the artificial viscosity q, and returns the cell's limit on the step.
template <int D>
struct Viscosity {
  static constexpr bool reads_neighbours = true;
  Flow<D> flow;
  Slab viscosity;
  IdealGas gas;
  double spacing[3], inverse_spacing[3], inverse_shortest;
  SafetyFactors inverse_safety;

  KARPOS_INLINE CellLimit operator()(const Cursor<D>& cell) const {
    const Lanes zero(0), tiny(1e-16);
    const auto pressure = [&](const Cursor<D>& at)
                              KARPOS_INLINED { return gas.pressure(at[flow.density] * at[flow.energy]); };
    Lanes gradient[D], gradient_squared = zero, floored_squared = zero, steepest = zero;
    for_constant<D>([&](auto axis) KARPOS_INLINED {
      gradient[axis] =
          Lanes(inverse_spacing[axis] / 2) * (pressure(cell.moved(axis, 1)) - pressure(cell.moved(axis, -1)));
      const Lanes floored = max(abs(gradient[axis]), tiny);
      gradient_squared += gradient[axis] * gradient[axis];
      floored_squared += floored * floored;
      steepest = max(steepest, Lanes(inverse_spacing[axis]) * floored);
    });
    Lanes strain = zero, divergence = zero, compression = zero, largest = zero;
    for_constant<D>([&](auto along) KARPOS_INLINED {
      for_constant<D>([&](auto component) KARPOS_INLINED {
        const Lanes change = across_cell<decltype(along)::value>(cell, flow.velocity[component]);
        strain += gradient[component] * gradient[along] * (Lanes(inverse_spacing[along]) * change);
        if (component != along) return;
        divergence += Lanes(inverse_spacing[along]) * change;
        // Oddity: in 2D the test for compression weights each axis by h^2.
        const Lanes part = Lanes(D == 2 ? spacing[along] : inverse_spacing[along]) * change;
        compression += part;
        largest = max(largest, abs(part));
      });
    });
    // Beside a point blast the parts cancel by symmetry, and rounding must not switch q on there.
    const auto is_compressed = compression < Lanes(-1e-13) * largest;
    // q = 2 rho (l lambda)^2, with lambda the strain rate along the pressure gradient and l the cell's length
    // there.
    const Lanes ratio = ordinary_quotient(strain, max(gradient_squared, tiny) * steepest);
    const Lanes q_over_density =
        select(strain <= zero && is_compressed, Lanes(2) * floored_squared * ratio * ratio, zero);
    const Lanes density = cell[flow.density], energy = cell[flow.energy];

    const Lanes speed = ordinary_sqrt(
        max(gas.sound_speed_squared(gas.pressure(energy)) + Lanes(2) * q_over_density, tiny * tiny));
    const Lanes slowest(D == 2 ? 0.5e-16 : 0.25e-5);
    CellLimit limit{zero, zero};
    limit.include(Lanes(inverse_safety.sound * inverse_shortest) * speed, Cause::sound);
    for_constant<D>([&](auto axis) KARPOS_INLINED {
      constexpr int d = decltype(axis)::value;
      const Lanes fastest = max(abs(face_mean<d>(cell, flow.velocity[d])),
                                abs(face_mean<d>(cell.moved(d, 1), flow.velocity[d])));
      limit.include(Lanes(inverse_safety.flow) * max(Lanes(inverse_spacing[d]) * fastest, slowest),
                    flow_along(d));
    });
    limit.include(Lanes(inverse_safety.divergence) * (D == 2 ? -divergence : max(abs(divergence), slowest)),
                  Cause::divergence);
    limit.mark_unphysical_unless(density > zero && energy >= zero &&
                                 density + energy + abs(divergence) < Lanes(+unphysical_rate));
    cell.set(viscosity, density * q_over_density);
    return limit;
  }
};

/// The pressure half a step on, plus q.
template <int D>
struct Predict {
  Flow<D> flow;
  Slab viscosity, stress;
  IdealGas gas;
  double inverse_spacing[3], dt;

  KARPOS_INLINE void operator()(const Cursor<D>& cell) const {
    Lanes expansion(0);
    for_constant<D>([&](auto axis) KARPOS_INLINED {
      expansion += Lanes(dt / 2 * inverse_spacing[axis]) *
                   across_cell<decltype(axis)::value>(cell, flow.velocity[axis]);
    });
    const Lanes internal = cell[flow.density] * cell[flow.energy], q = cell[viscosity];
    cell.set(stress, gas.pressure(ordinary_quotient(internal - (gas.pressure(internal) + q) * expansion,
                                                    Lanes(1) + expansion)) +
                         q);
  }
};

/// w* = w - dt grad(stress) / density. Oddity: a node on a wall moves like any other.
template <int D>
struct Accelerate {
  Flow<D> flow, moved;
  Slab stress;
  double inverse_spacing[3], dt;

  KARPOS_INLINE void operator()(const Cursor<D>& node) const {
    const Lanes impulse = ordinary_quotient(Lanes(dt), node.template mean_over_corners<D, -1>(flow.density));
    Lanes velocity[D];
    for_constant<D>([&](auto axis) KARPOS_INLINED {
      constexpr int d = decltype(axis)::value;
      const Lanes jump = node.template mean_over_corners<d, -1>(stress) -
                         node.moved(d, -1).template mean_over_corners<d, -1>(stress);
      velocity[d] = node[flow.velocity[d]] - Lanes(inverse_spacing[d]) * impulse * jump;
    });
    for_constant<D>([&](auto axis) KARPOS_INLINED { node.set(moved.velocity[axis], velocity[axis]); });
  }
};

/// The volume that each face sweeps, and the density and energy of the moved cell.
template <int D>
struct Correct {
  Flow<D> flow, moved;
  Slab stress, swept[D];
  double inverse_spacing[3], dt;
  double skew[3];  ///< Along the input's z, 1 if its x is the next axis in memory and -1 if not. Else 0.

  KARPOS_INLINE void operator()(const Cursor<D>& cell) const {
    Lanes expansion(0), lower[D];
    for_constant<D>([&](auto axis) KARPOS_INLINED {
      constexpr int d = decltype(axis)::value;
      const Lanes scale(dt / 2 * inverse_spacing[d]);
      const auto volume = [&](const Cursor<D>& face) KARPOS_INLINED {
        return scale * (face_mean<d>(face, flow.velocity[d]) + face_mean<d>(face, moved.velocity[d]));
      };
      lower[d] = volume(cell);
      expansion += volume(cell.moved(d, 1)) - lower[d];
      // Oddity: for the remap along z, the old velocity of one corner stands in for another's.
      if (D == 3 && skew[d] != 0) {
        lower[d] +=
            scale * Lanes(0.25 * skew[d]) *
            (cell.moved((d + 1) % 3, 1)[flow.velocity[d]] - cell.moved((d + 2) % 3, 1)[flow.velocity[d]]);
      }
    });
    const Lanes density = cell[flow.density],
                energy = cell[flow.energy] - ordinary_quotient(cell[stress] * expansion, density);
    cell.set(moved.density, ordinary_quotient(density, Lanes(1) + expansion));
    cell.set(moved.energy, energy);
    for_constant<D>([&](auto axis) KARPOS_INLINED { cell.set(swept[axis], lower[axis]); });
  }
};

}  // namespace karpos::hydro::cloverleaf
