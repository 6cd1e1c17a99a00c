#pragma once

// The passes over the cells. Each works out the terms and uses them at once, so no effective field is stored.
#include "micromagnetics/cells/magnet.hpp"

namespace karpos::micromagnetics::cells {

/// One stage of a Runge-Kutta step. It finds the largest square of the increment, and their sum to show a
/// NaN.
template <class Real>
struct TakeStage {
  using Subtotals = karpos::Subtotals<Real, 1, 1>;
  using T = Pack<Real>;
  Terms<Real> terms;
  Combination<Real> stage;

  KARPOS_INLINE void operator()(int i, int j, int k, Subtotals& totals) const {
    const Site<Real> here = stage.evaluates ? terms.site(i, j, k) : terms.site_in(stage.base, i, j, k);
    const Vector<T> base =
        stage.result != nullptr ? terms.get(stage.base, here.place) : Terms<Real>::nothing();
    Vector<T> sum = Terms<Real>::nothing();
    KARPOS_UNROLL
    for (int index = 0; index < Combination<Real>::most_earlier; ++index) {
      if (index < stage.count)
        sum = sum + T(stage.weights[index]) * terms.get(stage.earlier[index], here.place);
    }
    if (stage.evaluates) {
      const Vector<T> slope = terms.slope(here, i, j, k);
      if (stage.slope != nullptr) terms.put(stage.slope, here.place, slope);
      sum = sum + T(stage.own_weight) * slope;
    }
    if (stage.finds_largest) {
      totals.add(0, dot(sum, sum));
      totals.meet(0, dot(sum, sum));
    }
    if (stage.result == nullptr) return;
    sum = sum + base;
    terms.put(stage.result, here.place, stage.normalises ? unit_or_zero(sum) : sum);
  }
};

/// Replaces G = m x (m x H), and sums s.s, s.y and y.y for the changes s of m and y of G. The sums are
/// weighted by Ms, as only then is G the gradient of the energy.
template <class Real>
struct FindGradient {
  using Subtotals = karpos::Subtotals<Real, 3, 1>;
  Terms<Real> terms;
  const Real* last_m;
  Real* gradient;

  KARPOS_INLINE void operator()(int i, int j, int k, Subtotals& totals) const {
    const Site<Real> here = terms.site(i, j, k);
    const auto now = cross(here.m, cross(here.m, terms.field(here, terms.surroundings(here))));
    const auto s = here.m - terms.site_in(last_m, i, j, k).m, y = now - terms.get(gradient, here.place);
    terms.put(gradient, here.place, now);
    const auto weight = Coefficient<Real>{1, terms.medium.saturation.cells}[here.scalar_place];
    totals.add(0, weight * dot(s, s));
    totals.add(1, weight * dot(s, y));
    totals.add(2, weight * dot(y, y));
    totals.meet(0, dot(now, now));
  }
};

/// Turns m along -G. To first order it moves by `length` times that.
template <class Real>
struct Descend {
  using T = Pack<Real>;
  Storage storage;
  const Real *m, *gradient;
  Real* result;
  Real length;

  KARPOS_INLINE void operator()(int i, int j, int k) const {
    const Site<Real> here = storage.site_in(m, i, j, k);
    const Vector<T> step = T(length) * storage.get(gradient, here.place);
    storage.put(result, here.place, unit_or_zero((T(1) - T(0.25) * dot(step, step)) * here.m - step));
  }
};

/// Tilts m by about an angle, towards a direction that turns slowly across the mesh and shares no symmetry
/// with it.
template <class Real>
struct Nudge {
  Field<Real> m;
  Block block;
  double angle;

  KARPOS_INLINE void operator()(int i, int j, int k) const {
    const auto [u, v, w] =
        block.given((block.x.begin + i + 0.5) / block.x.points, (block.y.begin + j + 0.5) / block.y.points,
                    (block.z.begin + k + 0.5) / block.z.points);
    const Vector<double> towards{u - 0.7 * v + 0.4 * w, 0.5 * u + v - 0.6 * w, 0.3 * v + w - 0.8 * u};
    const auto before = m.template vector<double>(i, j, k);
    m.set_vector(i, j, k, unit_or_zero(before + (angle * presence(before)) * towards).template as<Real>());
  }
};

/// Half the solid angle of a triangle, or 0 if a corner is vacuum.
template <class T>
KARPOS_INLINE T half_solid_angle(const Vector<T>& a, const Vector<T>& b, const Vector<T>& c) {
  const T is_whole = presence(a) * presence(b) * presence(c);
  const T sine = is_whole * dot(a, cross(b, c)), cosine = T(1) + dot(a, b) + dot(b, c) + dot(c, a);
  return atan2(sine, select(sine == T(0), T(1), cosine));
}

template <class Real>
struct Survey {
  /// The energy densities come first, in the order of `Term`.
  enum Sum : int { weight = total, m_x, applied_x = m_x + 3, solid_angle = applied_x + 3, sums };
  using Subtotals = karpos::Subtotals<Real, sums, 2>;
  using T = Pack<Real>;
  Terms<Real> terms;

  KARPOS_INLINE void operator()(int i, int j, int k, Subtotals& totals) const {
    const Site<Real> here = terms.site(i, j, k);
    const auto around = terms.surroundings(here);
    const T is_magnetic = presence(here.m),
            saturation = is_magnetic * terms.medium.saturation[here.scalar_place];
    const auto add_mean = [&](int first, const Vector<T>& vector) KARPOS_INLINED {
      totals.add(first, saturation * vector.x);
      totals.add(first + 1, saturation * vector.y);
      totals.add(first + 2, saturation * vector.z);
    };
    totals.add(weight, saturation);
    add_mean(m_x, here.m);
    terms.for_each_term(
        here, around,
        [&](Term term, const Vector<T>& /*part*/, const T& density)
            KARPOS_INLINED { totals.add(term, density); },
        [&](Term term, const Vector<T>& part, Real share) KARPOS_INLINED {
          totals.add(term, T(static_cast<Real>(-mu0) * share) * saturation * dot(here.m, part));
          if (term == zeeman) add_mean(applied_x, part);
        });
    const Vector<T> torque = cross(here.m, terms.field(here, around));
    totals.meet(0, dot(torque, torque));
    totals.meet(1, is_magnetic * around.widest_bond);
    const std::int64_t east = terms.medium.bonds[0].step, north = terms.medium.bonds[1].step;
    if (east == 0 || north == 0) return;
    const Vector<T> opposite = terms.get(terms.m, here.place + east + north);
    totals.add(solid_angle, half_solid_angle(here.m, terms.get(terms.m, here.place + east), opposite) +
                                half_solid_angle(here.m, opposite, terms.get(terms.m, here.place + north)));
  }
};

/// A term's H in the magnetic cells, or else M.
template <class Real>
struct StoreField {
  Terms<Real> terms;
  bool is_term;
  Term term;
  Real* result;

  KARPOS_INLINE void operator()(int i, int j, int k) const {
    const Site<Real> here = terms.site(i, j, k);
    // The stray field is of interest in vacuum too.
    const auto shown = term == demag ? Pack<Real>(1) : presence(here.m);
    terms.put(result, here.place,
              is_term ? shown * terms.field(here, terms.surroundings(here), term)
                      : terms.medium.saturation[here.scalar_place] * here.m);
  }
};

/// Clears m outside the body, and marks the layers that then hold any.
template <class Real>
struct ClearVacuum {
  Field<Real> m, regions;
  Block block;
  double* layers;

  KARPOS_INLINE void operator()(int i, int j, int k) const {
    if (regions.storage.size() > 0 && *regions.at(i, j, k) < 0) m.set_vector(i, j, k, Vector<Real>{});
    double* const layer = layers + block.given(i, j, k).z;
    if (presence(m.template vector<Real>(i, j, k)) > 0 && *layer == 0) Kokkos::atomic_exchange(layer, 1.0);
  }
};

/// Adds Ms and M to each region's four sums, along a stretch of a row.
template <class Real>
struct SumRegions {
  static constexpr int stretch = 128;
  Field<Real> m, regions;
  Coefficient<Real> saturation;
  int length;
  FixedPoint fixed;
  std::int64_t* sums;

  KARPOS_INLINE void operator()(int part, int j, int k) const {
    const Real* const region = regions.at(0, j, k);
    const std::int64_t row = region - regions.at(0, 0, 0);
    for (int i = part * stretch, end = min(i + stretch, length); i < end;) {
      const Real number = region[i];
      double weight = 0;
      Vector<double> moment{};
      for (; i < end && region[i] == number; ++i) {
        const auto direction = m.template vector<double>(i, j, k);
        const double size = saturation.cells != nullptr ? saturation.cells[row + i] : saturation.scale;
        weight += presence(direction) * size;
        moment = moment + size * direction;
      }
      if (number < 0) continue;
      std::int64_t* const own = sums + 4 * static_cast<int>(number);
      fixed.add(own[0], weight);
      for (int axis = 0; axis < 3; ++axis) fixed.add(own[1 + axis], moment[axis]);
    }
  }
};

}  // namespace karpos::micromagnetics::cells
