#pragma once

// Sums of a pair law over a neighbour list. A law has `from(tag)`, which gives what a row's atom does to
// others, in two halves: `near(squared distances, lanes, tags)`, and then `effect(squared distances, near,
// tags)`, a `PairEffect`.
#include <numeric>

#include "md/forces/laws.hpp"
#include "md/forces/neighbours.hpp"

namespace karpos::md {

/// What a row adds up: the force; that and the diagonal of the virial; or twice the `Details`.
template <class T, Wanted wanted>
inline constexpr int row_outputs = wanted == Wanted::measurement                         ? detail_count
                                   : wanted == Wanted::pressure && !ListView<T>::is_half ? 6
                                                                                         : 3;

/// An entry of a row on its way through the three stages of `sum_row`.
template <class T>
struct PairInFlight {
  Neighbours entry;
  Vector<T> apart;
  T tags, squared, near;
};

/// Takes `count` items through three stages. One pair is a chain of some twenty operations, longer than a CPU
/// looks ahead, so three overlap. They trade roles instead of being copied, which would send them through
/// memory.
template <class Item, class First, class Second, class Third>
KARPOS_INLINE void overlap_stages(int count, const First& first, const Second& second, const Third& third) {
  Item a, b, c;
  const auto turn = [&](Item& oldest, Item& newer, Item& newest, int at) KARPOS_INLINED {
    if (at >= count) {
      second(newer);
      third(oldest);
      third(newer);
      return false;
    }
    first(newest, at);
    second(newer);
    third(oldest);
    return true;
  };
  if (count > 0) {
    first(a, 0);
    second(a);
    if (count == 1) third(a);
  }
  if (count > 1) {
    first(b, 1);
    for (int at = 2; turn(a, b, c, at) && turn(b, c, a, at + 1) && turn(c, a, b, at + 2);) at += 3;
  }
}

/// With a half list, the other atoms' parts go to `reactions`, which holds packs of outputs for each cluster.
template <Wanted wanted, class T, class Law>
KARPOS_INLINE void sum_row(const ListView<T> list, const Law& law, int row, LaneOf<T>* reactions,
                           LaneOf<T>* totals) {
  constexpr int width = width_of<T>, outputs = row_outputs<T, wanted>;
  const auto* const own = list.slot(list.slots[row]);
  const Vector<T> here = load_vector<LaneOf<T>>(own, width).template as<T>();
  const auto act = law.from(own[3 * width]);
  auto entries = list.row(row);
  T sums[outputs];
  KARPOS_UNROLL
  for (T& sum : sums) sum = T(0);

  const auto locate = [&](PairInFlight<T>& pair, Neighbours entry) KARPOS_INLINED {
    pair.entry = entry;
    const auto* const other = list.cluster(pair.entry.cluster);
    pair.apart.x = here.x - load<T>(other);
    pair.apart.y = here.y - load<T>(other + width);
    pair.apart.z = here.z - load<T>(other + 2 * width);
    pair.tags = load<T>(other + 3 * width);
    pair.squared = dot(pair.apart, pair.apart);
  };
  const auto invert = [&](PairInFlight<T>& pair)
                          KARPOS_INLINED { pair.near = act.near(pair.squared, pair.entry.lanes, pair.tags); };
  const auto finish = [&](const PairInFlight<T>& pair) KARPOS_INLINED {
    const PairEffect<T> effect = act.effect(pair.squared, pair.near, pair.tags);
    const Vector<T> force = effect.strength * pair.apart, moment = force * pair.apart;
    T parts[detail_count] = {force.x, force.y, force.z, moment.x, moment.y, moment.z};
    if constexpr (wanted == Wanted::measurement) {
      KARPOS_UNROLL
      for (T& part : parts) part = T(0);
      parts[0] = effect.energy;
      add_virial(parts + 1, pair.apart, force);
    }
    KARPOS_UNROLL
    for (int output = 0; output < outputs; ++output) {
      sums[output] += parts[output];
      if constexpr (ListView<T>::is_half) {
        auto* const place = reactions + std::int64_t{pair.entry.cluster} * outputs * width + output * width;
        store(place, wanted == Wanted::measurement ? load<T>(place) + parts[output]
                                                   : load<T>(place) - parts[output]);
      }
    }
  };

  const int length = list.lengths[row];
  Neighbours found[ListView<T>::bundled];
  if constexpr (ListView<T>::is_half) {
    const auto read = [&](PairInFlight<T>& pair, int at) KARPOS_INLINED {
      entries.read(at, found);
      locate(pair, found[0]);
    };
    overlap_stages<PairInFlight<T>>(length, read, invert, finish);
  } else {
    // A small system has too few warps to hide a load, so all of a bundle's and the next bundle start at
    // once.
    auto next = entries.bundle(0);
    for (int at = 0; at < length; ++at) {
      entries.unpack(next, found);
      next = entries.bundle(min(at + 1, length - 1));
      PairInFlight<T> pairs[ListView<T>::bundled];
      KARPOS_UNROLL
      for (int pair = 0; pair < list.bundled; ++pair) locate(pairs[pair], found[pair]);
      KARPOS_UNROLL
      for (auto& pair : pairs) invert(pair);
      KARPOS_UNROLL
      for (const auto& pair : pairs) finish(pair);
    }
  }
  KARPOS_UNROLL
  for (int output = 0; output < outputs; ++output) totals[output] = add_lanes(sums[output]);
}

enum class Writing { sets_forces, adds_to_forces };

/// Where the sums of an atom's row go.
struct PairTargets {
  Vec* forces;
  Details* details;
  Writing writing;

  template <Wanted wanted, class Real>
  KARPOS_INLINE void deliver(int atom, const Real* totals, double* sums) const {
    if constexpr (wanted == Wanted::measurement) {
      KARPOS_UNROLL
      for (int part = 0; part < detail_count; ++part) {
        sums[part] += 0.5 * totals[part];
        if (details != nullptr) details[atom].values[part] += 0.5 * totals[part];
      }
    } else {
      Vec force = load_vector<double>(totals, 1);
      if (writing == Writing::adds_to_forces) force = force + forces[atom];
      forces[atom] = force;
    }
  }
};

template <Wanted wanted, class T, class Law>
struct FullRows {
  ListView<T> list;
  Law law;
  PairTargets targets;

  KARPOS_INLINE void operator()(int row, double* sums = nullptr) const {
    T totals[row_outputs<T, wanted>];
    sum_row<wanted>(list, law, row, nullptr, totals);
    targets.deliver<wanted>(list.images[list.slots[row]].atom, totals, sums);
    if constexpr (wanted == Wanted::pressure) {
      for (int axis = 0; axis < 3; ++axis) sums[1 + axis] += 0.5 * totals[3 + axis];
    }
  }
};

/// The rows of one thread, and the clusters that they touch. It has outputs of its own for those.
struct Window {
  int first_row, end_row, first_cluster, end_cluster;
  std::int64_t start;  ///< The clusters in the windows before.
};

template <Wanted wanted, class T, class Law>
struct HalfRows {
  ListView<T> list;
  Law law;
  const Window* windows;
  LaneOf<T>*outputs, *row_totals;

  KARPOS_INLINE void operator()(int thread) const {
    constexpr int width = width_of<T>, count = row_outputs<T, wanted>;
    const Window window = windows[thread];
    auto* const reactions = outputs + (window.start - window.first_cluster) * count * width;
    for (std::int64_t pack = std::int64_t{window.first_cluster} * count;
         pack < std::int64_t{window.end_cluster} * count; ++pack)
      store(reactions + pack * width, T(0));
    for (int row = window.first_row; row < window.end_row; ++row) {
      // The processor does not foresee the gaps between rows.
      constexpr int rows_ahead = 4, line = 64 / sizeof(*list.bundles);
      const auto* const later = list.row(min(row + rows_ahead, window.end_row - 1)).bundles;
      prefetch(later);
      prefetch(later + line);
      // Adding the totals to the window now would hold up the next row, which starts with the same cluster.
      sum_row<wanted>(list, law, row, reactions, row_totals + std::int64_t{row} * count);
    }
  }
};

/// Adds up the windows. The virial is the sum of x f over the rank's own atoms, and of half the periodic
/// shift times f over the other images, as a pair with one of those is worked out from both sides.
template <Wanted wanted, class T>
struct JoinWindows {
  ListView<T> list;
  const Window* windows;
  int threads;
  const LaneOf<T>*outputs, *row_totals;
  PairTargets targets;
  const Vec* positions;
  Vec lengths;

  KARPOS_INLINE void operator()(int cluster, double* sums) const {
    constexpr int width = width_of<T>, count = row_outputs<T, wanted>;
    const std::uint32_t own_lanes = list.own_lanes[cluster];
    if (wanted != Wanted::pressure && own_lanes == 0) return;
    T packs[count];
    KARPOS_UNROLL
    for (T& pack : packs) pack = T(0);
    for (int thread = 0; thread < threads; ++thread) {
      const Window& window = windows[thread];
      if (cluster < window.first_cluster || cluster >= window.end_cluster) continue;
      const auto* const own = outputs + (window.start + cluster - window.first_cluster) * count * width;
      KARPOS_UNROLL
      for (int output = 0; output < count; ++output) packs[output] += load<T>(own + output * width);
    }
    LaneOf<T> reactions[count * width];
    KARPOS_UNROLL
    for (int output = 0; output < count; ++output) store(reactions + output * width, packs[output]);

    const Image* const images = list.images + std::int64_t{cluster} * width;
    const auto* of_row = row_totals + std::int64_t{list.first_rows[cluster]} * count;
    Vec moment{};
    for (std::uint32_t lanes = own_lanes; lanes != 0; lanes &= lanes - 1, of_row += count) {
      const int lane = first_lane(lanes), atom = images[lane].atom;
      LaneOf<T> totals[count];
      KARPOS_UNROLL
      for (int output = 0; output < count; ++output)
        totals[output] = reactions[output * width + lane] + of_row[output];
      targets.deliver<wanted>(atom, totals, sums);
      if (wanted == Wanted::pressure) moment = moment + positions[atom] * load_vector<double>(totals, 1);
    }
    if constexpr (wanted == Wanted::pressure) {
      for (std::uint32_t lanes = ~own_lanes & ((1U << width) - 1); lanes != 0; lanes &= lanes - 1) {
        const int lane = first_lane(lanes);
        moment = moment + images[lane].shift.as<double>() * (0.5 * lengths) *
                              load_vector<double>(reactions + lane, width);
      }
      KARPOS_UNROLL
      for (int axis = 0; axis < 3; ++axis) sums[1 + axis] += moment[axis];
    }
  }
};

template <class T>
class PairSums {
 public:
  PairSums(NeighbourList<T> list, const char* label, Sum energy, Writing writing)
      : list_(std::move(list)), label_(label), energy_(energy), writing_(writing) {}

  const NeighbourList<T>& list() const { return list_; }

  void rebuild(const Atoms& atoms, const Surroundings& around) {
    list_.build(atoms, around);
    if constexpr (ListView<T>::is_half) deal_rows();
  }

  template <Wanted wanted, class Law>
  void add(const Law& law, const Atoms& atoms, Details* details, Tally& tally) {
    list_.update(atoms);
    const ListView<T>& list = list_.view();
    const PairTargets targets{atoms.force.data(), details, writing_};
    if constexpr (ListView<T>::is_half) {
      // The rows of a half list do the same for the pressure as for the forces.
      constexpr Wanted of_rows = wanted == Wanted::pressure ? Wanted::forces : wanted;
      const auto threads = static_cast<int>(windows_.size());
      make_room(outputs_, "md::pair_outputs", window_clusters_ * row_outputs<T, wanted> * list.width);
      make_room(row_totals_, "md::row_totals", std::size_t{row_outputs<T, wanted>} * list.rows);
      for_each_index(
          label_, threads,
          HalfRows<of_rows, T, Law>{list, law, windows_.data(), outputs_.data(), row_totals_.data()});
      tally.add("md::join_windows", list.clusters, detail_sums(energy_),
                JoinWindows<wanted, T>{list, windows_.data(), threads, outputs_.data(), row_totals_.data(),
                                       targets, atoms.position.data(), atoms.lengths});
    } else if constexpr (wanted == Wanted::forces) {
      for_each_index(label_, list.rows, FullRows<wanted, T, Law>{list, law, targets});
    } else {
      tally.add(label_, list.rows, detail_sums(energy_), FullRows<wanted, T, Law>{list, law, targets});
    }
    note_cost(label_, list_.cost(Law::flops));
  }

 private:
  /// Gives each thread an equal part of the work.
  void deal_rows() {
    constexpr int row_cost = 4;  // in entries
    const ListView<T>& list = list_.view();
    const int threads = processor_count();
    const std::int64_t work =
        std::accumulate(list.lengths, list.lengths + list.rows, std::int64_t{row_cost} * list.rows);
    windows_.resize(threads);
    std::int64_t done = 0;
    for (int thread = 0, row = 0; thread < threads; ++thread) {
      windows_[thread].first_row = row;
      while (done < work * (thread + 1) / threads) done += row_cost + list.lengths[row++];
      windows_[thread].end_row = row;
    }
    for_each_task(threads, [&](int thread) {
      Window& window = windows_[thread];
      int first = list.clusters, last = -1;
      for (int row = window.first_row; row < window.end_row; ++row) {
        first = std::min(first, list.starts[row]);
        last = std::max(last, list.ends[row]);
      }
      window.first_cluster = first;
      window.end_cluster = std::max(first, last + 1);
    });
    window_clusters_ = 0;
    for (Window& window : windows_) {
      window.start = window_clusters_;
      window_clusters_ += window.end_cluster - window.first_cluster;
    }
  }

  NeighbourList<T> list_;
  std::string label_;
  Sum energy_;
  Writing writing_;
  std::vector<Window> windows_;
  std::int64_t window_clusters_ = 0;
  Buffer<LaneOf<T>> outputs_, row_totals_;
};

}  // namespace karpos::md
