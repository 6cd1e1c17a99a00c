#pragma once

#include "lattice/gauge/colour.hpp"
#include "lattice/quarks/gamma.hpp"
#include "lattice/quarks/stencil.hpp"
#include "parallel/teams.hpp"

namespace karpos::lattice {

inline constexpr int clover_values = 72;

/// Where the hop's links lie. With several sources, the threads or lanes of a site read its links together.
/// With one, neighbouring sites are read together, so `sites` of them alternate in runs.
struct LinkOrder {
  int sites, run;

  /// Of each link: all nine, or where the links are most of a GPU's traffic, two rows and the factor that
  /// turns their `conjugate_cross` into the third.
  int values;

  template <class Real>
  KARPOS_INLINE static constexpr LinkOrder of(int width) {
    if (width > 1) return {1, 2, 9};
    return on_gpu ? LinkOrder{32, 2, sizeof(Real) == 4 ? 7 : 9} : LinkOrder{most_complex_lanes<Real>, 1, 9};
  }

  KARPOS_INLINE constexpr std::int64_t start(int site) const {
    return std::int64_t{site / sites} * sites * directions * values + site % sites * run;
  }
  KARPOS_INLINE constexpr int offset(int direction, int value) const {
    const int place = direction * values + value;
    return place / run * sites * run + place % run;
  }
};

/// The lanes of a pack are sources, or else, if there is only one, sites.
template <class Real, int width>
struct WilsonHop {
  static constexpr int lanes = on_gpu && width == 1 ? 1 : most_complex_lanes<Real>;
  /// On a GPU: 32 sites of a full batch share a cache, and a thread has 168 registers, or 128 for one source.
  static constexpr int team_size = width == 1 && sizeof(Real) == 4 ? 128 : 192,
                       resident_teams = 512 / team_size;
  using Number = Complex<Real>;
  using Packed = ComplexPack<Real, lanes>;
  static constexpr int sites = width == 1 ? lanes : 1, threads_per_site = width == 1 ? 1 : width / lanes;

  Hop<Real> task;
  Neighbourhood<Real> field;
  const Number* links;
  const Number* inverses;  ///< Of A; null to leave it out.
  int begin, end;          ///< The sites to do.

  static int items(int all_sites) { return divide_up(all_sites, int{sites}) * threads_per_site; }

  /// `spinors` has a pointer for each of the thread's sites.
  KARPOS_INLINE static Packed component(const Number* const* spinors, int which) {
    if constexpr (width == 1) {
      return Packed::gather(spinors, which);
    } else {
      return Packed::load(spinors[0] + which * width);
    }
  }

  KARPOS_INLINE static decltype(auto) link_value(const Number* own, int direction, int which) {
    constexpr LinkOrder order = LinkOrder::of<Real>(width);
    if constexpr (sites > 1) {
      return Packed::load(own + order.offset(direction, which));
    } else if constexpr (order.values == 9) {
      return from_pairs(own, order.offset(direction, which));
    } else {
      Number kept[7];
      KARPOS_UNROLL
      for (int at = 0; at < 7; ++at) kept[at] = from_pairs(own, order.offset(direction, at));
      return Number(which < 6 ? kept[which] : kept[6] * conjugate_cross(kept, kept + 3, which - 6));
    }
  }

  /// sum + i^power term
  template <int power>
  KARPOS_INLINE static Packed plus(const Packed& sum, const Packed& term) {
    if constexpr (power % 2 == 0) {
      return power % 4 == 0 ? sum + term : sum - term;
    } else {
      return power % 4 == 1 ? sum + term.times_i() : sum - term.times_i();
    }
  }

  /// 1 -+ gamma has rank two: each upper spin pairs with a lower one, and only their sum meets the link.
  template <int direction, int spin>
  KARPOS_INLINE static void add_spin(const Number* own_links, const Number* const* there, Packed* sums) {
    constexpr Spin gamma = gamma_matrix(direction % 4);
    constexpr int lower = gamma.column[spin], power = gamma.power[spin] + (direction >= 4 ? 2 : 0);
    Packed half[3];
    KARPOS_UNROLL
    for (int colour = 0; colour < 3; ++colour)
      half[colour] = plus<power>(component(there, 3 * spin + colour), component(there, 3 * lower + colour));
    KARPOS_UNROLL
    for (int colour = 0; colour < 3; ++colour) {
      ProductSum<Real, lanes> carried;
      KARPOS_UNROLL
      for (int j = 0; j < 3; ++j) carried.add(link_value(own_links, direction, 3 * colour + j), half[j]);
      sums[3 * spin + colour] = sums[3 * spin + colour] + carried.total();
      sums[3 * lower + colour] = plus<8 - power>(sums[3 * lower + colour], carried.total());
    }
  }

  /// A CPU asks for what the sites from `later` on will read. The requests are spread over the directions and
  /// the passes through the sources, so that they do not queue.
  template <int direction>
  KARPOS_INLINE void read_ahead(int later, int source) const {
    // The neighbours along x and back in time are in the cache.
    for (int lane = 0; direction % 4 != 0 && direction != 3 && lane < sites; ++lane) {
      const int place = field.table[min(later + lane, end - 1)].place[direction];
      prefetch_in_passing<12 * lanes / sites>(field.at(place) + 12 * source);
    }
    const Number* const own = direction == 0 ? task.out : direction == 4 ? task.base : nullptr;
    if (own != nullptr) prefetch_in_passing<12 * lanes>(own + std::int64_t{later} * 12 * width + 12 * source);
    if (source > 0) return;
    constexpr LinkOrder order = LinkOrder::of<Real>(width);
    constexpr int link_part = order.values * sites, clover_part = clover_values / directions * sites;
    prefetch_in_passing<link_part>(links + order.start(later) + direction * link_part);
    if (inverses != nullptr)
      prefetch_in_passing<clover_part>(inverses + std::int64_t{later} * clover_values +
                                       direction * clover_part);
  }

  template <int direction = 0>
  KARPOS_INLINE void add_directions(const Sites::Neighbours* around, const Number* own_links, int later,
                                    int source, Packed* sums) const {
    if constexpr (!on_gpu) read_ahead<direction>(later, source);
    if ((task.chosen >> direction & 1) != 0) {
      const Number* there[sites];
      KARPOS_UNROLL
      for (int lane = 0; lane < sites; ++lane) there[lane] = field.at(around[lane].place[direction]) + source;
      add_spin<direction, 0>(own_links, there, sums);
      add_spin<direction, 1>(own_links, there, sums);
    }
    if constexpr (direction + 1 < directions)
      add_directions<direction + 1>(around, own_links, later, source, sums);
  }

  /// For one chirality, whose block starts at `first`.
  KARPOS_INLINE static void multiply_block(const Number* const* blocks, int first, Packed* values) {
    ProductSum<Real, lanes> rows[6];
    KARPOS_UNROLL
    for (int column = 0; column < 6; ++column) {
      KARPOS_UNROLL
      for (int row = 0; row < 6; ++row) {
        if constexpr (sites > 1) {
          rows[row].add(Packed::gather(blocks, first + 6 * column + row), values[column]);
        } else {
          rows[row].add(from_pairs(blocks[0], first + 6 * column + row), values[column]);
        }
      }
    }
    KARPOS_UNROLL
    for (int row = 0; row < 6; ++row) values[row] = rows[row].total();
  }

  KARPOS_INLINE void operator()(int item) const {
    const int first = begin + item / threads_per_site * sites, source = item % threads_per_site * lanes;
    // Lanes past the last site repeat it, and are not stored.
    const auto site = [&](int lane) KARPOS_INLINED {
      return std::int64_t{sites > 1 ? min(first + lane, end - 1) : first};
    };
    const auto point = [&](const Number* start, int stride, const Number** each) KARPOS_INLINED {
      KARPOS_UNROLL
      for (int lane = 0; lane < sites; ++lane) each[lane] = start + site(lane) * stride;
    };
    Sites::Neighbours around[sites];
    KARPOS_UNROLL
    for (int lane = 0; lane < sites; ++lane) around[lane] = field.table[site(lane)];

    const Number* const own_links = links + LinkOrder::of<Real>(width).start(first);
    if constexpr (on_gpu && width > 1) {
      constexpr int sector = sector_bytes / sizeof(Number);
      for (int at = item % threads_per_site * sector; at < 9 * directions; at += threads_per_site * sector)
        prefetch(own_links + at);
    }

    Packed sums[12];
    KARPOS_UNROLL
    for (Packed& sum : sums) sum = Packed::zero();
    add_directions(around, own_links, first + 2 * sites, source, sums);

    const Number* own[sites];
    if (inverses != nullptr) {
      point(inverses, clover_values, own);
      multiply_block(own, 0, sums);
      multiply_block(own, 36, sums + 6);
    }
    KARPOS_UNROLL
    for (Packed& sum : sums) sum = sum * task.sign;
    if (task.base != nullptr) {
      point(task.base + source, 12 * width, own);
      KARPOS_UNROLL
      for (int row = 0; row < 12; ++row) sums[row] = sums[row] + component(own, row);
    }
    KARPOS_UNROLL
    for (int lane = 0; lane < sites; ++lane) {
      if (first + lane >= end) return;
      Number* const out = task.out + std::int64_t{first + lane} * 12 * width + source;
      KARPOS_UNROLL
      for (int row = 0; row < 12; row += width == 1 ? 2 : 1)
        width == 1 ? Packed::store_lane(sums + row, lane, out + row) : sums[row].store(out + row * width);
    }
  }
};

}  // namespace karpos::lattice
