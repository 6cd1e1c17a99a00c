#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "parallel/pack.hpp"

namespace karpos {

/// Counts along x, y and z.
using Extent = std::array<int, 3>;

inline std::int64_t volume(const Extent& extent) { return std::int64_t{extent[0]} * extent[1] * extent[2]; }

template <class Integer>
KARPOS_INLINE constexpr Integer divide_up(Integer count, Integer divisor) {
  return (count + divisor - 1) / divisor;
}

template <class Integer>
KARPOS_INLINE constexpr Integer round_up(Integer count, Integer multiple) {
  return divide_up(count, multiple) * multiple;
}

using Range = Kokkos::RangePolicy<Device, Kokkos::IndexType<std::int64_t>>;

namespace detail {

/// A GPU thread takes one point, and a CPU thread whole rows.
template <class Body, int stride>
struct BoxLoop {
  Body body;
  int length, rows;

  KARPOS_INLINE void operator()(std::int64_t item) const {
    const std::int64_t row = on_gpu ? item / length : item;
    const auto j = static_cast<int>(row % rows), k = static_cast<int>(row / rows);
    if constexpr (on_gpu) {
      body(static_cast<int>(item - row * length), j, k);
    } else {
      for (int i = 0; i < length; i += stride) body(i, j, k);
    }
  }
};

template <int stride, class Body>
void launch_box(const std::string& label, const Extent& extent, const Body& body) {
  if (volume(extent) == 0) return;
  const std::int64_t items = volume(extent) / (on_gpu ? 1 : extent[0]);
  Kokkos::parallel_for(label, light_launch(Range(0, items)),
                       BoxLoop<Body, stride>{body, extent[0], extent[1]});
}

}  // namespace detail

/// Calls `body(i, j, k)` at every point of a box.
template <class Body>
void for_each_point(const std::string& label, const Extent& extent, const Body& body) {
  detail::launch_box<1>(label, extent, body);
}

/// Calls `body(i, j, k)` at the first point of every `Pack<Real>` of a box. A row's last pack runs into
/// the padding that a `Field` has for it, so that rounding does not depend on where a block ends.
template <class Real, class Body>
void for_each_pack(const std::string& label, const Extent& extent, const Body& body) {
  detail::launch_box<pack_width<Real>>(label, extent, body);
}

}  // namespace karpos
