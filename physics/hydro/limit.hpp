#pragma once

// The search for the cell that limits the time step, which both schemes share.
#include <limits>

#include "hydro/region.hpp"

namespace karpos::hydro {

/// What sets a time step. The series holds these numbers.
enum class Cause {
  none,
  sound,
  flow_x,
  flow_y,
  flow_z,
  divergence,
  rise,
  maximum,
  gravity,
  inflow,
  needs_repair,
  unphysical
};

inline constexpr double unphysical_rate = std::numeric_limits<double>::infinity();
inline constexpr double repair_rate = std::numeric_limits<double>::max();

/// A cell's limit as a rate, one over the longest step that it allows, so that a still cell needs no care.
struct CellLimit {
  Lanes rate, cause;

  /// Takes a faster rate; on a tie the earlier cause stays.
  KARPOS_INLINE void include(Lanes other_rate, Cause other_cause) {
    replace_unless(!(other_rate > rate), other_rate, other_cause);
  }

  template <class Mask>
  KARPOS_INLINE void replace_unless(Mask keeps, Lanes other_rate, Cause other_cause) {
    rate = select(keeps, rate, other_rate);
    cause = select(keeps, cause, Lanes(static_cast<double>(static_cast<int>(other_cause))));
  }

  /// An unphysical cell has an infinite rate, so the same search finds the first of them.
  template <class Mask>
  KARPOS_INLINE void mark_unphysical_unless(Mask is_healthy) {
    replace_unless(is_healthy, Lanes(+unphysical_rate), Cause::unphysical);
  }
};

KARPOS_INLINE constexpr Cause flow_along(int axis) {
  return static_cast<Cause>(static_cast<int>(Cause::flow_x) + axis);
}

/// The fastest rate of many cells. On a tie the lowest global index wins, in whatever order they meet.
struct Limit {
  static constexpr int causes = 16;
  double rate = -1;
  double key = 0;  ///< The cell's global index times `causes`, plus the cause; exact in a double.

  std::int64_t cell() const { return static_cast<std::int64_t>(key) / causes; }
  Cause cause() const { return static_cast<Cause>(static_cast<std::int64_t>(key) % causes); }

  // Kokkos joins with +=, and its older versions do so on volatile values.
  KARPOS_INLINE void operator+=(const volatile Limit& other) volatile {
    if (other.rate < rate || (other.rate == rate && other.key >= key)) return;
    rate = other.rate;
    key = other.key;
  }
  KARPOS_INLINE void operator+=(const Limit& other) {
    if (other.rate > rate || (other.rate == rate && other.key < key)) *this = other;
  }
};

template <int D, class Kernel>
struct FindLimit {
  Kernel kernel;
  Block cells;
  Vector<int> corner;
  Patches patches;
  double key_step;  ///< From a cell to the next in its row.

  KOKKOS_FUNCTION void operator()(std::int64_t item, Limit& found) const {
    int first = 0, j = 0, k = 0;
    if (!patches.locate(item, first, j, k)) return;
    const int end = corner.x + patches.end_of(first);
    first += corner.x;
    j += corner.y;
    k += corner.z;
    const Kernel own = kernel;
    const Lanes count(cells.x.count);
    Lanes rate(-1), key(0), column = lane_numbers<Lanes>() + Lanes(first);
    for (int i = first; i < end; i += pack_width<double>, column += Lanes(pack_width<double>)) {
      const CellLimit limit = own(Cursor<D>{{i, j, k}});
      const auto is_faster = limit.rate > rate && column >= Lanes(0) && column < count;
      rate = select(is_faster, limit.rate, rate);
      key = select(is_faster, Lanes(key_step) * column + limit.cause, key);
    }
    if (j < 0 || j >= cells.y.count || k < 0 || k >= cells.z.count || !any(rate >= Lanes(found.rate))) return;
    const auto row_key = static_cast<double>(Limit::causes * cells.global_index(0, j, k));
    for (int index = 0; index < pack_width<double>; ++index)
      found += Limit{lane(rate, index), row_key + lane(key, index)};
  }
};

/// Calls `kernel(cursor)` over a region, and returns the fastest of its limits in the cells that ranks own.
template <int D, class Kernel>
Limit find_limit(const Labelled& name, const Region& region, const Block& cells, const Communicator& ranks,
                 const Kernel& kernel) {
  Limit found;
  if (volume(region.extent()) > 0) {
    const Patches patches(region.extent());
    const auto key_step =
        static_cast<double>(Limit::causes * (cells.global_index(1, 0, 0) - cells.global_index(0, 0, 0)));
    Kokkos::parallel_reduce(
        name.label, light_launch(Range(0, patches.items())),
        FindLimit<D, Kernel>{
            kernel, cells, {region[0].begin, region[1].begin, region[2].begin}, patches, key_step},
        found);
    name.note_cost(region);
  }
  // Kernels name the axes in memory.
  for (int axis = 0; axis < D; ++axis) {
    if (found.cause() != flow_along(axis)) continue;
    found.key += cells.order[axis] - axis;
    break;
  }
  if (ranks.size() == 1) return found;
  std::array rate{found.rate};
  ranks.maximum(rate);
  std::array key{found.rate == rate[0] ? found.key : std::numeric_limits<double>::max()};
  ranks.minimum(key);
  return {rate[0], key[0]};
}

}  // namespace karpos::hydro
