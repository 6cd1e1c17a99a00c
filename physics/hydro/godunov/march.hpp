#pragma once

#include <bit>

#include "hydro/godunov/passes.hpp"
#include "hydro/region.hpp"
#include "parallel/warp.hpp"

namespace karpos::hydro::godunov {

/// The update on a GPU, with most fluxes found once. A thread marches through a few layers and keeps the flux
/// between them. Along x it takes the upper flux from the next thread, so the last of each group only serves.
template <int D>
struct UpdateSharingFaces : Update<D> {
  Interval x{}, across{}, march{};
  int group_bits = 0, layers = 0;

  void walk(const std::string& label, const Region& region) const {
    constexpr int most_layers = 8, widest_group = 32, threads_to_fill = 2048;
    UpdateSharingFaces kernel = *this;
    kernel.x = region[0];
    kernel.across = region[D == 2 ? 2 : 1];
    kernel.march = region[D - 1];
    const int group = std::min<int>(widest_group, std::bit_ceil<unsigned>(kernel.x.size() + 1));
    kernel.group_bits = std::countr_zero<unsigned>(group);
    kernel.layers = std::clamp<std::int64_t>(volume(region.extent()) / (threads_to_fill * processor_count()),
                                             1, most_layers);
    const int columns = divide_up(kernel.x.size(), group - 1) * group,
              stacks = divide_up(kernel.march.size(), kernel.layers);
    kernel.layers = divide_up(kernel.march.size(), stacks);
    for_each_point<D == 2 ? 4 : 3>(
        label, {columns, D == 2 ? stacks : kernel.across.size(), D == 2 ? 1 : stacks}, kernel);
  }

  KARPOS_INLINE void operator()(int thread, int j, int k) const {
    const int i = x.begin + thread - (thread >> group_bits), first = march.begin + (D == 2 ? j : k) * layers;
    const bool only_serves = i >= x.end || (thread + 1) >> group_bits != thread >> group_bits;
    Cursor<D> cell{{min(i, x.end), D == 2 ? first : across.begin + j, D == 2 ? 0 : first}};
    Variables<D> behind = this->template flux<D - 1>(cell);
    // All threads take as many turns, as they wait for each other in every one.
    for (int layer = first; layer < first + layers; ++layer) {
      cell.index[D - 1] = min(layer, march.end - 1);
      const auto next = this->updated(cell, [&](auto axis, Variables<D>& lower, Variables<D>& upper) {
        constexpr int d = decltype(axis)::value;
        lower = d == D - 1 ? behind : this->template flux<d>(cell);
        upper = d == 0 ? Variables<D>::each([&](int index) { return from_next_thread(lower[index]); })
                       : this->template flux<d>(cell.moved(d, 1));
        if (d == D - 1) behind = upper;
      });
      if (!only_serves && layer < march.end) this->after.set(cell, next);
    }
  }
};

}  // namespace karpos::hydro::godunov
