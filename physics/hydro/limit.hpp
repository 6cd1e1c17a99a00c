#pragma once

// The search for the cell that limits the time step, which both schemes share.
#include <limits>

#include "hydro/region.hpp"
#include "parallel/indexed.hpp"
#include "parallel/warp.hpp"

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

/// Finds the fastest limit of an item of `Patches`.
template <int D, class Kernel>
struct FindLimit {
  Kernel kernel;
  Patches patches;
  Vector<int> corner, own_cells;
  Vector<double> key_steps;  ///< From a cell to the next along each axis.
  double first_key;

  KOKKOS_FUNCTION void operator()(std::int64_t item, Limit& found) const {
    int first = 0, j = 0, k = 0;
    if (!patches.locate(item, first, j, k)) return;
    const int end = patches.end_of(first);
    j += corner.y;
    k += corner.z;
    const Kernel own = kernel;
    const Lanes count(own_cells.x);
    Lanes rate(-1), key(0), column = lane_numbers<Lanes>() + Lanes(corner.x + first);
    for (int i = first; i < end; i += pack_width<double>, column += Lanes(pack_width<double>)) {
      const CellLimit limit = own(Cursor<D>{{corner.x + i, j, k}});
      const auto is_faster = limit.rate > rate && column >= Lanes(0) && column < count;
      rate = select(is_faster, limit.rate, rate);
      key = select(is_faster, Lanes(key_steps.x) * column + limit.cause, key);
    }
    if (j < 0 || j >= own_cells.y || k < 0 || k >= own_cells.z || !any(rate >= Lanes(found.rate))) return;
    const double row_key = first_key + key_steps.y * j + key_steps.z * k;
    for (int index = 0; index < pack_width<double>; ++index)
      found += Limit{lane(rate, index), row_key + lane(key, index)};
  }
};

template <class Kernel>
concept ReadsNeighbours = Kernel::reads_neighbours;

/// Kokkos's own reduction gives each of a GPU's blocks one long run of cells, so that neighbouring planes do
/// not meet in the cache. Here each warp leaves its limit for a second launch.
template <class Find>
struct LimitOfWarp {
  Find find;
  Limit* by_warp;

  KARPOS_INLINE void operator()(std::int64_t item) const {
    Limit own;
    if (item < find.patches.items()) find(item, own);
    const double rate = warp_max(own.rate), key = -warp_max(own.rate == rate ? -own.key : -HUGE_VAL);
    if (item % warp_size == 0) by_warp[item / warp_size] = {rate, key};
  }
};

class LimitSearch {
 public:
  LimitSearch(const Block& cells, Communicator ranks) : cells_(cells), ranks_(std::move(ranks)) {}

  /// Calls `kernel(cursor)` over a region, and returns the fastest of its limits in the cells that ranks own.
  template <int D, class Kernel>
  Limit find(const Labelled& name, const Region& region, const Kernel& kernel) {
    Limit found;
    if (volume(region.extent()) == 0) return of_all_ranks(found);
    const auto key = [&](int i, int j, int k) {
      return static_cast<double>(Limit::causes * cells_.global_index(i, j, k));
    };
    const double first = key(0, 0, 0);
    const Patches patches(region.extent());
    const FindLimit<D, Kernel> search{kernel,
                                      patches,
                                      {region[0].begin, region[1].begin, region[2].begin},
                                      to_vector(cells_.extent()),
                                      {key(1, 0, 0) - first, key(0, 1, 0) - first, key(0, 0, 1) - first},
                                      first};
    if constexpr (on_gpu && ReadsNeighbours<Kernel>) {
      using Threads = Kokkos::RangePolicy<Device, Kokkos::IndexType<std::int64_t>,
                                          Kokkos::LaunchBounds<128, resident_blocks>>;
      const auto warps = divide_up<std::int64_t>(patches.items(), warp_size);
      make_room(by_warp_, "hydro::limits", warps);
      Kokkos::parallel_for(name.label, light_launch(Threads(0, warps * warp_size)),
                           LimitOfWarp<FindLimit<D, Kernel>>{search, by_warp_.data()});
      found = fastest_of(by_warp_.data(), warps);
    } else {
      Kokkos::parallel_reduce(name.label, light_launch(Range(0, patches.items())), search, found);
    }
    name.note_cost(region);
    return of_all_ranks(found);
  }

 private:
  static Limit fastest_of(const Limit* limits, std::int64_t count);
  Limit of_all_ranks(Limit found) const;

  Block cells_;
  Communicator ranks_;
  Buffer<Limit> by_warp_;
};

}  // namespace karpos::hydro
