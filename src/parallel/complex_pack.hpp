#pragma once

// A few complex numbers that are handled as one, with their parts alternating as they do in memory.
#include "parallel/number.hpp"
#include "parallel/warp.hpp"

namespace karpos {

/// Four on a CPU, in either precision. On a GPU, as many as one load brings.
template <class Real>
inline constexpr int most_complex_lanes = on_gpu ? 8 / sizeof(Real) : 4;

namespace detail {

#if KARPOS_GPU

template <class Real, int count>
struct alignas(count * sizeof(Real) < 16 ? count * sizeof(Real) : 16) Reals {
  Real at[count];

  KARPOS_INLINE Real& operator[](int place) { return at[place]; }
  KARPOS_INLINE Real operator[](int place) const { return at[place]; }
} __attribute__((may_alias));

#else

template <class Real, int count>
using Reals = Native<Real, count>;

#endif

}  // namespace detail

/// `from[place]`, where `from` is an even place of its array. A GPU then loads two neighbours at once.
#if KARPOS_GPU
template <class Real>
KARPOS_INLINE Complex<Real> from_pairs(const Complex<Real>* from, int place) {
  const auto pair = reinterpret_cast<const detail::Reals<Real, 4>*>(from)[place / 2];
  return {pair[place % 2 * 2], pair[place % 2 * 2 + 1]};
}
#else
template <class Real>
KARPOS_INLINE const Complex<Real>& from_pairs(const Complex<Real>* from, int place) {
  return from[place];
}
#endif

/// Converts `runs` runs of `length` whole numbers, which start `stride` apart at multiples of their length.
template <int runs, int length, int stride>
KARPOS_INLINE void widen(const std::int16_t* from, float* to) {
#if KARPOS_GPU
  static_assert(length == 8);
  KARPOS_UNROLL
  for (int run = 0; run < runs; ++run) {
    const int4 given = *reinterpret_cast<const int4*>(from + run * stride);
    const int words[]{given.x, given.y, given.z, given.w};
    KARPOS_UNROLL
    for (int word = 0; word < length / 2; ++word) {
      // The two conversions go to different units.
      to[run * length + 2 * word] = static_cast<std::int16_t>(words[word]);
      to[run * length + 2 * word + 1] = static_cast<float>(words[word] >> 16);
    }
  }
#else
  static_assert(stride == length);
  for (int place = 0; place < runs * length; ++place) to[place] = from[place];
#endif
}

template <class Real, int lanes>
struct ComplexPack {
  using Parts = detail::Reals<Real, 2 * lanes>;
  Parts parts;

  KARPOS_INLINE static ComplexPack zero() { return {Parts{}}; }

  /// `part(place)` gives each real.
  template <class Part>
  KARPOS_INLINE static ComplexPack of(const Part& part) {
    return of(part, std::make_integer_sequence<int, 2 * lanes>());
  }

  /// From numbers of either precision, at a place that is a multiple of `lanes`.
  template <class From>
  KARPOS_INLINE static ComplexPack load(const Complex<From>* from) {
#if KARPOS_GPU
    const auto given = *reinterpret_cast<const detail::Reals<From, 2 * lanes>*>(from);
    return of([&](int place) { return given[place]; });
#else
    detail::Reals<From, 2 * lanes> given;
    __builtin_memcpy(&given, from, sizeof given);
    return {__builtin_convertvector(given, Parts)};
#endif
  }

  template <class To>
  KARPOS_INLINE void store(Complex<To>* to) const {
#if KARPOS_GPU
    *reinterpret_cast<detail::Reals<To, 2 * lanes>*>(to) =
        ComplexPack<To, lanes>::of([&](int place) { return parts[place]; }).parts;
#else
    const auto converted = __builtin_convertvector(parts, detail::Reals<To, 2 * lanes>);
    __builtin_memcpy(static_cast<void*>(to), &converted, sizeof converted);
#endif
  }

  /// Each lane takes `from[lane][place]`, as `from_pairs` does.
  KARPOS_INLINE static ComplexPack gather(const Complex<Real>* const* from, int place) {
#if KARPOS_GPU
    const Complex<Real> value = from_pairs(from[0], place);
    return {{value.real(), value.imag()}};
#else
    // Neighbouring places share these loads.
    const auto join = [&](int lane) KARPOS_INLINED {
      return __builtin_shufflevector(ComplexPack<Real, 2>::load(from[lane] + place / 2 * 2).parts,
                                     ComplexPack<Real, 2>::load(from[lane + 2] + place / 2 * 2).parts, 0, 1,
                                     2, 3, 4, 5, 6, 7);
    };
    return {place % 2 == 0 ? __builtin_shufflevector(join(0), join(1), 0, 1, 8, 9, 4, 5, 12, 13)
                           : __builtin_shufflevector(join(0), join(1), 2, 3, 10, 11, 6, 7, 14, 15)};
#endif
  }

  /// Stores one lane of two packs side by side.
  KARPOS_INLINE static void store_lane(const ComplexPack* two, int lane, Complex<Real>* to) {
    ComplexPack<Real, 2>::of([&](int place) KARPOS_INLINED {
      return two[place / 2].parts[2 * lane + place % 2];
    }).store(to);
  }

  KARPOS_INLINE ComplexPack times_i() const {
#if KARPOS_GPU
    return of([&](int place) { return place % 2 == 0 ? -parts[place + 1] : parts[place - 1]; });
#else
    return of([&](int place) KARPOS_INLINED { return parts[place ^ 1]; }) *
           of([](int place) KARPOS_INLINED { return place % 2 == 0 ? -1 : 1; });
#endif
  }

  // These act on each real by itself.
#if KARPOS_GPU
  KARPOS_INLINE ComplexPack operator+(const ComplexPack& other) const {
    return of([&](int place) { return parts[place] + other.parts[place]; });
  }
  KARPOS_INLINE ComplexPack operator-(const ComplexPack& other) const {
    return of([&](int place) { return parts[place] - other.parts[place]; });
  }
  KARPOS_INLINE ComplexPack operator*(const ComplexPack& other) const {
    return of([&](int place) { return parts[place] * other.parts[place]; });
  }
  KARPOS_INLINE ComplexPack operator*(Real factor) const {
    return of([&](int place) { return parts[place] * factor; });
  }
#else
  KARPOS_INLINE ComplexPack operator+(const ComplexPack& other) const { return {parts + other.parts}; }
  KARPOS_INLINE ComplexPack operator-(const ComplexPack& other) const { return {parts - other.parts}; }
  KARPOS_INLINE ComplexPack operator*(const ComplexPack& other) const { return {parts * other.parts}; }
  KARPOS_INLINE ComplexPack operator*(Real factor) const { return {parts * factor}; }
#endif

  /// The sum over the `shares` threads that lie evenly spaced in a warp, in a fixed order.
  template <int shares>
  KARPOS_INLINE ComplexPack joined() const {
    ComplexPack sum = *this;
#if KARPOS_COMPILING_FOR_GPU
    KARPOS_UNROLL
    for (int distance = warp_size / shares; distance < warp_size; distance *= 2) {
#if defined(__CUDA_ARCH__)
      sum = sum + of([&](int place) { return __shfl_xor_sync(~0U, sum.parts[place], distance); });
#else
      sum = sum + of([&](int place) { return __shfl_xor(sum.parts[place], distance); });
#endif
    }
#endif
    return sum;
  }

 private:
  template <class Part, int... place>
  KARPOS_INLINE static ComplexPack of(const Part& part, std::integer_sequence<int, place...> /*all*/) {
    return {Parts{static_cast<Real>(part(place))...}};
  }
};

/// A sum of packs times complex factors, or times their conjugates.
template <class Real, int lanes, bool is_conjugate = false>
class ProductSum {
 public:
  using Packed = ComplexPack<Real, lanes>;

  KARPOS_INLINE ProductSum() : by_real_(Packed::zero()), by_imaginary_(Packed::zero()) {}

  KARPOS_INLINE void add(const Complex<Real>& factor, const Packed& values) {
    add_parts(factor.real(), factor.imag(), values);
  }

  /// With a factor for each lane.
  KARPOS_INLINE void add(const Packed& factors, const Packed& values) {
    add_parts(Packed::of([&](int place) KARPOS_INLINED { return factors.parts[place & ~1]; }),
              Packed::of([&](int place) KARPOS_INLINED { return factors.parts[place | 1]; }), values);
  }

  KARPOS_INLINE Packed total() const {
    if (on_gpu) return by_real_;
    return is_conjugate ? by_real_ - by_imaginary_.times_i() : by_real_ + by_imaginary_.times_i();
  }

 private:
  /// Turning by i is free on a GPU. A CPU sums the parts apart, and turns once.
  template <class Part>
  KARPOS_INLINE void add_parts(const Part& real, const Part& imaginary, const Packed& values) {
    by_real_ = by_real_ + values * real;
    if constexpr (on_gpu) {
      by_real_ =
          is_conjugate ? by_real_ - values.times_i() * imaginary : by_real_ + values.times_i() * imaginary;
    } else {
      by_imaginary_ = by_imaginary_ + values * imaginary;
    }
  }

  Packed by_real_, by_imaginary_;
};

}  // namespace karpos
