#pragma once

// One Heun step at one node. `RowMarch` and `TileMarch` carry it over the grid.
#include "micromagnetics/formulas.hpp"
#include "parallel/field.hpp"
#include "parallel/random.hpp"
#include "parallel/sum.hpp"

namespace karpos::micromagnetics::llg3d {

/// The coefficients of R, each times dt.
template <class Real>
struct Rates {
  Real exchange, damping, noise;
  Vector<Real> applied[2];  ///< A uniform field at the step's start and end.
  UniaxialAnisotropy<Real> uniaxial;
  CubicAnisotropy<Real> cubic;

  KOKKOS_FUNCTION bool has_cubic() const { return cubic.first != 0 || cubic.second != 0; }

  /// dt dm/dt at the step's start (stage 0) or end (stage 1). `local_field` points into a field that
  /// varies in space, or is null.
  template <bool general, class T>
  KARPOS_INLINE Vector<T> change(int stage, const Stencil<T>& m, const Vector<T>& deviates,
                                 const Real* local_field, int pitch) const {
    Vector<T> rate = applied[stage].template as<T>() + T(noise) * deviates + exchange_field(m, T(exchange));
    if constexpr (!general) {
      rate.x += T(uniaxial.scaled_axis.x) * m.centre.x;
    } else {
      rate = rate + uniaxial.field(m.centre);
      if (has_cubic()) rate = rate + cubic.field(m.centre);
      if (local_field != nullptr) rate = rate + load_vector<T>(local_field, pitch);
    }
    return landau_lifshitz(m.centre, rate, T(damping));
  }
};

/// The trapezoid rule's weight for a global index.
KARPOS_INLINE float trapezoid_weight(const Axis& axis, int index) {
  return axis.points > 1 && (index == 0 || index == axis.points - 1) ? 0.5F : 1.0F;
}

inline double trapezoid_total(const Axis& axis) { return std::max(axis.points - 1, 1); }

/// What a step leaves for the host.
struct StepTally {
  std::int64_t sum[3] = {};           ///< Of the trapezoid-weighted new m, in fixed point.
  std::int64_t first_bad = no_index;  ///< The lowest node whose new m has no direction.
};

/// Everything that one step reads and writes.
template <class Real>
struct Step {
  Block block;
  Layout layout;  ///< Of all the arrays below, which point at node (0, 0, 0).
  const Real* before;
  Real* after;
  const Real* applied[2];  ///< A field that varies in space, at the step's start and end; null if none.
  Rates<Real> rates;
  Philox generator;
  std::uint64_t number;
  FixedPoint sums;
  StepTally* tally;

  /// Kernels come in a lean form with no branches, for noise, an easy axis along x and a uniform field,
  /// and in a `general` one for all else.
  bool is_general() const {
    return rates.noise == 0 || rates.uniaxial.axis.x != 1 || rates.uniaxial.axis.y != 0 ||
           rates.uniaxial.axis.z != 0 || rates.has_cubic() || applied[0] != nullptr;
  }

  /// Where the arrays hold a local index of each axis, ghosts included.
  KARPOS_INLINE int column(int i) const { return stored_index(block.x, layout.ghosts_x, i); }
  KARPOS_INLINE std::int64_t row(int j) const {
    return stored_index(block.y, layout.ghosts_y, j) * layout.row_stride;
  }
  KARPOS_INLINE std::int64_t plane(int k) const {
    return stored_index(block.z, layout.ghosts_z, k) * layout.plane_stride;
  }

  KARPOS_INLINE const Real* local_field(int stage, std::int64_t offset) const {
    return applied[stage] == nullptr ? nullptr : applied[stage] + offset;
  }

  /// The noise depends on the node, not on who asks, so a tile's rim repeats its neighbour's draw.
  template <class Word>
  KARPOS_INLINE RandomBits<Word> random_bits(Word global_i, int global_j, int global_k) const {
    return generator.draw(global_i, global_j + block.y.points * global_k, number);
  }
};

}  // namespace karpos::micromagnetics::llg3d
