#pragma once

// The step on a CPU, which finds each value once and keeps it in a ring.
#include "hydro/godunov/step.hpp"

namespace karpos::hydro::godunov {

template <int D>
struct RingStep : Step<D> {
  Slabs<D> primitives, slopes[D];
};

template <int D>
struct Convert : RingStep<D> {
  KARPOS_INLINE void operator()(const Cursor<D>& cell) const {
    this->primitives.set(cell, this->primitive(cell));
  }
};

template <int D>
struct Predict : RingStep<D> {
  KARPOS_INLINE void operator()(const Cursor<D>& cell) const {
    const Slabs<D>& gas_in = this->primitives;
    const auto own = gas_in(cell);
    this->halfway.set(cell, this->predicted(cell, own, [&](auto axis) KARPOS_INLINED {
      const auto slope = half_slopes(gas_in(cell.moved(axis, -1)), own, gas_in(cell.moved(axis, 1)));
      this->slopes[axis].set(cell, slope);
      return slope;
    }));
  }
};

template <int D, int axis>
struct FindFluxes : RingStep<D> {
  template <int side>
  KARPOS_INLINE Variables<D> gas_of(const Cursor<D>& cell) const {
    return this->template on_face<side>(cell, this->halfway(cell), this->slopes[axis](cell));
  }

  KARPOS_INLINE void operator()(const Cursor<D>& face) const {
    this->fluxes[axis].set(
        face, this->template flux<axis>(face, gas_of<1>(face.moved(axis, -1)), gas_of<-1>(face)));
  }
};

template <int D>
struct Update : Step<D> {
  KARPOS_INLINE void operator()(const Cursor<D>& cell) const {
    Balance<D> balance{};
    for_constant<D>([&](auto axis) KARPOS_INLINED {
      this->template count<decltype(axis)::value>(balance, this->fluxes[axis](cell),
                                                  this->fluxes[axis](cell.moved(axis, 1)));
    });
    this->update(cell, balance);
  }
};

}  // namespace karpos::hydro::godunov
