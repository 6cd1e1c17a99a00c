#include "parallel/indexed.hpp"

#include <climits>

#include "base/text.hpp"

namespace karpos {

int counts_to_offsets(const Buffer<int>& counts) {
  return counts_to_offsets(counts.data(), counts.extent_int(0) - 1);
}

int counts_to_offsets(int* counts, int count) {
  std::int64_t total = 0;
  Kokkos::parallel_scan(
      "indexed::offsets", Indices(0, count + 1),
      KOKKOS_LAMBDA(int index, std::int64_t& sum, bool is_final) {
        const int here = index < count ? counts[index] : 0;
        if (is_final) counts[index] = static_cast<int>(sum);
        sum += here;
      },
      total);
  if (total > INT_MAX) {
    throw resource_error(
        text("an array of ", total, " entries is past the limit of ", INT_MAX, " a rank; use more ranks"));
  }
  return static_cast<int>(total);
}

Buffer<int> detail::marked_indices(const Buffer<int>& marks) {
  auto indices = allocate<int>(marks.label(), counts_to_offsets(marks));
  for_each_index(
      "indexed::compact", marks.extent_int(0) - 1, KOKKOS_LAMBDA(int index) {
        if (marks(index + 1) > marks(index)) indices(marks(index)) = index;
      });
  return indices;
}

}  // namespace karpos
