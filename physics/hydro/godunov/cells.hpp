#pragma once

// Kernels of the Godunov scheme that look at one cell: its limit, the start, and what is measured.
#include "hydro/godunov/step.hpp"
#include "hydro/limit.hpp"

namespace karpos::hydro::godunov {

/// The rate is the sum over the axes of (|w| + c) / h, over the CFL number. The cause is its largest part.
template <int D>
struct CourantLimit {
  Slabs<D> state;
  Slab repairs;
  bool may_repair;
  IdealGas gas;
  double scale[3];  ///< 1 / (cfl h)

  KARPOS_INLINE CellLimit operator()(const Cursor<D>& cell) const {
    const auto conserved = state(cell), own = to_primitive(conserved, gas);
    const Lanes sound = sqrt(gas.sound_speed_squared(own[D + 1] * ordinary_inverse(own[0])));
    CellLimit limit{Lanes(-1), Lanes(0)};
    limit.include(Lanes(scale[0] + scale[1] + scale[2]) * sound, Cause::sound);
    Lanes total(0);
    for_constant<D>([&](auto axis) KARPOS_INLINED {
      limit.include(Lanes(scale[axis]) * abs(own[axis + 1]), flow_along(axis));
      total += Lanes(scale[axis]) * (abs(own[axis + 1]) + sound);
    });
    limit.rate = total;
    const auto is_healthy = is_physical(conserved);
    if (!may_repair) {
      limit.mark_unphysical_unless(is_healthy);
      return limit;
    }
    limit.replace_unless(is_healthy, Lanes(+repair_rate), Cause::needs_repair);
    if (repairs.origin != nullptr) limit.mark_unphysical_unless(is_healthy || cell[repairs] == Lanes(0));
    return limit;
  }
};

template <int D>
struct MarkForRepair {
  Slabs<D> state;
  Slab repairs;

  KARPOS_INLINE void operator()(const Cursor<D, double>& cell) const {
    if (!is_physical(state(cell))) cell.set(repairs, 1);
  }
};

/// Between conserved and primitive variables, tracers included; the two fields may be the same one.
template <int D, bool makes_conserved>
struct ChangeVariables {
  Slabs<D> from, to;
  int tracers, pitch;
  IdealGas gas;
  bool from_energy;  ///< The last primitive is the energy per mass, not the pressure.

  KARPOS_INLINE void operator()(const Cursor<D, double>& cell) const {
    auto own = from(cell);
    if (from_energy) own[D + 1] = gas.pressure(own[0] * own[D + 1]);
    auto changed = makes_conserved ? to_conserved(own, gas) : to_primitive(own, gas);
    // An error message should show a negative pressure as it is.
    if (!makes_conserved && !is_physical(own))
      changed[D + 1] = gas.pressure(own[D + 1] - kinetic_energy(own));
    to.set(cell, changed);
    for (int tracer = 1; tracer <= tracers; ++tracer) {
      const double amount = cell.address(from.slabs[D + 1])[std::int64_t{tracer} * pitch];
      cell.address(to.slabs[D + 1])[std::int64_t{tracer} * pitch] =
          makes_conserved ? amount * own[0] : amount / own[0];
    }
  }
};

/// Adds to the energy of the cells whose centres lie in a ball, and counts them.
template <int D>
struct Deposit {
  Slab energy;
  double first_centre[3],
      spacing[3];    ///< The first is that of local cell 0, from the ball's centre, in cells.
  double period[3];  ///< In cells; 0 along an axis that does not wrap.
  double radius_squared, amount;

  KARPOS_INLINE Kokkos::Array<double, 1> operator()(const Cursor<D, double>& cell) const {
    double squared = 0;
    for (int axis = 0; axis < D; ++axis) {
      const double direct = abs(first_centre[axis] + cell.index[axis]);
      const double distance = min(direct, abs(period[axis] - direct)) * spacing[axis];
      squared += distance * distance;
    }
    if (squared > radius_squared) return {0};
    cell.set(energy, cell[energy] + amount);
    return {1};
  }
};

/// Mass, momenta, internal energy and kinetic energy, per volume.
template <int D>
struct CellTotals {
  Slabs<D> state;

  KARPOS_INLINE Kokkos::Array<double, D + 3> operator()(const Cursor<D, double>& cell) const {
    const auto own = state(cell);
    Kokkos::Array<double, D + 3> terms{};
    for_constant<D + 1>([&](auto index) KARPOS_INLINED { terms[+index] = own[index]; });
    terms[D + 2] = kinetic_energy(own);
    terms[D + 1] = own[D + 1] - terms[D + 2];
    return terms;
  }
};

template <int D>
struct CellValue {
  Slab slab;

  KARPOS_INLINE Kokkos::Array<double, 1> operator()(const Cursor<D, double>& cell) const {
    return {cell[slab]};
  }
};

}  // namespace karpos::hydro::godunov
