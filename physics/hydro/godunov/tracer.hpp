#pragma once

#include "hydro/godunov/step.hpp"

namespace karpos::hydro::godunov {

/// A tracer rides on the mass flux, with the upwind cell's share at the face half a step on.
template <int D>
struct CarryTracer : Step<D> {
  Slab tracer_before, tracer_after;  ///< Density times share.

  KARPOS_INLINE Lanes share(const Cursor<D>& cell) const {
    return ordinary_quotient(cell[tracer_before], cell[this->before.slabs[0]]);
  }

  /// `mass_flux` is that of the face. The result lies among the shares of the cell and its neighbours, and
  /// so does the share of what stays behind, which matters where most of a cell's mass leaves in one step.
  template <int axis, int side>
  KARPOS_INLINE Lanes share_on_face(const Cursor<D>& cell, Lanes mass_flux) const {
    const Lanes own = share(cell), density = cell[this->before.slabs[0]];
    Lanes change(0), lowest = own, highest = own, leaving(0);
    for_constant<D>([&](auto along) KARPOS_INLINED {
      constexpr int d = decltype(along)::value;
      const Lanes lower = share(cell.moved(d, -1)), upper = share(cell.moved(d, 1)),
                  rise = half_slope(lower, own, upper);
      const Lanes scale(this->dt * this->inverse_spacing[d]),
          courant = scale * cell[this->halfway.slabs[d + 1]];
      change += (Lanes(d == axis ? side : 0) - courant) * rise;
      lowest = min(lowest, min(lower, upper));
      highest = max(highest, max(lower, upper));
      // The mass that the cell's own gas carries out along this axis.
      const Slab& densities = this->before.slabs[0];
      const Lanes carried =
          abs(courant) * cell[this->halfway.slabs[0]] +
          courant * half_slope(cell.moved(d, -1)[densities], density, cell.moved(d, 1)[densities]);
      leaving += d == axis ? max(carried, scale * abs(mass_flux)) : carried;
    });
    const Lanes staying_per_leaving =
        ordinary_quotient(max(density - leaving, Lanes(0)), max(leaving, Lanes(1e-30) * density));
    const Lanes room_above = highest - own, room_below = own - lowest;
    return own + max(-min(room_below, staying_per_leaving * room_above),
                     min(change, min(room_above, staying_per_leaving * room_below)));
  }

  template <int axis>
  KARPOS_INLINE Lanes tracer_flux(const Cursor<D>& face) const {
    const Cursor<D> left = face.moved(axis, -1);
    const Lanes mass = face[this->fluxes[axis].slabs[0]];
    const Lanes sharp =
        select(mass > Lanes(0), share_on_face<axis, 1>(left, mass), share_on_face<axis, -1>(face, mass));
    if (this->repairs.origin == nullptr) return mass * sharp;
    return mass * select(this->template is_repaired<axis>(face),
                         select(mass > Lanes(0), share(left), share(face)), sharp);
  }

  KARPOS_INLINE void operator()(const Cursor<D>& cell) const {
    Lanes loss(0);
    for_constant<D>([&](auto axis) KARPOS_INLINED {
      constexpr int d = decltype(axis)::value;
      loss += Lanes(this->dt * this->inverse_spacing[d]) *
              (tracer_flux<d>(cell.moved(d, 1)) - tracer_flux<d>(cell));
    });
    cell.set(tracer_after, cell[tracer_before] - loss);
  }
};

}  // namespace karpos::hydro::godunov
