#include "md/space/blocks.hpp"

#include <numeric>

#include "base/text.hpp"
#include "parallel/block.hpp"

namespace karpos::md {

Vector<int> choose_parts(const Vec& lengths, double reach, int ranks) {
  // A `Block` is cut for a halo two points deep.
  Extent points{};
  for (int axis = 0; axis < 3; ++axis)
    points[axis] = static_cast<int>(std::clamp(2 * lengths[axis] / reach, 1.0, 1e6));
  const Block block = Block::of(points, {Edge::periodic, Edge::periodic, Edge::periodic}, 0, ranks);
  if (std::max({block.x.parts, block.y.parts, block.z.parts}) > Blocks::most_parts) {
    throw input_error(text(ranks, " ranks would cut an axis of the box into more than the limit of ",
                           Blocks::most_parts, " parts; choose another number"));
  }
  return {block.x.parts, block.y.parts, block.z.parts};
}

std::vector<double> balanced_cuts(const Vector<int>& parts, const Vec* anchors, int count, const Vec& lengths,
                                  const Communicator& ranks) {
  constexpr int slices = 1024;
  if (ranks.size() == 1) return {0, 1, 0, 1, 0, 1};
  const Buffer<std::int64_t> counted("md::slices", 3 * slices);
  for_each_index(
      "md::count_slices", count, KOKKOS_LAMBDA(int atom) {
        const Vec fractions = fractions_of(anchors[atom], lengths);
        for (int axis = 0; axis < 3; ++axis) {
          const int slice = min(max(static_cast<int>(fractions[axis] * slices), 0), slices - 1);
          Kokkos::atomic_add(&counted(axis * slices + slice), std::int64_t{1});
        }
      });
  auto counts = to_host(counted);
  ranks.sum(counts);
  std::vector<double> cuts;
  for (int axis = 0; axis < 3; ++axis) {
    const auto first = counts.begin() + axis * slices, end = first + slices;
    std::partial_sum(first, end, first);
    int last_cut = 0;
    cuts.push_back(0);
    for (int part = 1; part < parts[axis]; ++part) {
      const auto even =
          static_cast<int>(std::lower_bound(first, end, end[-1] * part / parts[axis]) - first + 1);
      last_cut = std::clamp(even, last_cut + 1, slices - (parts[axis] - part));
      cuts.push_back(1.0 * last_cut / slices);
    }
    cuts.push_back(1);
  }
  return cuts;
}

}  // namespace karpos::md
