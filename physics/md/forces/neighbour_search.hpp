#pragma once

// The kernels that build a `NeighbourList`.
#include "md/forces/neighbours.hpp"

namespace karpos::md {

/// Finds the images of each atom in a region. It counts them into `offsets`, and later lists them.
template <class Real>
struct FindImages {
  const Vec* anchors;
  const int* indices;
  const Real* tags;  ///< Null to take all atoms.
  Region region;
  Vec lengths, inverse_lengths;
  Cells cells;
  int* offsets;
  Image* images;  ///< Null to count.
  CellKey* keys;

  KARPOS_INLINE void operator()(int atom) const {
    const bool is_taken = tags == nullptr || tags[indices[atom]] != 0;
    const Vec anchor = anchors[atom];
    const Vec from = (region.low - anchor) * inverse_lengths, to = (region.high - anchor) * inverse_lengths;
    const auto first = Vec{::ceil(from.x), ::ceil(from.y), ::ceil(from.z)}.as<int>();
    const auto last = Vec{::floor(to.x), ::floor(to.y), ::floor(to.z)}.as<int>();
    if (images == nullptr) {
      offsets[atom] = is_taken ? (last.x - first.x + 1) * (last.y - first.y + 1) * (last.z - first.z + 1) : 0;
      return;
    }
    int place = offsets[atom];
    for (int x = first.x; is_taken && x <= last.x; ++x) {
      for (int y = first.y; y <= last.y; ++y) {
        for (int z = first.z; z <= last.z; ++z, ++place) {
          const Vector<int> shift{x, y, z};
          images[place] = {atom, shift.as<std::int8_t>()};
          keys[place] = cells.key(anchor + shift.as<double>() * lengths, indices[atom]);
        }
      }
    }
  }
};

template <class T>
struct FillSlots {
  using Real = LaneOf<T>;
  ListView<T> list;
  const int *order, *indices;
  const Image* found;
  const Real* tags;
  Real* rough_indices;
  int own;

  KARPOS_INLINE void operator()(int cluster) const {
    std::uint32_t own_lanes = 0;
    for (int lane = 0; lane < list.width; ++lane) {
      const int slot = cluster * list.width + lane;
      const Image image = order[slot] < 0 ? Image{-1, {}} : found[order[slot]];
      const int index = image.atom < 0 ? 0 : indices[image.atom];
      list.images[slot] = image;
      list.indices[slot] = index;
      rough_indices[slot] = static_cast<Real>(index);
      list.slot(slot)[3 * list.width] = tags[index];
      const bool is_own =
          image.atom >= 0 && image.atom < own && (image.shift.x | image.shift.y | image.shift.z) == 0;
      own_lanes |= (is_own ? 1U : 0U) << lane;
    }
    list.own_lanes[cluster] = own_lanes;
    list.first_rows[cluster] = count_lanes(own_lanes);
  }
};

template <class T>
struct FillPacks {
  using Real = LaneOf<T>;
  ListView<T> list;
  const Vec* positions;
  Vec lengths, origin;

  KARPOS_INLINE void operator()(int cluster) const {
    constexpr double out_of_reach = 1e17;
    for (int lane = 0; lane < list.width; ++lane) {
      const Image image = list.images[cluster * list.width + lane];
      const Vec place = image.atom < 0 ? same_on_all_axes(out_of_reach)
                                       : positions[image.atom] - origin + image.shift.as<double>() * lengths;
      store_vector(list.cluster(cluster) + lane, list.width, place.as<Real>());
    }
  }
};

/// Lists the neighbours of a cluster's atoms. Each cluster near their bounding box is loaded once and tried
/// against them all, with no branch on the outcome. Most trials find nothing, so the rows are written later.
template <class T>
struct Search {
  using Real = LaneOf<T>;
  static constexpr int width = width_of<T>;
  static constexpr int tried_together = 8;  ///< Single atoms; so many slots past the last may be read.

  ListView<T> list;
  Cells cells;
  const int* offsets;
  Region inner;  ///< Where no atom has a neighbour but the rank's own.
  double radius;
  int* longest;

  /// The rank's own atoms in the cluster.
  struct Group {
    int size = 0;
    Vector<Real> places[width]{};
    std::uint32_t partners[width];  ///< The lanes of their own cluster that they may list.
    Row<width> rows[width];
    int lengths[width];
  };

  /// Clusters that wait to be listed, with the lanes of each that are near each member of the group.
  struct Tried {
    static constexpr int most = ListView<T>::is_half ? 32 : 1;
    int count = 0;
    int clusters[most]{};
    std::int32_t lanes[width][most]{};
  };

  KARPOS_INLINE std::uint32_t lanes_near(const Vector<Real>& place, const Vector<T>& there) const {
    const Vector<T> apart = place.template as<T>() - there;
    return lanes_below(dot(apart, apart), T(static_cast<Real>(radius * radius)));
  }

  KARPOS_INLINE void try_packs(Group& group, Tried& tried, int own, int first, int end) const {
    for (int other = first; other < end; ++other) {
      const std::uint32_t allowed = other < own ? ~list.own_lanes[other] : ~0U;
      if ((allowed & ((1U << width) - 1)) == 0) continue;
      const Vector<T> there = load_vector<T>(list.cluster(other), width);
      const int at = tried.count++;
      tried.clusters[at] = other;
      KARPOS_UNROLL
      for (int member = 0; member < width; ++member)
        tried.lanes[member][at] = lanes_near(group.places[member], there) & allowed;
      for (int member = 0; other == own && member < group.size; ++member)
        tried.lanes[member][at] &= group.partners[member];
      if (tried.count == Tried::most) write_rows(group, tried);
    }
  }

  KARPOS_INLINE void write_rows(Group& group, Tried& tried) const {
    const int capacity = list.capacity;
    for (int member = 0; tried.count > 0 && member < group.size; ++member) {
      const std::int32_t* const lanes = tried.lanes[member];
      std::uint32_t hits = 0;
      for (int at = 0; at < Tried::most; at += pack_width<float>)
        hits |= lanes_below(Pack<float>(0), to_float(load<Pack<std::int32_t>>(lanes + at))) << at;
      // Copies stay in registers.
      Row<width> row = group.rows[member];
      int length = group.lengths[member];
      for (hits &= ~0U >> (32 - tried.count); hits != 0; hits &= hits - 1) {
        const int at = first_lane(hits);
        row.append(length, capacity, {tried.clusters[at], static_cast<std::uint32_t>(lanes[at])});
      }
      group.rows[member] = row;
      group.lengths[member] = length;
    }
    tried.count = 0;
  }

  /// A word of bits is filled first, so that the threads of a warp stay together while they load.
  KARPOS_INLINE void try_atoms(Group& group, int own, int first, int end) const {
    for (; first < end; first += 32) {
      const int count = min(32, end - first);
      std::uint32_t near = 0;
      for (int tried = 0; tried < count; tried += tried_together) {
        const Real* const others = list.cluster(first + tried);
        std::uint32_t some = 0;
        KARPOS_UNROLL
        for (int other = 0; other < tried_together; ++other)
          some |= lanes_near(group.places[0], load_vector<T>(others + 4 * other, 1)) << other;
        near |= some << tried;
      }
      near &= ~0U >> (32 - count);
      if (own >= first && own < first + count) near &= ~(1U << (own - first));
      for (; near != 0; near &= near - 1)
        group.rows[0].append(group.lengths[0], list.capacity, {first + first_lane(near), 1});
    }
  }

  KARPOS_INLINE void operator()(int cluster) const {
    const std::uint32_t own_lanes = list.own_lanes[cluster];
    if (own_lanes == 0) return;
    const int first_row = list.first_rows[cluster];
    Group group;
    Region box{same_on_all_axes(1e300), same_on_all_axes(-1e300)};
    for (int lane = 0; lane < width; ++lane) {
      if ((own_lanes >> lane & 1) == 0) continue;
      const int member = list.is_half ? group.size : 0;
      group.places[member] = load_vector<Real>(list.cluster(cluster) + lane, width);
      group.partners[member] = ~own_lanes | ~1U << lane;
      list.slots[first_row + member] = cluster * width + lane;
      ++group.size;
      KARPOS_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        box.low[axis] = min<double>(box.low[axis], group.places[member][axis]);
        box.high[axis] = max<double>(box.high[axis], group.places[member][axis]);
      }
    }
    bool skips_earlier = list.is_half;
    KARPOS_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      skips_earlier = skips_earlier && box.low[axis] > inner.low[axis] && box.high[axis] < inner.high[axis];

    const auto gap = [&](int axis, int column) KARPOS_INLINED {
      const double start = cells.low[axis] + column * cells.size[axis];
      return max(0.0, max(start - box.high[axis], box.low[axis] - start - cells.size[axis]));
    };
    const int last_x = cells.along(0, box.high.x + radius), last_y = cells.along(1, box.high.y + radius);
    const int first_x = cells.along(0, box.low.x - radius), first_y = cells.along(1, box.low.y - radius);
    for (int member = 0; member < (list.is_half ? group.size : 1); ++member) {
      list.starts[first_row + member] = offsets[cells.first_of(first_x, first_y)] / width;
      group.rows[member] = list.row(first_row + member);
      group.lengths[member] = 0;
    }
    [[maybe_unused]] Tried tried;
    for (int x = first_x; x <= last_x; ++x) {
      for (int y = first_y; y <= last_y; ++y) {
        const int* const column = offsets + cells.first_of(x, y);
        const double squared_height = radius * radius - gap(0, x) * gap(0, x) - gap(1, y) * gap(1, y);
        if (squared_height < 0 || (skips_earlier && column[cells.counts.z] <= cluster * width)) continue;
        const double height = sqrt(static_cast<float>(squared_height));
        const int first = column[cells.along(2, box.low.z - height)] / width,
                  end = divide_up(column[cells.along(2, box.high.z + height) + 1], width);
        if constexpr (ListView<T>::is_half) {
          try_packs(group, tried, cluster, first, end);
        } else {
          try_atoms(group, cluster, first, end);
        }
      }
    }
    if constexpr (ListView<T>::is_half) write_rows(group, tried);
    for (int member = 0; member < (list.is_half ? group.size : 1); ++member) {
      group.rows[member].close(group.lengths[member], list.capacity);
      list.lengths[first_row + member] = group.lengths[member];
      list.ends[first_row + member] = group.rows[member].cluster;
      if (group.lengths[member] >= list.capacity) Kokkos::atomic_fetch_max(longest, group.lengths[member]);
    }
  }
};

/// Takes the nearest image of each excluded partner out of a row.
template <class T>
struct Exclude {
  using Real = LaneOf<T>;
  ListView<T> list;
  const int *offsets, *partners;
  const Real* rough_indices;
  Vec lengths;

  KARPOS_INLINE void operator()(int row) const {
    const int slot = list.slots[row], first = offsets[list.indices[slot]],
              end = offsets[list.indices[slot] + 1];
    if (first == end) return;
    // Partners have indices near each other, so most clusters can be passed over at a glance.
    const Real lowest = static_cast<Real>(partners[first]), highest = static_cast<Real>(partners[end - 1]);
    const T middle((lowest + highest) / 2),
        spread((highest - lowest) / 2 + highest * static_cast<Real>(1e-6) + 1);
    const auto here = load_vector<Real>(list.slot(slot), list.width);
    auto entries = list.row(row);
    for (int at = 0, length = list.lengths[row]; at < length; ++at) {
      Neighbours found[ListView<T>::bundled];
      entries.read(at, found);
      KARPOS_UNROLL
      for (Neighbours& entry : found)
        entry.lanes &= lanes_below(abs(load<T>(rough_indices + entry.cluster * list.width) - middle), spread);
      KARPOS_UNROLL
      for (int entry = 0; entry < list.bundled; ++entry) {
        const int cluster = found[entry].cluster;
        for (std::uint32_t suspects = found[entry].lanes; suspects != 0; suspects &= suspects - 1) {
          const int lane = first_lane(suspects), index = list.indices[cluster * list.width + lane];
          if (partners[lower_bound(partners, first, end - 1, index)] != index) continue;
          const auto apart = here - load_vector<Real>(list.cluster(cluster) + lane, list.width);
          if (2 * abs(apart.x) <= lengths.x && 2 * abs(apart.y) <= lengths.y && 2 * abs(apart.z) <= lengths.z)
            entries.drop(at, entry, lane);
        }
      }
    }
  }
};

}  // namespace karpos::md
