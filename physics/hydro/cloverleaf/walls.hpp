#pragma once

#include "hydro/cloverleaf/lagrange.hpp"
#include "hydro/ghosts.hpp"

namespace karpos::hydro::cloverleaf {

/// The reflecting walls of the CloverLeaf scheme, for each place at which a quantity can sit.
template <int D>
struct Walls {
  Extent cells;

  void reflect_cells(Ghosts<D>& ghosts, const Slab& slab) const {
    for (int axis = 0; axis < D; ++axis) ghosts.add(slab, axis, {cells[axis], mirror(1), mirror(1)});
  }

  void reflect_thermodynamics(Ghosts<D>& ghosts, const Flow<D>& flow) const {
    reflect_cells(ghosts, flow.density);
    reflect_cells(ghosts, flow.energy);
  }

  void reflect_velocity(Ghosts<D>& ghosts, const Flow<D>& flow) const {
    for (int axis = 0; axis < D; ++axis) {
      for (int component = 0; component < D; ++component) {
        ghosts.add(flow.velocity[component], axis, about_end_nodes(axis, component == axis ? -1 : 1));
      }
    }
  }

  /// Oddity: across its faces, a flux is mirrored about the end cells, one cell off the wall.
  void reflect_flux(Ghosts<D>& ghosts, const Slab& slab, int normal) const {
    for (int axis = 0; axis < D; ++axis) {
      ghosts.add(slab, axis,
                 axis == normal ? about_end_nodes(axis, -1)
                                : GhostRule{cells[axis], mirror(1), mirror(1), 0, 2 * cells[axis] - 2});
    }
  }

 private:
  static GhostRule::Side mirror(double sign) { return {GhostRule::Side::Kind::mirror, sign}; }
  GhostRule about_end_nodes(int axis, double sign) const {
    return {cells[axis] + 1, mirror(sign), mirror(sign), 0, 2 * cells[axis]};
  }
};

}  // namespace karpos::hydro::cloverleaf
