#include "hydro/ghosts.hpp"

namespace karpos::hydro {
namespace {

/// Runs over a face, with the number of the copy in place of the index along `axis`.
template <int D>
struct FillFace {
  Kokkos::View<typename Ghosts<D>::Copy*> copies;
  int axis;

  KARPOS_INLINE void operator()(const Cursor<D, double>& at) const {
    const int number = axis == 0 ? at.index[0] : axis == 1 ? at.index[1] : at.index[2];
    const auto copy = copies(number);
    at.moved(axis, copy.target - number)
        .set(copy.slab, copy.factor * at.moved(axis, copy.source - number)[copy.slab] + copy.offset);
  }
};

/// `copy` for one layer of a face, which is given with index 0 along `axis`.
template <int D, int axis>
void apply_in_layer(const typename Ghosts<D>::Copy copy, const Region& face) {
  for (int k = face[2].begin; k < face[2].end; ++k) {
    for (int j = face[1].begin; j < face[1].end; ++j) {
      const Cursor<D, double> row{{0, j, k}};
      double* target = row.moved(axis, copy.target).address(copy.slab);
      const double* source = row.moved(axis, copy.source).address(copy.slab);
      if constexpr (axis == 0) {
        *target = copy.factor * *source + copy.offset;
      } else {
        int i = face[0].begin;
        for (; i + pack_width<double> <= face[0].end; i += pack_width<double>)
          store(target + i, Lanes(copy.factor) * load<Lanes>(source + i) + Lanes(copy.offset));
        for (; i < face[0].end; ++i) target[i] = copy.factor * source[i] + copy.offset;
      }
    }
  }
}

}  // namespace

template <int D>
void Ghosts<D>::add(const Slab& slab, int axis, const GhostRule& rule) {
  using Kind = GhostRule::Side::Kind;
  const int begin = block_[axis].begin;
  for (const int ghost : {-2, -1, rule.points, rule.points + 1}) {
    if (!region_[axis].contains(ghost - begin) || (ghost < 0 ? rule.lower : rule.upper).kind == Kind::none)
      continue;
    // In a very thin domain a mirror image is itself a ghost, and is followed on.
    int source = ghost;
    double factor = 1, offset = 0;
    while (source < 0 || source >= rule.points) {
      const auto& side = source < 0 ? rule.lower : rule.upper;
      offset += factor * side.offset;
      factor *= side.factor;
      source = side.kind == Kind::mirror ? (source < 0 ? rule.lower_sum : rule.upper_sum) - source
                                         : std::clamp(source, 0, rule.points - 1);
    }
    // A ghost whose source lies outside the region is one that no kernel goes on to use.
    if (region_[axis].contains(source - begin))
      copies_[axis].push_back({slab, ghost - begin, source - begin, factor, offset});
  }
}

template <int D>
void Ghosts<D>::fill() {
  if constexpr (!on_gpu) {
    // Whole rows at a time: first within the layers, then the ghost layers.
    using Threads = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;
    const Interval layers = region_[D - 1];
    Kokkos::parallel_for("hydro::ghosts", Threads(0, std::max(layers.size(), 0)),
                         [&](int layer) { fill_within(layers.begin + layer); });
    Kokkos::parallel_for("hydro::ghosts", Threads(0, copies_[D - 1].size()), [&](int copy) {
      apply_in_layer<D, D - 1>(copies_[D - 1][copy], region_.with(D - 1, {0, 1}));
    });
    return;
  }
  for (int axis = 0; axis < D; ++axis) {
    if (copies_[axis].empty()) continue;
    if (!on_device_[axis].is_allocated()) on_device_[axis] = to_device("hydro::ghosts", copies_[axis]);
    for_each_cell<D>("hydro::ghosts", region_.with(axis, {0, static_cast<int>(copies_[axis].size())}),
                     FillFace<D>{on_device_[axis], axis});
  }
}

template <int D>
void Ghosts<D>::fill_within(int layer) const {
  const Region in_layer = region_.with(D - 1, {layer, layer + 1});
  for (const Copy& copy : copies_[0]) apply_in_layer<D, 0>(copy, in_layer.with(0, {0, 1}));
  if constexpr (D == 3) {
    for (const Copy& copy : copies_[1]) apply_in_layer<D, 1>(copy, in_layer.with(1, {0, 1}));
  }
}

template <int D>
void Ghosts<D>::fill_layer(int layer) const {
  fill_within(layer);
  for (const Copy& copy : copies_[D - 1]) {
    if (std::max(copy.source, copy.target) == layer)
      apply_in_layer<D, D - 1>(copy, region_.with(D - 1, {0, 1}));
  }
}

template class Ghosts<2>;
template class Ghosts<3>;

}  // namespace karpos::hydro
