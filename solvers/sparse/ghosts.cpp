#include "solvers/sparse/ghosts.hpp"

namespace karpos::solvers {

Ghosts::Ghosts(const Partition& partition, std::vector<int> indices) : indices_(std::move(indices)) {
  std::vector<std::vector<int>> wanted(partition.ranks.size());
  for (const int index : indices_) {
    const int owner = partition.owner(index);
    wanted[owner].push_back(index - partition.starts[owner]);
  }
  taken_ = partition.ranks.all_to_all(std::move(wanted));
  shipment_ = Shipment(partition.ranks, taken_);
}

void sort_and_drop_repeats(std::vector<int>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

Ghosts make_local(const Buffer<int>& indices, const Partition& partition) {
  if (partition.ranks.size() == 1) return {partition, {}};
  const int first = partition.first(), own = partition.own(), count = indices.extent_int(0);
  const auto foreign = indices_where(
      "ghosts::find", count, KOKKOS_LAMBDA(int place) {
        return indices(place) >= 0 && (indices(place) < first || indices(place) - first >= own);
      });
  for_each_index(
      "ghosts::list", foreign.extent_int(0),
      KOKKOS_LAMBDA(int item) { foreign(item) = indices(foreign(item)); });
  auto ghosts = to_host(foreign);
  sort_and_drop_repeats(ghosts);
  const auto sorted = copy_of("ghosts::sorted", ghosts.data(), ghosts.size());
  for_each_index(
      "ghosts::renumber", count, KOKKOS_LAMBDA(int place) {
        int& index = indices(place);
        if (index >= first && index - first < own) {
          index -= first;
        } else if (index >= 0) {
          index = own + lower_bound(sorted.data(), 0, sorted.extent_int(0), index);
        }
      });
  return {partition, ghosts};
}

}  // namespace karpos::solvers
