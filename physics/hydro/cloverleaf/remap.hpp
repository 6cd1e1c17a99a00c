#pragma once

// The remap of the CloverLeaf scheme back onto the fixed grid, one axis at a time.
#include "hydro/cloverleaf/lagrange.hpp"

namespace karpos::hydro::cloverleaf {

/// A quantity as it crosses between `values[1]` and `values[2]`, from four values in a line.
struct Upwind {
  Lanes donor, slope;

  /// `courant` is the share of the donor that crosses.
  template <class Mask>
  KARPOS_INLINE Upwind(const Lanes* values, Mask is_forward, Lanes courant)
      : donor(select(is_forward, values[1], values[2])) {
    const Lanes behind = donor - select(is_forward, values[0], values[3]),
                ahead = select(is_forward, values[2], values[1]) - donor;
    const Lanes blend =
        Lanes(1.0 / 6) * ((Lanes(1) + courant) * abs(behind) + (Lanes(2) - courant) * abs(ahead));
    slope = select(behind * ahead > Lanes(0), copysign(min(min(abs(behind), abs(ahead)), blend), ahead),
                   Lanes(0));
  }

  KARPOS_INLINE Lanes carried(Lanes share) const { return donor + (Lanes(1) - share) * slope; }
};

/// What one sweep reads and writes. `to_come` has a bit for each axis that is still to be swept.
template <int D, int axis, int to_come>
struct Sweep {
  Flow<D> before, after;
  Slab swept[D], mass_flux;
  double dt;  ///< Unused: the swept volumes hold it.

  /// A cell's volume after this sweep: it is still changed by the axes to come.
  KARPOS_INLINE Lanes volume_after(const Cursor<D>& cell) const {
    Lanes volume(1);
    for_constant<D>([&](auto other) KARPOS_INLINED {
      if ((to_come >> other & 1) != 0) volume += cell.moved(other, 1)[swept[other]] - cell[swept[other]];
    });
    return volume;
  }

  KARPOS_INLINE Lanes volume_before(const Cursor<D>& cell) const {
    return volume_after(cell) + (cell.moved(axis, 1)[swept[axis]] - cell[swept[axis]]);
  }

  /// The values from two places before to two after.
  KARPOS_INLINE static void load_line(const Cursor<D>& at, const Slab& slab, Lanes* line) {
    for_constant<5>([&](auto place) KARPOS_INLINED { line[place] = at.moved(axis, place - 2)[slab]; });
  }
};

template <int D, int axis, int to_come>
struct RemapCells : Sweep<D, axis, to_come> {
  KARPOS_INLINE void operator()(const Cursor<D>& cell) const {
    Lanes density[5], energy[5], volume[3], mass_through[2], energy_through[2];
    this->load_line(cell, this->before.density, density);
    this->load_line(cell, this->before.energy, energy);
    for_constant<3>([&](auto place)
                        KARPOS_INLINED { volume[place] = this->volume_before(cell.moved(axis, place - 1)); });
    for_constant<2>([&](auto face) KARPOS_INLINED {
      const Lanes crossing = cell.moved(axis, face)[this->swept[axis]];
      const auto is_forward = crossing > Lanes(0);
      const Lanes donor = select(is_forward, density[face + 1], density[face + 2]);
      const Lanes inverse_mass = ordinary_inverse(donor * select(is_forward, volume[face], volume[face + 1]));
      const Lanes courant = abs(crossing) * donor * inverse_mass;
      mass_through[face] = crossing * Upwind(density + face, is_forward, courant).carried(courant);
      energy_through[face] =
          mass_through[face] *
          Upwind(energy + face, is_forward, courant).carried(abs(mass_through[face]) * inverse_mass);
    });
    const Lanes old_mass = density[2] * volume[1], mass = old_mass + (mass_through[0] - mass_through[1]);
    const Lanes new_density = to_come == 0 ? mass : ordinary_quotient(mass, this->volume_after(cell));
    cell.set(this->after.density, new_density);
    cell.set(this->after.energy,
             ordinary_quotient(energy[2] * old_mass + (energy_through[0] - energy_through[1]), mass));
    cell.set(this->mass_flux, mass_through[0]);
  }
};

template <int D, int axis, int to_come>
struct RemapNodes : Sweep<D, axis, to_come> {
  KARPOS_INLINE void operator()(const Cursor<D>& node) const {
    // Sums over the cells that touch the line of nodes. The factor that would make them means cancels.
    Lanes cell_mass[4], face_flux[5], link[4], old_mass[3];
    for_constant<4>([&](auto place) KARPOS_INLINED {
      cell_mass[place] = node.moved(axis, place - 2)
                             .template sum_over_corners<axis, -1>([&](const Cursor<D>& cell) KARPOS_INLINED {
                               return cell[this->after.density] * this->volume_after(cell);
                             });
    });
    for_constant<5>([&](auto place) KARPOS_INLINED {
      face_flux[place] = node.moved(axis, place - 2)
                             .template sum_over_corners<axis, -1>(
                                 [&](const Cursor<D>& face) KARPOS_INLINED { return face[this->mass_flux]; });
    });
    // link[n] is the mass that passes from node n - 2 to node n - 1, and old_mass[n] is that of node n - 1.
    for_constant<4>([&](auto place)
                        KARPOS_INLINED { link[place] = face_flux[place] + face_flux[place + 1]; });
    for_constant<3>([&](auto place) KARPOS_INLINED {
      old_mass[place] = cell_mass[place] + cell_mass[place + 1] + (link[place + 1] - link[place]);
    });

    const auto lower_forward = link[1] >= Lanes(0), upper_forward = link[2] >= Lanes(0);
    const Lanes lower_courant =
        ordinary_quotient(abs(link[1]), select(lower_forward, old_mass[0], old_mass[1]));
    const Lanes upper_courant =
        ordinary_quotient(abs(link[2]), select(upper_forward, old_mass[1], old_mass[2]));
    const Lanes inverse_mass = ordinary_inverse(cell_mass[1] + cell_mass[2]);
    Lanes velocity[D];
    for_constant<D>([&](auto component) KARPOS_INLINED {
      Lanes line[5];
      this->load_line(node, this->before.velocity[component], line);
      const Lanes in = link[1] * Upwind(line, lower_forward, lower_courant).carried(lower_courant);
      const Lanes out = link[2] * Upwind(line + 1, upper_forward, upper_courant).carried(upper_courant);
      velocity[component] = (line[2] * old_mass[1] + (in - out)) * inverse_mass;
    });
    for_constant<D>([&](auto component)
                        KARPOS_INLINED { node.set(this->after.velocity[component], velocity[component]); });
  }
};

}  // namespace karpos::hydro::cloverleaf
