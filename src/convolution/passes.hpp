#pragma once

// A team takes lines through the passes of a plan.
#include "convolution/plan.hpp"

namespace karpos::convolution {

/// Lines in a team's work area. In a GPU's scratch a gap follows every 16 values, to spread them over banks.
template <class T>
struct Area {
  Wave<T>* data;
  int pitch;
  bool has_gaps = true;

  static std::size_t bytes(std::size_t values) {
    return (values + (on_gpu ? values / 16 : 0)) * sizeof(Wave<T>);
  }

  KARPOS_INLINE Wave<T>& operator[](int place) const {
    return data[on_gpu && has_gaps ? place + (place >> 4) : place];
  }
};

/// Where lines come from and return to. Values from `count` on are zero, and not stored.
template <class T>
struct Source {
  Wave<T>* data;
  int pitch, step, count;
  int next = 0;  ///< From a value to the one that the next part takes in its place.
};

template <int value>
using Radix = std::integral_constant<int, value>;

/// Calls `body(Radix<radix>())` if the radix is one of those listed.
template <int... listed, class Body>
KARPOS_INLINE void with_radix(int radix, const Body& body) {
  ((radix == listed ? body(Radix<listed>()) : void()), ...);
}

/// The values of one butterfly in an area, and its twiddles.
template <class T>
struct Legs {
  int stride, position, column, first;
  const Wave<LaneOf<T>>* twiddles;

  /// `part` says which part of its line the area holds.
  KARPOS_INLINE Legs(const Pass& pass, int radix, const Wave<LaneOf<T>>* table, int part,
                     const Shares<4>::Index& at)
      : stride(pass.span * pass.columns),
        position(at[2] * radix * pass.span + at[1] + pass.is_swapped() * at[0]),
        column((1 - pass.is_swapped()) * at[0]),
        first((at[2] * radix * pass.span + at[1]) * pass.columns + at[0]),
        twiddles(table + (pass.first_twiddle + part * pass.blocks() + at[2])) {}

  template <int radix>
  KARPOS_INLINE void get(const Area<T>& area, int line, Wave<T> (&v)[radix]) const {
    KARPOS_UNROLL
    for (int r = 0; r < radix; ++r) v[r] = area[line * area.pitch + first + r * stride];
  }

  template <int radix>
  KARPOS_INLINE void put(const Area<T>& area, int line, const Wave<T> (&v)[radix]) const {
    KARPOS_UNROLL
    for (int r = 0; r < radix; ++r) area[line * area.pitch + first + r * stride] = v[r];
  }
};

/// Takes the passes of these numbers in place: forwards in rising order, or backwards in falling order.
template <bool is_forward, class T>
KARPOS_INLINE void take_passes(const Team& team, const Passes<LaneOf<T>>& passes, const Interval numbers,
                               const Area<T> area, int lines, int part = 0) {
  const auto* const table = passes.twiddles;
  for (int turn = 0; turn < numbers.size(); ++turn) {
    const Pass pass = passes.each[is_forward ? numbers.begin + turn : numbers.end - 1 - turn];
    with_radix<8, 4, 2, 5, 3>(pass.radix, [&](auto radix) KARPOS_INLINED {
      pass.shares.for_each(team, lines, [&](const Shares<4>::Index& at) KARPOS_INLINED {
        const Legs<T> legs(pass, radix.value, table, part, at);
        Wave<T> v[decltype(radix)::value];
        legs.get(area, at[3], v);
        butterfly<is_forward>(v, legs.twiddles, pass.all_blocks);
        legs.put(area, at[3], v);
      });
    });
  }
}

/// The first pass, from a source into the area, where each line's halves follow each other; or the way back.
template <bool is_forward, class T>
KARPOS_INLINE void take_first_pass(const Team& team, const Passes<LaneOf<T>>& passes, const Source<T> source,
                                   const Area<T> area, int lines, int halves, int part = 0) {
  const auto* const table = passes.twiddles;
  const Pass pass = passes.each[0];
  with_radix<8, 4, 2, 5, 3, 1>(pass.radix, [&](auto tag) KARPOS_INLINED {
    constexpr int radix = decltype(tag)::value;
    pass.shares.for_each(team, lines, [&](const Shares<4>::Index& at) KARPOS_INLINED {
      const Legs<T> legs(pass, radix, table, part, at);
      const int first = at[3] * source.pitch + legs.position * source.step + legs.column;
      const int stride = pass.span * source.step, left = source.count - legs.position;
      Wave<T> outer[radix], v[radix];
      KARPOS_UNROLL
      for (int r = 0; r < radix; ++r) {
        outer[r] = {T(0), T(0)};
        if (!is_forward || r * pass.span >= left) continue;
        outer[r] = source.data[first + r * stride];
        if (source.next != 0) prefetch_in_passing(source.data + first + r * stride + source.next);
      }
      for (int half = 0; half < halves; ++half) {
        const T sign(static_cast<LaneOf<T>>(1 - 2 * half));
        if constexpr (is_forward) {
          KARPOS_UNROLL
          for (int r = 0; r < radix; ++r) v[r] = {outer[r].real, sign * outer[r].imaginary};
          butterfly<true>(v, legs.twiddles, pass.all_blocks);
          legs.put(area, at[3] * halves + half, v);
        } else {
          legs.get(area, at[3] * halves + half, v);
          butterfly<false>(v, legs.twiddles, pass.all_blocks);
          KARPOS_UNROLL
          for (int r = 0; r < radix; ++r) outer[r] = outer[r] + Wave<T>{v[r].real, sign * v[r].imaginary};
        }
      }
      KARPOS_UNROLL
      for (int r = 0; r < radix; ++r) {
        if (!is_forward && r * pass.span < left) source.data[first + r * stride] = outer[r];
      }
    });
  });
}

}  // namespace karpos::convolution
