#pragma once

// Arrays and loops over one index, for data that lies on no grid.
#include <algorithm>
#include <span>
#include <vector>

#include "parallel/backend.hpp"
#include "parallel/sum.hpp"

namespace karpos {

template <class Value>
using Buffer = Kokkos::View<Value*>;

/// Device memory, not initialised.
template <class Value>
Buffer<Value> allocate(const std::string& label, std::size_t count) {
  Buffer<Value> buffer(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), count);
  if (!on_gpu) prefer_huge_pages(buffer.data(), count * sizeof(Value));
  return buffer;
}

template <class Value>
Buffer<Value> zeros(const std::string& label, std::size_t count) {
  auto buffer = allocate<Value>(label, count);
  Kokkos::deep_copy(Device(), buffer, Value(0));
  return buffer;
}

/// Replaces a buffer that is too short by one with some room to spare. Its values are then lost.
template <class Value>
void make_room(Buffer<Value>& buffer, const std::string& label, std::size_t count) {
  if (buffer.size() >= count) return;
  buffer = {};
  buffer = allocate<Value>(label, count + count / 32);
}

/// A device copy of values that lie on the host or the device.
template <class Value>
Buffer<Value> copy_of(const std::string& label, const Value* values, std::size_t count) {
  auto copy = allocate<Value>(label, count);
  copy_bytes(copy.data(), values, count * sizeof(Value));
  return copy;
}

template <class Value>
std::vector<Value> to_host(const Value* values, std::size_t count) {
  std::vector<Value> copy;
  reserve_huge(copy, count);
  copy.resize(count);
  copy_bytes(copy.data(), values, count * sizeof(Value));
  return copy;
}

template <class Value>
std::vector<Value> to_host(const Buffer<Value>& values) {
  return to_host(values.data(), values.size());
}

/// The values where the host can read them: a copy, unless they are there already.
template <class Value>
auto on_host(const Buffer<Value>& values) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), values);
}

using Indices = Kokkos::RangePolicy<Device, Kokkos::IndexType<int>>;

/// Calls `body(index)` for each index below `count`.
template <class Body>
void for_each_index(const std::string& label, int count, const Body& body) {
  if constexpr (!on_gpu) {
    if (count == 1 && processor_count() > 1) return body(0);  // not worth waking the threads
  }
  if (count > 0) Kokkos::parallel_for(label, light_launch(Indices(0, count)), body);
}

/// to[i] = from[indices[i]].
template <class Value>
void gather(const Value* from, const Buffer<int>& indices, Value* to) {
  for_each_index(
      "indexed::gather", indices.extent_int(0),
      KOKKOS_LAMBDA(int index) { to[index] = from[indices(index)]; });
}

/// The least that a GPU moves to or from its memory.
inline constexpr int sector_bytes = 32;

/// Asks for a line to be brought into the cache, or a sector on a GPU.
KARPOS_INLINE void prefetch([[maybe_unused]] const void* address) {
#if defined(__CUDA_ARCH__)
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#elif !KARPOS_GPU
  __builtin_prefetch(address);
#endif
}

/// Where part number `part` of `parts` nearly equal ones starts.
KARPOS_INLINE int part_start(int count, int part, int parts) {
  return static_cast<int>(std::int64_t{count} * part / parts);
}

/// The first place in the rising `values[first]` to `values[end - 1]` that is not below `value`.
KARPOS_INLINE int lower_bound(const int* values, int first, int end, int value) {
  while (first < end) {
    const int middle = first + (end - first) / 2;
    if (values[middle] < value) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first;
}

/// Replaces counts by the sum of those before each, and returns the total. The last entry is only written,
/// and gets the total. One that is past the range of `int` throws.
int counts_to_offsets(const Buffer<int>& counts);

/// The same for the first `count` entries and the one after them.
int counts_to_offsets(int* counts, int count);

namespace detail {

template <class Test>
struct MarkIndex {
  Test test;
  int* marks;
  KARPOS_INLINE void operator()(int index) const { marks[index] = test(index) ? 1 : 0; }
};

Buffer<int> marked_indices(const Buffer<int>& marks);

template <int terms, class Body>
struct IndexTerms {
  Body body;
  int count, row_length;

  KARPOS_INLINE Kokkos::Array<double, terms> operator()(int i, int j, int /*k*/) const {
    Kokkos::Array<double, terms> values{};
    if (i < count - j * row_length) body(j * row_length + i, values.data());
    return values;
  }
};

}  // namespace detail

/// The indices below `count` that pass `test`, in order.
template <class Test>
Buffer<int> indices_where(const std::string& label, int count, const Test& test) {
  const auto marks = allocate<int>(label, count + 1);
  for_each_index(label, count, detail::MarkIndex<Test>{test, marks.data()});
  return detail::marked_indices(marks);
}

/// The sums over all ranks of what `body(index, double* values)` adds to the values.
template <int terms, class Body>
std::array<double, terms> sum_over_indices(const std::string& label, int count, const Communicator& ranks,
                                           const Body& body) {
  const int row_length =
      std::clamp(count, 1, on_gpu ? 1 << 16 : 1 << 10);  // the indices are laid out as a box
  return sum_over_box<terms>(label, {row_length, divide_up(count, row_length), 1}, ranks,
                             detail::IndexTerms<terms, Body>{body, count, row_length});
}

}  // namespace karpos
