#pragma once

// Fourier transforms of a few values held in registers. T is a real or a pack of reals.
#include "parallel/wave.hpp"

namespace karpos::convolution {

/// Sets `sum` to a + i b and `difference` to a - i b.
template <class T>
KARPOS_INLINE void cross_add(const Wave<T> a, const Wave<T> b, Wave<T>& sum, Wave<T>& difference) {
  sum = {a.real - b.imaginary, a.imaginary + b.real};
  difference = {a.real + b.imaginary, a.imaginary - b.real};
}

template <class T>
KARPOS_INLINE void add_and_subtract(const Wave<T> a, const Wave<T> b, Wave<T>& sum, Wave<T>& difference) {
  sum = a + b;
  difference = a - b;
}

/// v[q] = sum over r of v[r] exp(2 pi i q r / radix).
template <int radix, class T>
KARPOS_INLINE void transform(Wave<T> (&v)[radix]) {
  const auto constant = [](double value) KARPOS_INLINED { return T(static_cast<LaneOf<T>>(value)); };
  if constexpr (radix == 2) {
    add_and_subtract(v[0], v[1], v[0], v[1]);
  } else if constexpr (radix == 3) {
    const Wave<T> first = v[0], sum = v[1] + v[2];
    cross_add(first - constant(0.5) * sum, constant(0.86602540378443865) * (v[1] - v[2]), v[1], v[2]);
    v[0] = first + sum;
  } else if constexpr (radix == 4) {
    const Wave<T> even = v[0] + v[2], odd = v[1] + v[3];
    cross_add(v[0] - v[2], v[1] - v[3], v[1], v[3]);
    add_and_subtract(even, odd, v[0], v[2]);
  } else if constexpr (radix == 5) {
    // The cosines and sines of one and two fifths of a turn.
    const T c1 = constant(0.30901699437494742), c2 = constant(-0.80901699437494742);
    const T s1 = constant(0.95105651629515357), s2 = constant(0.58778525229247313);
    const Wave<T> near = v[1] + v[4], far = v[2] + v[3], near_gap = v[1] - v[4], far_gap = v[2] - v[3];
    cross_add(v[0] + c1 * near + c2 * far, s1 * near_gap + s2 * far_gap, v[1], v[4]);
    cross_add(v[0] + c2 * near + c1 * far, s2 * near_gap - s1 * far_gap, v[2], v[3]);
    v[0] = v[0] + near + far;
  } else if constexpr (radix == 8) {
    Wave<T> even[4]{v[0], v[2], v[4], v[6]}, odd[4]{v[1], v[3], v[5], v[7]};
    transform(even);
    transform(odd);
    const auto eighth_turn = [&](const Wave<T>& a) KARPOS_INLINED {
      return constant(0.70710678118654752) * Wave<T>{a.real - a.imaginary, a.real + a.imaginary};
    };
    add_and_subtract(even[0], odd[0], v[0], v[4]);
    add_and_subtract(even[1], eighth_turn(odd[1]), v[1], v[5]);
    cross_add(even[2], odd[2], v[2], v[6]);
    cross_add(even[3], eighth_turn(odd[3]), v[3], v[7]);
  } else {
    static_assert(radix == 1);
  }
}

/// Turns v[r] by `twiddles[(r - 1) stride]` and transforms; or undoes that, but for a factor of the radix.
template <bool is_forward, int radix, class T>
KARPOS_INLINE void butterfly(Wave<T> (&v)[radix], const Wave<LaneOf<T>>* twiddles, int stride) {
  if constexpr (!is_forward) {
    KARPOS_UNROLL
    for (int r = 0; r < radix; ++r) v[r] = v[r].swapped();
    transform(v);
  }
  KARPOS_UNROLL
  for (int r = 1; r < radix; ++r) v[r] = v[r] * Wave<LaneOf<T>>(twiddles[(r - 1) * stride]).template as<T>();
  if constexpr (is_forward) {
    transform(v);
  } else {
    KARPOS_UNROLL
    for (int r = 0; r < radix; ++r) v[r] = v[r].swapped();
  }
}

}  // namespace karpos::convolution
