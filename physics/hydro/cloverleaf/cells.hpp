#pragma once

// Kernels of the CloverLeaf scheme that run outside the step: the start, and what is measured.
#include "hydro/cloverleaf/lagrange.hpp"
#include "hydro/cloverleaf/states.hpp"

namespace karpos::hydro::cloverleaf {

/// A member cell takes a state's density and energy, and all its nodes take the velocity.
template <int D>
struct Paint {
  Flow<D> flow;
  Kokkos::View<const PaintedState*> states;
  Block nodes;
  double origin[3], spacing[3];

  KARPOS_INLINE bool is_member(const PaintedState& state, const Cursor<D, double>& cell) const {
    const auto indices = nodes.given(nodes.x.begin + cell.index[0], nodes.y.begin + cell.index[1],
                                     nodes.z.begin + cell.index[2]);
    double squared = 0;
    for (int axis = 0; axis < D; ++axis) {
      const int index = indices[axis];
      if (index < state.first[axis] || index > state.last[axis]) return false;
      const double distance =
          ((origin[axis] + spacing[axis] * index) + (origin[axis] + spacing[axis] * (index + 1))) / 2 -
          state.centre[axis];
      squared += distance * distance;
    }
    return sqrt(squared) <= state.radius;
  }

  KARPOS_INLINE void operator()(const Cursor<D, double>& at) const {
    for (std::size_t index = 0; index < states.size(); ++index) {
      const PaintedState& state = states(index);
      if (is_member(state, at)) {
        at.set(flow.density, state.density);
        at.set(flow.energy, state.energy);
      }
      if (at.template sum_over_corners<D, -1>([&](const Cursor<D, double>& cell) KARPOS_INLINED {
            return is_member(state, cell) ? 1.0 : 0.0;
          }) == 0)
        continue;
      for (int axis = 0; axis < D; ++axis) at.set(flow.velocity[axis], state.velocity[axis]);
    }
  }
};

/// Turns a pressure that was sampled into the energy's place into that energy.
template <int D>
struct EnergyFromPressure {
  Flow<D> flow;
  IdealGas gas;

  KARPOS_INLINE void operator()(const Cursor<D, double>& cell) const {
    cell.set(flow.energy, cell[flow.energy] / gas.pressure(cell[flow.density]));
  }
};

/// Mass, internal energy and kinetic energy, per volume.
template <int D>
struct CellTotals {
  Flow<D> flow;

  KARPOS_INLINE Kokkos::Array<double, 3> operator()(const Cursor<D, double>& cell) const {
    const double speeds =
        cell.template sum_over_corners<D, 1>([&](const Cursor<D, double>& node) KARPOS_INLINED {
          double squared = 0;
          for_constant<D>([&](auto axis) KARPOS_INLINED {
            squared += node[flow.velocity[axis]] * node[flow.velocity[axis]];
          });
          return squared;
        });
    const double density = cell[flow.density];
    return {density, density * cell[flow.energy], density * speeds / (2 << D)};
  }
};

template <int D>
struct Primitives {
  Flow<D> flow;
  Slab result[D + 2];
  IdealGas gas;

  KARPOS_INLINE void operator()(const Cursor<D, double>& cell) const {
    cell.set(result[0], cell[flow.density]);
    for_constant<D>([&](auto axis) KARPOS_INLINED {
      cell.set(result[axis + 1], cell.template mean_over_corners<D, 1>(flow.velocity[axis]));
    });
    cell.set(result[D + 1], gas.pressure(cell[flow.density] * cell[flow.energy]));
  }
};

}  // namespace karpos::hydro::cloverleaf
