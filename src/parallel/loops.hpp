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

/// Division by one number, as a multiplication: a GPU has no instruction that divides integers.
class Divisor {
 public:
  explicit Divisor(int value) : value_(value), inverse_(value > 1 ? UINT64_MAX / value + 1 : 0) {}

  /// Replaces `number` by the quotient and returns the remainder. Exact while number * divisor < 2^64.
  KARPOS_INLINE int split(std::int64_t& number) const {
    const auto quotient =
        value_ > 1 ? static_cast<std::int64_t>(static_cast<__uint128_t>(number) * inverse_ >> 64) : number;
    const auto remainder = static_cast<int>(number - quotient * value_);
    number = quotient;
    return remainder;
  }

 private:
  int value_;
  std::uint64_t inverse_;
};

/// Numbers the work on a box. On a CPU an item is a stretch of a row. On a GPU it is a point, and where the
/// box is large enough they go in patches of 32 by 4, so that a warp starts at a row's start and the warps of
/// a block share their neighbours' rows.
class Patches {
 public:
  explicit Patches(const Extent& extent)
      : length_(extent[0]),
        rows_(extent[1]),
        x_bits_(on_gpu && extent[0] >= 32 ? 5 : 0),
        y_bits_(x_bits_ > 0 && extent[1] >= 4 ? 2 : 0),
        across_(divide_up(length_, stretch << x_bits_)),
        down_(divide_up(rows_, 1 << y_bits_)),
        items_(volume(
            {divide_up(length_, stretch << x_bits_) << x_bits_, round_up(rows_, 1 << y_bits_), extent[2]})) {}

  KARPOS_INLINE std::int64_t items() const { return items_; }

  /// Finds an item's first point. Returns false if that lies past the box's edge.
  KARPOS_INLINE bool locate(std::int64_t item, int& i, int& j, int& k) const {
    const auto low = static_cast<int>(item);
    item >>= x_bits_ + y_bits_;
    i = (across_.split(item) << x_bits_ | (low & ((1 << x_bits_) - 1))) * stretch;
    j = down_.split(item) << y_bits_ | (low >> x_bits_ & ((1 << y_bits_) - 1));
    k = static_cast<int>(item);
    return i < length_ && j < rows_;
  }

  /// Where the item that starts at `i` ends.
  KARPOS_INLINE int end_of(int i) const { return on_gpu ? i + 1 : min(i + stretch, length_); }

  /// Calls `body(i, j, k)` at every `stride`-th point of an item.
  template <int stride = 1, class Body>
  KARPOS_INLINE void visit(std::int64_t item, const Body& body) const {
    if (int i = 0, j = 0, k = 0; locate(item, i, j, k)) {
      for (const int end = end_of(i); i < end; i += stride) body(i, j, k);
    }
  }

 private:
  static constexpr int stretch = on_gpu ? 1 : 4096;

  int length_, rows_, x_bits_, y_bits_;
  Divisor across_, down_;
  std::int64_t items_;
};

namespace detail {

template <class Body, int stride>
struct BoxLoop {
  Body body;
  Patches patches;

  KARPOS_INLINE void operator()(std::int64_t item) const { patches.visit<stride>(item, body); }
};

template <int stride, int resident, class Body>
void launch_box(const std::string& label, const Extent& extent, const Body& body) {
  if (volume(extent) == 0) return;
  const Patches patches(extent);
  using Bounded =
      Kokkos::RangePolicy<Device, Kokkos::IndexType<std::int64_t>, Kokkos::LaunchBounds<128, resident>>;
  Kokkos::parallel_for(label,
                       light_launch(std::conditional_t<resident == 0, Range, Bounded>(0, patches.items())),
                       BoxLoop<Body, stride>{body, patches});
}

}  // namespace detail

/// Calls `body(i, j, k)` at every point of a box. `resident` limits a GPU thread's registers, so that so many
/// blocks of 128 threads fit a multiprocessor.
template <int resident = 0, class Body>
void for_each_point(const std::string& label, const Extent& extent, const Body& body) {
  detail::launch_box<1, resident>(label, extent, body);
}

/// Calls `body(i, j, k)` at the first point of every `Pack<Real>` of a box. A row's last pack runs into
/// the padding that a `Field` has for it, so that rounding does not depend on where a block ends.
template <class Real, class Body>
void for_each_pack(const std::string& label, const Extent& extent, const Body& body) {
  detail::launch_box<pack_width<Real>, 0>(label, extent, body);
}

}  // namespace karpos
