#include "md/space/cells.hpp"

namespace karpos::md {

Cells Cells::over(const Region& region, double density, int stack, int items) {
  constexpr double atoms_in_cell = 3;
  const Vec extent = region.high - region.low;
  const double width = std::cbrt(stack / density);
  Vec counts{};
  // In a box that is mostly empty the cells grow taller first, as narrow columns keep clusters compact.
  for (Vec size{width, width, width * atoms_in_cell / stack};;
       size = size * (counts.z > 1 ? Vec{1, 1, 1.5} : Vec{1.2, 1.2, 1})) {
    for (int axis = 0; axis < 3; ++axis) counts[axis] = std::max(1.0, std::round(extent[axis] / size[axis]));
    if (volume(counts) <= std::min(16.0 * items + 64, 5e8)) break;
  }
  return {region.low, extent / counts, counts / extent, counts.as<int>()};
}

CellKey* CellSort::keys(int items) {
  make_room(keys_, "md::cell_keys", items);
  return keys_.data();
}

int CellSort::count(const Cells& cells, int items, int multiple) {
  make_room(offsets_, "md::cell_offsets", cells.total() + 1);
  CellKey* const keys = keys_.data();
  int* const offsets = offsets_.data();
  for_each_index(
      "md::clear_cells", cells.total(), KOKKOS_LAMBDA(int cell) { offsets[cell] = 0; });
  for_each_index(
      "md::count_cells", items,
      KOKKOS_LAMBDA(int item) { keys[item].item = Kokkos::atomic_fetch_add(&offsets[keys[item].cell], 1); });
  const int layers = cells.counts.z;
  for_each_index(
      "md::pad_columns", multiple > 1 ? cells.counts.x * cells.counts.y : 0, KOKKOS_LAMBDA(int column) {
        int* const own = offsets + column * (layers + 1);
        int count = 0;
        for (int layer = 0; layer < layers; ++layer) count += own[layer];
        own[layers] = round_up(count, multiple) - count;
      });
  return places_ = counts_to_offsets(offsets, cells.total());
}

void CellSort::arrange(int items) {
  const CellKey* const keys = keys_.data();
  const int* const offsets = offsets_.data();
  const int places = places_;
  make_room(binned_, "md::binned_keys", places);
  make_room(order_, "md::cell_order", places);
  CellKey* const binned = binned_.data();
  int* const order = order_.data();
  for_each_index(
      "md::clear_order", places > items ? places : 0, KOKKOS_LAMBDA(int place) { order[place] = -1; });
  for_each_index(
      "md::fill_cells", items, KOKKOS_LAMBDA(int item) {
        const CellKey key = keys[item];
        binned[offsets[key.cell] + key.item] = {key.height, key.index, key.cell, item};
      });
  for_each_index(
      "md::order_cells", items, KOKKOS_LAMBDA(int item) {
        const CellKey key = keys[item];
        int place = offsets[key.cell];
        for (int at = place, end = offsets[key.cell + 1]; at < end; ++at) {
          const CellKey other = binned[at];
          const int wins_tie = (other.index < key.index) | ((other.index == key.index) & (other.item < item));
          place += (other.height < key.height) | ((other.height == key.height) & wins_tie);
        }
        order[place] = item;
      });
}

}  // namespace karpos::md
