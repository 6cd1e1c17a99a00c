#include "hydro/pipeline.hpp"

namespace karpos::hydro {
namespace {

constexpr int lead = 8;  // ghosts before x = 0, as a whole cache line

/// Tiles span x. In 3D they are also cut along y, until a thread's rings fit its share of the last cache.
template <int D>
Tiling cut(const Block& block, int threads, int rim, int bytes_per_row) {
  const Extent extent{std::min(block.x.count, 1), block.y.count, block.z.count};
  if (on_gpu || D == 2)
    return {extent[0], extent[1], extent[2], 1, std::clamp(extent[1] / rim, 1, threads), 1};
  // The passes reach a third of the rim on average.
  constexpr int cache_bytes = 12'000'000;
  const int mean_rim = divide_up(rim, 3);
  return Tiling::for_threads(extent, {0, mean_rim, mean_rim}, threads,
                             std::max(cache_bytes / bytes_per_row, 8 * mean_rim));
}

}  // namespace

template <int D>
Pipeline<D>::Pipeline(const Block& block, const Layout& layout, const Sizes& sizes)
    : sizes_(sizes),
      width_(block.x.count),
      threads_(on_gpu ? 1 : processor_count()),
      pitch_(layout.pitch + lead) {
  tiling_ = cut<D>(block, threads_, sizes.rim,
                   sizes.rings * sizes.ring_layers * pitch_ * static_cast<int>(sizeof(double)));
  threads_ = std::clamp(tiling_.count(), 1, threads_);
  layer_size_ = pitch_ * (D == 2 ? 1 : tiling_.height() + 2 * sizes.rim);
  // The odd cache line keeps the rings from meeting in the same sets of the cache.
  ring_size_ = std::int64_t{layer_size_} * sizes.ring_layers + 3 * lead;
  if (!on_gpu) rings_ = Kokkos::View<double*>("hydro::rings", ring_size_ * sizes.rings * threads_);
}

template <int D>
typename Pipeline<D>::Plans Pipeline<D>::plan(
    const std::function<Plan<D>(const Region&, Rings)>& planner) const {
  Plans plans;
  for (int index = 0; index < tiling_.count(); ++index) {
    const Tiling::Tile tile = tiling_[index];
    Slab first{};
    if (!on_gpu) {
      const std::int64_t rows_before = D == 2 ? 0 : sizes_.rim - tile.y.begin;
      first = {rings_.data() + ring_size_ * sizes_.rings * (index % threads_) + rows_before * pitch_ + lead,
               pitch_, layer_size_, sizes_.ring_layers - 1};
    }
    plans.push_back(planner({{Interval{0, width_}, tile.y, tile.z}}, {first, ring_size_}));
  }
  return plans;
}

template <int D>
void Pipeline<D>::run(const std::string& label, Plans& plans, double dt) const {
  if constexpr (on_gpu) {
    for (Plan<D>& plan : plans) plan.run(dt);
  } else {
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, threads_),
                         [&](int thread) {
                           [[maybe_unused]] const FlushSubnormals flushing;
                           for (std::size_t tile = thread; tile < plans.size(); tile += threads_)
                             plans[tile].run(dt);
                         });
  }
}

template class Pipeline<2>;
template class Pipeline<3>;

}  // namespace karpos::hydro
