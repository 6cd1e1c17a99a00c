#pragma once

// Charges on the part of the mesh that a rank's atoms can touch.
#include "md/forces/term.hpp"
#include "parallel/block.hpp"
#include "parallel/number.hpp"

namespace karpos::md {

/// A run of mesh points along an axis, which may pass its end. They are stored in rising order.
struct BrickAxis {
  int points = 0, first = 0, count = 0;

  KARPOS_INLINE int wrapped() const { return max(0, first + count - points); }
  KARPOS_INLINE int place(int point) const { return point < wrapped() ? point : point - first + wrapped(); }
  int point(int place) const { return place < wrapped() ? place : place + first - wrapped(); }

  friend bool operator==(const BrickAxis&, const BrickAxis&) = default;
};

using Brick = Vector<BrickAxis>;

struct Charge {
  int atom;
  double charge;
};

/// The B-spline weights of the nearest `order` points along an axis, and their places in a brick.
template <int order>
struct Stencil {
  double weights[order];
  int places[order];

  KARPOS_INLINE Stencil(double fraction, const BrickAxis& axis) {
    const double start = fraction * axis.points - 0.5 * order, below = ::floor(start), past = start - below;
    weights[0] = 1;
    KARPOS_UNROLL
    for (int raised = 1; raised < order; ++raised) {
      KARPOS_UNROLL
      for (int node = raised; node >= 0; --node) {
        const double from_below = node > 0 ? (past + (raised - node)) * weights[node > 0 ? node - 1 : 0] : 0;
        weights[node] =
            (from_below + (node < raised ? (node + 1 - past) * weights[node] : 0)) * (1.0 / raised);
      }
    }
    int point = static_cast<int>(below) + 1;
    while (point < 0) point += axis.points;
    KARPOS_UNROLL
    for (int node = 0; node < order; ++node, ++point) {
      while (point >= axis.points) point -= axis.points;
      places[node] = axis.place(point);
    }
  }
};

/// On a GPU, so many threads share a charge. Each takes the points of one height, so that they touch memory
/// side by side.
inline constexpr int threads_of_charge = on_gpu ? 8 : 1;

/// A rank's charges and its brick.
struct ChargeView {
  const Charge* charges;
  int count;
  const Vec* positions;
  Vec inverse_lengths;
  Brick brick;

  template <int order>
  KARPOS_INLINE Stencil<order> stencil(const Charge& charge, int axis) const {
    return {positions[charge.atom][axis] * inverse_lengths[axis] + 0.5, brick[axis]};
  }

  /// Calls `visit(place, weight)` for the points around a charge that lie in some planes of the brick, and
  /// are the share of this one of its threads.
  template <int order, class Visit>
  KARPOS_INLINE void for_each_point(const Charge& charge, Interval planes, int thread,
                                    const Visit& visit) const {
    const auto x = stencil<order>(charge, 0);
    bool touches = false;
    KARPOS_UNROLL
    for (int i = 0; i < order; ++i) touches |= planes.contains(x.places[i]);
    if (!touches) return;
    const auto y = stencil<order>(charge, 1), z = stencil<order>(charge, 2);
    constexpr int heights = on_gpu ? 1 : order;
    auto own = z;
    if constexpr (on_gpu) {
      if (thread >= order) return;
      KARPOS_UNROLL
      for (int k = 1; k < order; ++k) {
        own.places[0] = k == thread ? z.places[k] : own.places[0];
        own.weights[0] = k == thread ? z.weights[k] : own.weights[0];
      }
    }
    for (int i = 0; i < order; ++i) {
      if (!on_gpu && !planes.contains(x.places[i])) continue;
      for (int j = 0; j < order; ++j) {
        const int row = (x.places[i] * brick.y.count + y.places[j]) * brick.z.count;
        KARPOS_UNROLL
        for (int k = 0; k < heights; ++k)
          visit(row + own.places[k], x.weights[i] * y.weights[j] * own.weights[k]);
      }
    }
  }
};

/// Sums in fixed point, so that their order does not matter. A CPU thread takes planes.
template <int order>
struct Spread {
  ChargeView view;
  double scale;
  int threads;
  std::int64_t* density;

  KARPOS_INLINE void operator()(int item) const {
    const Interval planes = Interval::share(view.brick.x.count, on_gpu ? 1 : threads, on_gpu ? 0 : item);
    const int first = on_gpu ? item / threads_of_charge : 0;
    for (int at = first; at < (on_gpu ? first + 1 : view.count); ++at) {
      const Charge charge = view.charges[at];
      view.for_each_point<order>(
          charge, planes, item % threads_of_charge, [&](int place, double weight) KARPOS_INLINED {
            const auto amount = static_cast<std::int64_t>(scale * charge.charge * weight);
            if constexpr (on_gpu) {
              Kokkos::atomic_add(&density[place], amount);
            } else {
              density[place] += amount;
            }
          });
    }
  }
};

/// Reads four fields, the parts of two complex ones, at each charge. They are the force on a unit charge, or
/// some of its `Details`.
template <int order>
struct Interpolate {
  ChargeView view;
  const Complex<double>*first, *second;
  Vec* forces;
  Details* details;
  int first_detail;
  double self_energy;  ///< Of a unit charge.

  KARPOS_INLINE void operator()(int item) const {
    // Whole warps are launched, as they add up together.
    const int number = item / threads_of_charge, thread = item % threads_of_charge;
    const Charge charge = view.charges[min(number, view.count - 1)];
    Complex<double> one(0), two(0);
    view.for_each_point<order>(charge, {0, view.brick.x.count}, thread,
                               [&](int place, double weight) KARPOS_INLINED {
                                 one += weight * first[place];
                                 two += weight * second[place];
                               });
    one = Complex<double>(warp_sum<threads_of_charge>(one.real()), warp_sum<threads_of_charge>(one.imag()));
    two = Complex<double>(warp_sum<threads_of_charge>(two.real()), warp_sum<threads_of_charge>(two.imag()));
    if (thread > 0 || number >= view.count) return;
    if (details == nullptr) {
      forces[charge.atom] = forces[charge.atom] + charge.charge * Vec{one.real(), one.imag(), two.real()};
      return;
    }
    const double values[] = {one.real() + (first_detail == 0 ? self_energy * charge.charge : 0), one.imag(),
                             two.real(), two.imag()};
    for (int part = 0; part < 4 && first_detail + part < detail_count; ++part)
      details[charge.atom].values[first_detail + part] += charge.charge * values[part];
  }
};

}  // namespace karpos::md
