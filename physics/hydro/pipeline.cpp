#include "hydro/pipeline.hpp"

namespace karpos::hydro {
namespace {

constexpr int lead = 8;  // ghosts before x = 0, as a whole cache line

constexpr int width = pack_width<double>;

/// Tiles are cut across the march until a thread's rings fit the cache.
template <int D>
Tiling cut(const Extent& extent, const typename Pipeline<D>::Sizes& sizes) {
  const Extent packs{divide_up(extent[0], width), D == 2 ? extent[2] : extent[1], extent[D - 1]};
  if (on_gpu) return {packs[0], packs[1], packs[2]};
  // The passes reach a third of the rim on average.
  const int mean_rim = divide_up(sizes.rim, 3), pack_bytes = sizes.layers * sizeof(Lanes);
  return Tiling::for_threads(packs, {divide_up(mean_rim, width), D == 2 ? 0 : mean_rim, mean_rim},
                             processor_count(), sizes.cache_bytes / pack_bytes);
}

}  // namespace

template <int D>
Pipeline<D>::Pipeline(const Block& block, const Sizes& sizes)
    : sizes_(sizes),
      extent_(block.extent()),
      tiling_(cut<D>(extent_, sizes)),
      threads_(std::clamp(tiling_.count(), 1, on_gpu ? 1 : processor_count())),
      pitch_(round_up(tiling_.width() * width, lead) + 3 * lead),
      layer_size_(pitch_ * (D == 2 || on_gpu ? 1 : tiling_.height() + 2 * sizes.rim)),
      thread_size_(std::int64_t{layer_size_} * sizes.layers + Rings::gap * sizes.rings) {
  if (!on_gpu) rings_ = Kokkos::View<double*>("hydro::rings", thread_size_ * threads_);
}

template <int D>
typename Pipeline<D>::Plans Pipeline<D>::plan(
    const std::function<Plan<D>(const Region&, Rings)>& planner) const {
  Plans plans;
  for (int index = 0; index < tiling_.count(); ++index) {
    const auto [packs, across, march] = tiling_[index];
    const Interval x{packs.begin * width, std::min(packs.end * width, extent_[0])};
    Slab first{};
    if (!on_gpu) {
      const std::int64_t rows_before = D == 2 ? 0 : sizes_.rim - across.begin;
      first = {rings_.data() + thread_size_ * (index % threads_) + rows_before * pitch_ + lead - x.begin,
               pitch_, layer_size_};
    }
    plans.push_back(planner({{x, D == 2 ? march : across, D == 2 ? across : march}}, Rings(first)));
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
    Cost cost = Cost::of<double>(sizes_.values, 0) * static_cast<double>(volume(extent_));
    for (const Plan<D>& plan : plans) cost.double_flops += plan.flops();
    note_cost(label, cost);
  }
}

template class Pipeline<2>;
template class Pipeline<3>;

}  // namespace karpos::hydro
