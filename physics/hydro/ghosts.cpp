#include "hydro/ghosts.hpp"

#include <climits>
#include <map>

namespace karpos::hydro {
namespace {

constexpr int unused = INT_MIN;

/// Fills the faces of all axes in one launch, as a GPU's launches cost more than its work here. A ghost in a
/// corner goes back to its source along each axis, so it waits for no other.
template <int D>
struct FillFaces {
  const typename Ghosts<D>::Rules* rules;
  Vector<int> corner;
  Patches faces[3];  ///< Each has the numbers of the copies in place of the indices along its axis.

  KARPOS_INLINE void operator()(std::int64_t item) const {
    for_constant<D>([&](auto axis) {
      Vector<int> at{};
      if (item >= 0 && item < faces[axis].items() && faces[axis].locate(item, at.x, at.y, at.z))
        fill<decltype(axis)::value>(at);
      item -= faces[axis].items();
    });
  }

  template <int axis>
  KARPOS_INLINE void fill(const Vector<int>& at) const {
    const auto& copies = rules[at[axis] / 4].copies;
    const auto own = copies[axis][at[axis] % 4];
    if (own.target == unused) return;
    Cursor<D, double> target{{corner.x + at.x, corner.y + at.y, corner.z + at.z}};
    target.index[axis] = own.target;
    Cursor<D, double> source = target;
    double factor = 1, offset = 0;
    for_constant<D>([&](auto along) {
      for (const auto& copy : copies[along]) {
        if (copy.target != target.index[along]) continue;
        source.index[along] = copy.source;
        factor *= copy.factor;
        offset = copy.factor * offset + copy.offset;
      }
    });
    target.set(own.slab, factor * source[own.slab] + offset);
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
      if (side.kind == Kind::none) break;  // that one was filled before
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
  if (std::ranges::all_of(copies_, [](const auto& some) { return some.empty(); })) return;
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
  if (!on_device_.is_allocated()) on_device_ = to_device("hydro::ghosts", rules_by_slab());
  const auto face = [&](int axis) {
    const bool is_used = axis < D && !copies_[axis].empty();
    return Patches(region_.with(axis, {0, is_used ? 4 * on_device_.extent_int(0) : 0}).extent());
  };
  const FillFaces<D> kernel{
      on_device_.data(), {region_[0].begin, region_[1].begin, region_[2].begin}, {face(0), face(1), face(2)}};
  const std::int64_t items = kernel.faces[0].items() + kernel.faces[1].items() + kernel.faces[2].items();
  if (items > 0) Kokkos::parallel_for("hydro::ghosts", light_launch(Range(0, items)), kernel);
}

template <int D>
std::vector<typename Ghosts<D>::Rules> Ghosts<D>::rules_by_slab() const {
  std::map<const double*, std::array<std::vector<Copy>, D>> by_slab;
  for (int axis = 0; axis < D; ++axis) {
    for (const Copy& copy : copies_[axis]) by_slab[copy.slab.origin][axis].push_back(copy);
  }
  std::vector<Rules> all;
  for (auto& [origin, copies] : by_slab) {
    Rules& rules = all.emplace_back();
    for (int axis = 0; axis < D; ++axis) {
      copies[axis].resize(4, {.target = unused});
      std::ranges::copy(copies[axis], rules.copies[axis]);
    }
  }
  return all;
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
