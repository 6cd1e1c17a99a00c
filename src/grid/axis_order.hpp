#pragma once

#include <algorithm>
#include <array>

namespace karpos {

/// For each axis in memory, the input's axis that it is to stand for. Kernels want long rows, and many of
/// them in a plane, so a short axis gives way to a much longer one.
inline std::array<int, 3> long_axes_first(const std::array<int, 3>& points) {
  constexpr std::array long_enough{64, 16};
  std::array order{0, 1, 2};
  for (int place = 0; place < 2; ++place) {
    const auto own = order.begin() + place, longest = std::ranges::max_element(
                                                own, order.end(), {}, [&](int axis) { return points[axis]; });
    if (points[*own] < long_enough[place] && points[*longest] >= 2 * points[*own])
      std::rotate(own, longest, longest + 1);
  }
  return order;
}

template <class Value>
std::array<Value, 3> in_order(const std::array<Value, 3>& given, const std::array<int, 3>& order) {
  return {given[order[0]], given[order[1]], given[order[2]]};
}

}  // namespace karpos
