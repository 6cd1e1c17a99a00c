#pragma once

// The number types that formulas are templated on: a scalar on a GPU, a vector register on a CPU.
// Both take the arithmetic operators and the functions below.
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "parallel/kokkos.hpp"

#if !KARPOS_GPU
#include <xsimd/xsimd.hpp>
#endif

namespace karpos {

template <class T>
concept Scalar = std::is_arithmetic_v<T>;

// The names are xsimd's, so that one spelling serves scalars and packs.
KARPOS_INLINE float fma(float a, float b, float c) { return ::fmaf(a, b, c); }
KARPOS_INLINE double fma(double a, double b, double c) { return ::fma(a, b, c); }
KARPOS_INLINE float sqrt(float a) { return ::sqrtf(a); }
KARPOS_INLINE double sqrt(double a) { return ::sqrt(a); }
KARPOS_INLINE float abs(float a) { return ::fabsf(a); }
KARPOS_INLINE double abs(double a) { return ::fabs(a); }
KARPOS_INLINE float acos(float a) { return ::acosf(a); }
KARPOS_INLINE double acos(double a) { return ::acos(a); }
KARPOS_INLINE float atan2(float y, float x) { return ::atan2f(y, x); }
KARPOS_INLINE double atan2(double y, double x) { return ::atan2(y, x); }
KARPOS_INLINE float cos(float a) { return ::cosf(a); }
KARPOS_INLINE double cos(double a) { return ::cos(a); }
KARPOS_INLINE float sin(float a) { return ::sinf(a); }
KARPOS_INLINE double sin(double a) { return ::sin(a); }
KARPOS_INLINE float nearbyint(float a) { return ::nearbyintf(a); }
KARPOS_INLINE double nearbyint(double a) { return ::nearbyint(a); }
KARPOS_INLINE double copysign(double size, double sign) { return ::copysign(size, sign); }
KARPOS_INLINE bool any(bool truth) { return truth; }
KARPOS_INLINE float to_float(std::int32_t whole) { return static_cast<float>(whole); }

template <Scalar T>
KARPOS_INLINE T min(T a, T b) {
  return b < a ? b : a;
}

template <Scalar T>
KARPOS_INLINE T max(T a, T b) {
  return a < b ? b : a;
}

template <Scalar T>
KARPOS_INLINE T select(bool condition, T if_true, T if_false) {
  return condition ? if_true : if_false;
}

/// 1 / sqrt(a), to two units in the last place, for `a` that is not subnormal.
template <class T>
KARPOS_INLINE T inverse_sqrt(T a) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::is_same_v<T, float>) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(a));
    return a;
  } else {
    return ::rsqrt(a);
  }
#else
  return T(1) / sqrt(a);
#endif
}

/// The same bits under another type of equal size.
template <class To, class From>
KARPOS_INLINE To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

/// `Like<T, U>` holds values of type U in as many bytes as T does.
template <class T, class Value>
struct Rebind {
  using Type = Value;
};
template <class T, class Value>
using Like = typename Rebind<T, Value>::Type;

/// The two halves of the product of two 32-bit words, taken as unsigned.
template <class Word>
struct FullProduct {
  Word high, low;
};

KARPOS_INLINE FullProduct<std::int32_t> full_product(std::int32_t word, std::uint32_t factor) {
  const auto bits = static_cast<std::uint32_t>(word);
#if KARPOS_COMPILING_FOR_GPU
  const std::uint32_t high = __umulhi(bits, factor);
#else
  const auto high = static_cast<std::uint32_t>(std::uint64_t{bits} * factor >> 32);
#endif
  return {static_cast<std::int32_t>(high), static_cast<std::int32_t>(bits * factor)};
}

template <Scalar T, class Value>
KARPOS_INLINE T load(const Value* from) {
  return static_cast<T>(*from);
}

template <Scalar T>
KARPOS_INLINE void store(T* to, T value) {
  *to = value;
}

template <Scalar T>
KARPOS_INLINE T lane(T value, int /*index*/) {
  return value;
}

/// Adds to a running sum in double, lane by lane, whatever the precision of the term.
template <Scalar T>
KARPOS_INLINE void accumulate(double& sum, T term) {
  sum += static_cast<double>(term);
}

KARPOS_INLINE double lane_sum(double sum) { return sum; }

#if KARPOS_GPU

template <class Value>
using Pack = Value;

#else

template <class Value, int count>
struct NativeVector {
  // NOLINTNEXTLINE(modernize-use-using): the attribute needs a typedef
  typedef Value Type __attribute__((vector_size(count * sizeof(Value))));
};

/// The compilers' own vector type, which has the shuffles and conversions that xsimd 8 lacks.
template <class Value, int count>
using Native = typename NativeVector<Value, count>::Type;

template <class Value>
using Pack = xsimd::batch<Value>;

template <class Old, class Value>
struct Rebind<Pack<Old>, Value> {
  using Type = Pack<Value>;
};

/// Moves the odd lanes to the even ones.
KARPOS_INLINE Pack<std::int32_t> odd_lanes(Pack<std::int32_t> words) {
  return same_bits<Pack<std::int32_t>>(same_bits<Pack<std::uint64_t>>(words) >> 32);
}

/// The even lanes of two packs, in turn.
KARPOS_INLINE Pack<std::int32_t> interleave(Pack<std::int32_t> even, Pack<std::int32_t> odd) {
  using Wide = Pack<std::uint64_t>;
  return same_bits<Pack<std::int32_t>>((same_bits<Wide>(even) & Wide(0xffffffff)) |
                                       (same_bits<Wide>(odd) << 32));
}

/// For the even lanes alone; the odd ones come back as rubbish.
KARPOS_INLINE FullProduct<Pack<std::int32_t>> full_product(Pack<std::int32_t> words, std::uint32_t factor) {
  using Wide = Pack<std::uint64_t>;
#if XSIMD_WITH_AVX512F
  const Pack<std::int32_t> product = _mm512_mul_epu32(words, Wide(factor));
#elif XSIMD_WITH_AVX2
  const Pack<std::int32_t> product = _mm256_mul_epu32(words, Wide(factor));
#else
  const auto product =
      same_bits<Pack<std::int32_t>>((same_bits<Wide>(words) & Wide(0xffffffff)) * Wide(factor));
#endif
  return {odd_lanes(product), product};
}

/// Loads a pack, widening floats if T is a pack of doubles.
template <class T, class Value>
requires(!Scalar<T>) KARPOS_INLINE T load(const Value* from) {
  if constexpr (std::is_same_v<T, Pack<double>> && std::is_same_v<Value, float>) {
#if XSIMD_WITH_AVX512F
    return _mm512_cvtps_pd(_mm256_loadu_ps(from));
#elif XSIMD_WITH_AVX
    return _mm256_cvtps_pd(_mm_loadu_ps(from));
#endif
  }
  return T::load_unaligned(from);
}

template <class Value>
KARPOS_INLINE void store(Value* to, Pack<Value> values) {
  values.store_unaligned(to);
}

template <class Value>
Value lane(Pack<Value> values, int index) {
  return values.get(index);
}

KARPOS_INLINE void accumulate(Pack<double>& sum, Pack<double> term) { sum += term; }

KARPOS_INLINE void accumulate(Pack<double>& sum, Pack<float> term) {
  const auto lanes = same_bits<std::array<float, Pack<float>::size>>(term);
  sum += load<Pack<double>>(lanes.data()) + load<Pack<double>>(lanes.data() + Pack<double>::size);
}

inline double lane_sum(Pack<double> sum) {
  double total = 0;
  for (std::size_t index = 0; index < Pack<double>::size; ++index) total += sum.get(index);
  return total;
}

#endif

template <class Value>
inline constexpr int pack_width = sizeof(Pack<Value>) / sizeof(Value);

/// 0, 1, 2, ... across the lanes.
template <class T>
KARPOS_INLINE T lane_numbers() {
  constexpr int lanes = sizeof(T) / sizeof(double);
  double numbers[lanes];
  for (int index = 0; index < lanes; ++index) numbers[index] = index;
  return load<T>(numbers);
}

/// While it lives, this CPU thread treats subnormal numbers as zero. A field that decays reaches them,
/// and some processors then take a hundred cycles an operation.
class FlushSubnormals {
 public:
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;
#if !KARPOS_GPU && XSIMD_WITH_SSE3
  FlushSubnormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#else
  FlushSubnormals() = default;
  ~FlushSubnormals() = default;
#endif
};

}  // namespace karpos
