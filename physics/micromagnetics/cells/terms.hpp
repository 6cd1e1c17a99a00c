#pragma once

// The effective field and the torques at a pack of cells. A cell is vacuum where m is zero, as it is in the
// ghosts past an open edge and in the padding of rows, so a body of one material needs no other record of its
// shape.
#include "micromagnetics/cells/physics.hpp"
#include "micromagnetics/formulas.hpp"
#include "parallel/field.hpp"
#include "parallel/indexed.hpp"
#include "parallel/random.hpp"
#include "parallel/square.hpp"

namespace karpos::micromagnetics::cells {

/// A number, or that number times a field of one component.
template <class Real>
struct Coefficient {
  Real scale = 0;
  const Real* cells = nullptr;

  KARPOS_INLINE bool is_on() const { return scale != 0; }
  KARPOS_INLINE Pack<Real> operator[](std::int64_t place) const {
    return cells == nullptr ? Pack<Real>(scale) : Pack<Real>(scale) * load<Pack<Real>>(cells + place);
  }
};

template <class Real>
struct VectorCoefficient {
  Coefficient<Real> parts[3];

  KARPOS_INLINE bool is_on() const { return parts[0].is_on() || parts[1].is_on() || parts[2].is_on(); }
  KARPOS_INLINE Vector<Pack<Real>> operator[](std::int64_t place) const {
    return {parts[0][place], parts[1][place], parts[2][place]};
  }
};

/// Of the bonds from each cell to the next along one axis of spacing d.
template <class Real>
struct Bonds {
  Coefficient<Real> stiffness;                ///< 2 A / d^2
  Coefficient<Real> interface_dmi, bulk_dmi;  ///< D / d
  Real half_over_spacing = 0;
  std::int64_t step = 0, scalar_step = 0;  ///< To the next cell; 0 if the axis has but one.
  bool is_open = true;
};

/// SI units. Fields are formed as mu0 Ms H, in J/m^3, and then divided.
template <class Real>
struct Medium {
  Coefficient<Real> saturation, over_polarisation;  ///< Ms, and 1 / (mu0 Ms)
  Coefficient<Real> damping, gamma, over_gamma;     ///< The last is 0 in vacuum.
  Coefficient<Real> uniaxial_first, uniaxial_second, cubic_first, cubic_second;
  VectorCoefficient<Real> uniaxial_axis, cubic_axes[2];
  Bonds<Real> bonds[3];
  Coefficient<Real> ghost_interface, ghost_bulk;  ///< D / sqrt(2 A), if the ghost rule holds.
};

/// H = strength J / (mu0 Ms) [eps m x p + eps' p], with eps = P Lambda^2 / (Lambda^2 + 1 + (Lambda^2 - 1)
/// m.p) and eps' = field_like + field_ratio eps.
template <class Real>
struct SpinTransfer {
  Real strength = 0;  ///< hbar / (e thickness)
  Coefficient<Real> current, polarisation, asymmetry{1}, field_like, field_ratio;
  VectorCoefficient<Real> spin;
};

/// What acts on the magnet at one moment.
template <class Real>
struct Forces {
  VectorCoefficient<Real> applied;  ///< H
  Vector<Real> sweep{};             ///< Added to it.
  VectorCoefficient<Real> drift;    ///< u, or with a polarisation -muB mu0 J / e.
  Coefficient<Real> beta, drift_polarisation;
  bool drift_is_current = false;
  SpinTransfer<Real> transfers[2];
  Coefficient<Real> temperature;
  Real noise = 0;  ///< sqrt(2 kB / (V dt))
  std::uint64_t step = 0;
};

/// Adds the unit vector along an axis, cross v.
template <class T>
KARPOS_INLINE void add_turned(Vector<T>& sum, int axis, const Vector<T>& v) {
  sum[(axis + 1) % 3] -= v[(axis + 2) % 3];
  sum[(axis + 2) % 3] += v[(axis + 1) % 3];
}

/// 1 for a magnetic cell, and 0 for vacuum.
template <class T>
KARPOS_INLINE T presence(const Vector<T>& m) {
  return select(dot(m, m) == T(0), T(0), T(1));
}

/// Zero stays zero. What is too long to square becomes NaN, and not vacuum.
template <class T>
KARPOS_INLINE Vector<T> unit_or_zero(const Vector<T>& vector) {
  const T squared = dot(vector, vector);
  return (select(squared == T(0), T(0), inverse_sqrt(squared)) + T(0) * squared) * vector;
}

/// Where a pack of cells is, and its m.
template <class Real>
struct Site {
  std::int64_t place, scalar_place;
  Vector<Pack<Real>> m;
};

/// How the fields of a rank lie in memory.
struct Storage {
  Block block;
  Layout vectors, scalars;

  template <class Real>
  KARPOS_INLINE Vector<Pack<Real>> get(const Real* field, std::int64_t place) const {
    return load_vector<Pack<Real>>(field + place, vectors.pitch);
  }

  template <class Real>
  KARPOS_INLINE void put(Real* field, std::int64_t place, const Vector<Pack<Real>>& value) const {
    store_vector(field + place, vectors.pitch, value);
  }

  /// A row's last pack may hold a ghost, which is cleared.
  template <class Real>
  KARPOS_INLINE Site<Real> site_in(const Real* m, int i, int j, int k) const {
    Site<Real> here{k * vectors.plane_stride + j * vectors.row_stride + i,
                    k * scalars.plane_stride + j * scalars.row_stride + i};
    here.m = get(m, here.place);
    if (const int left = block.x.count - i; !on_gpu && left < pack_width<Real>)
      here.m = {first_lanes(here.m.x, left), first_lanes(here.m.y, left), first_lanes(here.m.z, left)};
    return here;
  }
};

/// Every pointer is to cell (0, 0, 0).
template <class Real>
struct Terms : Storage {
  using T = Pack<Real>;
  using V = Vector<T>;

  Philox generator;
  Medium<Real> medium;
  Forces<Real> forces;
  const Real *m = nullptr, *demag_field = nullptr;

  /// What a cell has from its neighbours.
  struct Surroundings {
    V exchange, dmi;
    V along_drift;  ///< (u.grad) m
    T widest_bond;  ///< |m' - m|^2, among the bonds that pull parallel.
  };

  KARPOS_INLINE static V nothing() { return {T(0), T(0), T(0)}; }

  /// A GPU's thread asks early for what no other has brought into the cache, so that it waits for all at
  /// once.
  KARPOS_INLINE Site<Real> site(int i, int j, int k) const {
    const Site<Real> here = site_in(m, i, j, k);
    KARPOS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (on_gpu && demag_field != nullptr) prefetch(demag_field + here.place + axis * vectors.pitch);
    }
    return here;
  }

  KARPOS_INLINE Surroundings surroundings(const Site<Real>& here) const {
    Surroundings sum{nothing(), nothing(), nothing(), T(0)};
    const std::int64_t own = here.scalar_place;
    KARPOS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Bonds<Real>& bonds = medium.bonds[axis];
      T missing(bonds.is_open ? 2 : 0);
      if (bonds.step != 0) {
        const std::int64_t lower = own - bonds.scalar_step;
        const V below = get(m, here.place - bonds.step), above = get(m, here.place + bonds.step);
        const T has_below = presence(below), has_above = presence(above), stiffness = bonds.stiffness[own];
        const V down = below - has_below * here.m, up = above - has_above * here.m;
        sum.exchange = sum.exchange + bonds.stiffness[lower] * down + stiffness * up;
        sum.widest_bond = max(sum.widest_bond, select(stiffness > T(0), dot(up, up), T(0)));
        missing = T(2) - has_below - has_above;
        // The DMI vector of a bond is +y along x and -x along y at an interface, and against the bond in the
        // bulk.
        if (axis < 2 && bonds.interface_dmi.is_on()) {
          const V rise = bonds.interface_dmi[own] * above - bonds.interface_dmi[lower] * below;
          add_turned(sum.dmi, 1 - axis, axis == 0 ? rise : T(-1) * rise);
        }
        if (bonds.bulk_dmi.is_on())
          add_turned(sum.dmi, axis, bonds.bulk_dmi[lower] * below - bonds.bulk_dmi[own] * above);
        if (forces.drift.parts[axis].is_on())
          sum.along_drift =
              sum.along_drift + forces.drift.parts[axis][own] * T(bonds.half_over_spacing) * (up - down);
      }
      if (medium.ghost_interface.is_on() || medium.ghost_bulk.is_on()) {
        V vector = nothing();
        vector[axis] = -medium.ghost_bulk[own];
        if (axis < 2) vector[1 - axis] = T(axis == 0 ? 1 : -1) * medium.ghost_interface[own];
        sum.dmi = sum.dmi - missing * cross(vector, cross(vector, here.m));
      }
    }
    return sum;
  }

  /// Calls `take(term, mu0 Ms H, energy density)` for each local term that is on, and `take_field` with H and
  /// the share of -mu0 Ms m.H that is its energy density for the others.
  template <class Take, class TakeField>
  KARPOS_INLINE void for_each_term(const Site<Real>& here, const Surroundings& around, const Take& take,
                                   const TakeField& take_field) const {
    const std::int64_t own = here.scalar_place;
    take(exchange, around.exchange, T(-0.5) * dot(here.m, around.exchange));
    take(dmi, around.dmi, T(-0.5) * dot(here.m, around.dmi));
    if (medium.uniaxial_first.is_on() || medium.uniaxial_second.is_on()) {
      const V axis = medium.uniaxial_axis[own], off_axis = cross(here.m, axis);
      const T first = medium.uniaxial_first[own], second = medium.uniaxial_second[own];
      const T cosine = dot(here.m, axis), squared = cosine * cosine;
      take(uniaxial, (T(2) * first + T(4) * second * squared) * cosine * axis,
           first * dot(off_axis, off_axis) - second * squared * squared);
    }
    if (medium.cubic_first.is_on() || medium.cubic_second.is_on()) {
      const V c1 = medium.cubic_axes[0][own], c2 = medium.cubic_axes[1][own], c3 = cross(c1, c2);
      const T first = medium.cubic_first[own], second = medium.cubic_second[own];
      const V cosines{dot(here.m, c1), dot(here.m, c2), dot(here.m, c3)}, squares = cosines * cosines;
      take(cubic, CubicAnisotropy<T>{T(2) * first, T(2) * second, c1, c2, c3}.field(here.m),
           first * (squares.x * squares.y + squares.y * squares.z + squares.z * squares.x) +
               second * squares.x * squares.y * squares.z);
    }
    take_field(zeeman, forces.applied[own] + forces.sweep.template as<T>(), Real(1));
    if (demag_field != nullptr) take_field(demag, get(demag_field, here.place), Real(0.5));
  }

  /// Of one term, or the `total`.
  KARPOS_INLINE V field(const Site<Real>& here, const Surroundings& around, Term wanted = total) const {
    V local = nothing(), given = nothing();
    for_each_term(
        here, around,
        [&](Term term, const V& part, const T& /*density*/) KARPOS_INLINED {
          if (wanted == total || wanted == term) local = local + part;
        },
        [&](Term term, const V& part, Real /*share*/) KARPOS_INLINED {
          if (wanted == total || wanted == term) given = given + part;
        });
    return given + medium.over_polarisation[here.scalar_place] * local;
  }

  /// dm/dt. Each spin torque and the noise count as a field H, whose torque is -gamma0 m x H.
  KARPOS_INLINE V slope(const Site<Real>& here, int i, int j, int k) const {
    const std::int64_t own = here.scalar_place;
    const Surroundings around = surroundings(here);
    const T damping = medium.damping[own], gamma = medium.gamma[own],
            over_polarisation = medium.over_polarisation[own];
    V sum = field(here, around);
    if (forces.drift.is_on()) {
      const T beta = forces.beta[own];
      T scale = -medium.over_gamma[own];
      if (forces.drift_is_current)
        scale *= forces.drift_polarisation[own] * over_polarisation / (T(1) + beta * beta);
      sum = sum + scale * (cross(here.m, around.along_drift) + beta * around.along_drift);
    }
    KARPOS_UNROLL
    for (int index = 0; index < 2; ++index) {
      if (forces.transfers[index].current.is_on())
        sum = sum + over_polarisation * transfer_field(forces.transfers[index], here);
    }
    if (forces.temperature.is_on())
      sum = sum + T(forces.noise) *
                      sqrt(forces.temperature[own] * damping * over_polarisation * medium.over_gamma[own]) *
                      deviates(i, j, k);
    return landau_lifshitz(here.m, gamma / (T(1) + damping * damping) * sum, damping);
  }

  KARPOS_INLINE static V transfer_field(const SpinTransfer<Real>& transfer, const Site<Real>& here) {
    const std::int64_t own = here.scalar_place;
    const V spin = unit_or_zero(transfer.spin[own]);
    const T asymmetry = transfer.asymmetry[own], squared = asymmetry * asymmetry;
    const T efficiency =
        transfer.polarisation[own] * squared / (squared + T(1) + (squared - T(1)) * dot(here.m, spin));
    return T(transfer.strength) * transfer.current[own] *
           (efficiency * cross(here.m, spin) +
            (transfer.field_like[own] + transfer.field_ratio[own] * efficiency) * spin);
  }

  KARPOS_INLINE V deviates(int i, int j, int k) const {
    using Word = Pack<std::int32_t>;
    constexpr int lanes = pack_width<float>;
    std::int32_t indices[lanes];
    KARPOS_UNROLL
    for (int index = 0; index < lanes; ++index) indices[index] = block.x.begin + i + index;
    const auto row = static_cast<std::uint32_t>((block.z.begin + k) * block.y.points + block.y.begin + j);
    float drawn[3 * lanes];
    store_vector(drawn, lanes, normal_deviates(generator.draw(load<Word>(indices), row, forces.step)));
    return load_vector<T>(drawn, lanes);
  }
};

}  // namespace karpos::micromagnetics::cells
