#pragma once

// Neighbouring entries of a real or complex vector, handled as one: a single number on a GPU, and a register
// on a CPU, where the parts of complex numbers alternate as they do in memory.
#include <utility>

#include "parallel/number.hpp"
#include "parallel/warp.hpp"

namespace karpos {

KARPOS_INLINE Complex<double> warp_sum(Complex<double> value) {
  return {warp_sum(value.real()), warp_sum(value.imag())};
}

#if KARPOS_GPU

template <class Number>
struct Lanes {
  static constexpr int count = 1;
  Number value;

  KARPOS_INLINE static Lanes all(Number number) { return {number}; }

  template <class From>
  KARPOS_INLINE static Lanes load(const From* from) {
    return {static_cast<Number>(*from)};
  }

  KARPOS_INLINE static Lanes load_where(const Number* from, std::uint32_t mask) {
    return {(mask & 1) != 0 ? *from : Number(0)};
  }

  template <class Index>
  KARPOS_INLINE static Lanes gather(const Number* from, const Index* indices, bool wanted) {
    const Index index = *indices;
    return {wanted ? from[index] : Number(0)};
  }

  KARPOS_INLINE Lanes times_unless_zero(Lanes other) const {
    return {value == Number(0) ? Number(0) : value * other.value};
  }

  template <class To>
  KARPOS_INLINE void store(To* to) const {
    *to = static_cast<To>(value);
  }

  KARPOS_INLINE Lanes operator+(Lanes other) const { return {value + other.value}; }
  KARPOS_INLINE Lanes operator-(Lanes other) const { return {value - other.value}; }
  KARPOS_INLINE Lanes operator*(Lanes other) const { return {value * other.value}; }
  KARPOS_INLINE Lanes operator*(RealOf<Number> factor) const { return {value * factor}; }
};

template <class Number>
struct LaneSum {
  WideOf<Number> sum = 0;

  KARPOS_INLINE void add_product(Lanes<Number> a, Lanes<Number> b) {
    sum += static_cast<WideOf<Number>>(conjugate(a.value) * b.value);
  }
  KARPOS_INLINE void add_magnitude(Lanes<Number> a) {
    sum += abs(real_part(a.value)) + abs(imaginary_part(a.value));
  }
  KARPOS_INLINE double part(int which) const {
    return warp_sum(which == 0 ? real_part(sum) : imaginary_part(sum));
  }
};

#else

template <class Number>
struct Lanes {
  using Real = RealOf<Number>;
  static constexpr int reals = pack_width<Real>, count = reals / (is_complex<Number> ? 2 : 1);
  Pack<Real> parts;

  KARPOS_INLINE static Lanes all(Number number) {
    if constexpr (is_complex<Number>) {
      return {build([&](int part) KARPOS_INLINED { return part % 2 == 0 ? number.real() : number.imag(); })};
    } else {
      return {Pack<Real>(number)};
    }
  }

  /// From numbers of either precision.
  template <class From>
  KARPOS_INLINE static Lanes load(const From* from) {
    if constexpr (std::is_same_v<Real, double>) {
      return {karpos::load<Pack<double>>(reinterpret_cast<const RealOf<From>*>(from))};
    } else {
      Vector<RealOf<From>> given;
      __builtin_memcpy(&given, from, sizeof given);
      return {same_bits<Pack<Real>>(__builtin_convertvector(given, Vector<Real>))};
    }
  }

  /// Lanes whose bit is clear are zero, and their memory is not touched.
  KARPOS_INLINE static Lanes load_where(const Number* from, std::uint32_t mask) {
#if XSIMD_WITH_AVX512F
    if constexpr (std::is_same_v<Number, float>) return {_mm512_maskz_loadu_ps(mask, from)};
    if constexpr (std::is_same_v<Number, double>) return {_mm512_maskz_loadu_pd(mask, from)};
#endif
    constexpr std::uint32_t every_lane = (1U << count) - 1;
    if ((mask & every_lane) == every_lane) return load(from);
    return collect([&](int lane) KARPOS_INLINED { return (mask >> lane & 1) != 0 ? from + lane : &zero; });
  }

  /// `from[indices[lane]]`; only a GPU passes `wanted` as false. Single loads beat the gather instruction.
  template <class Index>
  KARPOS_INLINE static Lanes gather(const Number* from, const Index* indices, bool /*wanted*/) {
#if XSIMD_WITH_AVX512F
    // Left to itself, GCC forms all sixteen addresses first, and runs out of registers.
    asm("" : "+r"(from));
    if constexpr (std::is_same_v<Number, float>) {
      const auto quarter = [&](int first) KARPOS_INLINED {
        const auto [a, b] = two_of(indices + first);
        const auto [c, d] = two_of(indices + first + 2);
        __m128 values = _mm_setr_ps(from[a], from[b], from[c], from[d]);
        asm volatile("" : "+v"(values));
        return values;
      };
      __m512 all = _mm512_castps128_ps512(quarter(0));
      all = _mm512_insertf32x4(all, quarter(4), 1);
      all = _mm512_insertf32x4(all, quarter(8), 2);
      return {_mm512_insertf32x4(all, quarter(12), 3)};
    }
#endif
    return collect([&](int lane) KARPOS_INLINED { return from + indices[lane]; });
  }

  template <class To>
  KARPOS_INLINE void store(To* to) const {
    const auto converted = __builtin_convertvector(same_bits<Vector<Real>>(parts), Vector<RealOf<To>>);
    __builtin_memcpy(static_cast<void*>(to), &converted, sizeof converted);
  }

  KARPOS_INLINE Lanes operator+(Lanes other) const { return {parts + other.parts}; }
  KARPOS_INLINE Lanes operator-(Lanes other) const { return {parts - other.parts}; }
  KARPOS_INLINE Lanes operator*(Real factor) const { return {parts * Pack<Real>(factor)}; }

  KARPOS_INLINE Lanes operator*(Lanes other) const { return times<false>(other); }

  /// Zero times anything, even infinity, is zero.
  KARPOS_INLINE Lanes times_unless_zero(Lanes other) const { return times<true>(other); }

  KARPOS_INLINE Pack<Real> times_i() const {
    const auto own = same_bits<Vector<Real>>(parts);
    return build([&](int part) KARPOS_INLINED { return own[part ^ 1]; }) *
           build([](int part) KARPOS_INLINED { return static_cast<Real>(part % 2 == 0 ? -1 : 1); });
  }

 private:
  template <class Part>
  using Vector = Native<Part, reals>;

  static inline const Number zero = 0;

  /// Two indices for the price of one load, on a little-endian processor.
  template <class Index>
  KARPOS_INLINE static std::pair<Index, Index> two_of(const Index* indices) {
    std::conditional_t<sizeof(Index) == 2, std::uint32_t, std::uint64_t> both;
    __builtin_memcpy(&both, indices, sizeof both);
    return {static_cast<Index>(both), static_cast<Index>(both >> 8 * sizeof(Index))};
  }

  template <bool keeps_zeros>
  KARPOS_INLINE Lanes times(Lanes other) const {
    const auto product = [](Pack<Real> own, Pack<Real> factor) KARPOS_INLINED {
      return own * (keeps_zeros ? xsimd::select(own != Pack<Real>(0), factor, Pack<Real>(0)) : factor);
    };
    if constexpr (is_complex<Number>) {
      const auto own = same_bits<Vector<Real>>(parts);
      return {product(build([&](int part) KARPOS_INLINED { return own[part & ~1]; }), other.parts) +
              product(build([&](int part) KARPOS_INLINED { return own[part | 1]; }), other.times_i())};
    } else {
      return {product(parts, other.parts)};
    }
  }

  template <class PartAt, int... part>
  KARPOS_INLINE static Pack<Real> build(const PartAt& at, std::integer_sequence<int, part...> /*all*/) {
    return same_bits<Pack<Real>>(Vector<Real>{at(part)...});
  }

  template <class PartAt>
  KARPOS_INLINE static Pack<Real> build(const PartAt& at) {
    return build(at, std::make_integer_sequence<int, reals>());
  }

  template <class Address>
  KARPOS_INLINE static Lanes collect(const Address& address) {
    constexpr int each = reals / count;
    return {build([&](int part) KARPOS_INLINED {
      return reinterpret_cast<const Real*>(address(part / each))[part % each];
    })};
  }
};

/// A running sum over lanes, in double.
template <class Number>
struct LaneSum {
  Pack<double> real = Pack<double>(0.0), imaginary = real;

  /// Adds conj(a) b.
  KARPOS_INLINE void add_product(Lanes<Number> a, Lanes<Number> b) {
    accumulate(real, a.parts * b.parts);
    if constexpr (is_complex<Number>) accumulate(imaginary, a.times_i() * b.parts);
  }

  /// Adds |Re a| + |Im a|, which cannot overflow as a square would.
  KARPOS_INLINE void add_magnitude(Lanes<Number> a) { accumulate(real, xsimd::abs(a.parts)); }

  /// The real (0) or imaginary (1) part of the total; on a GPU, of the whole warp's.
  KARPOS_INLINE double part(int which) const { return xsimd::hadd(which == 0 ? real : imaginary); }
};

#endif

}  // namespace karpos
