#pragma once

// Operations on some lanes of a pack, which are named by the bits of a word, and small tables held in
// registers. A scalar is a pack of one lane.
#include "parallel/pack.hpp"

namespace karpos {

template <class T>
struct LaneTypes {
  using Value = T;
};

/// 1 / sqrt(a) in the `lanes` where a < limit, and 0 in the others.
template <Scalar T>
KARPOS_INLINE T inverse_sqrt_below(T a, T limit, std::uint32_t lanes) {
  return lanes != 0 && a < limit ? inverse_sqrt(a) : 0;
}

/// The same for 1 / a.
template <Scalar T>
KARPOS_INLINE T inverse_below(T a, T limit, std::uint32_t lanes) {
  const T root = inverse_sqrt_below(a, limit, lanes);
  return root * root;
}

template <Scalar T>
KARPOS_INLINE std::uint32_t lanes_below(T a, T limit) {
  return a < limit ? 1 : 0;
}

template <Scalar T>
KARPOS_INLINE T add_lanes(T value) {
  return value;
}

KARPOS_INLINE int count_lanes(std::uint32_t lanes) {
#if KARPOS_COMPILING_FOR_GPU
  return static_cast<int>(__popc(lanes));
#else
  return __builtin_popcount(lanes);
#endif
}

/// The lowest lane of some.
KARPOS_INLINE int first_lane(std::uint32_t lanes) {
#if KARPOS_COMPILING_FOR_GPU
  return static_cast<int>(__ffs(lanes)) - 1;
#else
  return __builtin_ctz(lanes);
#endif
}

/// The whole number that is as wide as a real one.
template <class Real>
using WholeOf = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;

/// `table[index * spacing + offset]`, where the bits of `index` are a whole number's. Each of those stretches
/// of the table must start at a multiple of 16 bytes.
template <int spacing, Scalar T>
KARPOS_INLINE T look_up_in_memory(const T* table, T index, int offset) {
  const T* const stretch = table + static_cast<int>(same_bits<WholeOf<T>>(index)) * spacing;
  return static_cast<const T*>(__builtin_assume_aligned(stretch, 16))[offset];
}

/// Only packs have tables in registers.
template <int registers, Scalar T>
T look_up(const T* table, T index) = delete;

#if !KARPOS_GPU

template <class Real>
struct LaneTypes<Pack<Real>> {
  using Value = Real;
};

template <class Real>
KARPOS_INLINE Real add_lanes(Pack<Real> values) {
  return xsimd::hadd(values);
}

#if XSIMD_WITH_AVX512F

KARPOS_INLINE std::uint32_t lanes_below(Pack<float> a, Pack<float> limit) {
  return _mm512_cmp_ps_mask(a, limit, _CMP_LT_OQ);
}

KARPOS_INLINE std::uint32_t lanes_below(Pack<double> a, Pack<double> limit) {
  return _mm512_cmp_pd_mask(a, limit, _CMP_LT_OQ);
}

// A 14-bit guess y is refined by the series of (1 - e)^(-1/2), e = 1 - a y^2, or of 1 / (1 - e), e = 1 - a y.

KARPOS_INLINE Pack<float> inverse_sqrt_below(Pack<float> a, Pack<float> limit, std::uint32_t lanes) {
  using T = Pack<float>;
  const T guess = _mm512_maskz_rsqrt14_ps(_mm512_mask_cmp_ps_mask(lanes, a, limit, _CMP_LT_OQ), a);
  return fma(T(0.5F) * guess, T(1) - a * guess * guess, guess);
}

KARPOS_INLINE Pack<double> inverse_sqrt_below(Pack<double> a, Pack<double> limit, std::uint32_t lanes) {
  using T = Pack<double>;
  const T guess = _mm512_maskz_rsqrt14_pd(_mm512_mask_cmp_pd_mask(lanes, a, limit, _CMP_LT_OQ), a);
  const T error = T(1) - a * guess * guess;
  return fma(guess * error, fma(fma(error, T(5.0 / 16), T(3.0 / 8)), error, T(0.5)), guess);
}

KARPOS_INLINE Pack<float> inverse_below(Pack<float> a, Pack<float> limit, std::uint32_t lanes) {
  using T = Pack<float>;
  const T guess = _mm512_maskz_rcp14_ps(_mm512_mask_cmp_ps_mask(lanes, a, limit, _CMP_LT_OQ), a);
  return fma(guess, T(1) - a * guess, guess);
}

KARPOS_INLINE Pack<double> inverse_below(Pack<double> a, Pack<double> limit, std::uint32_t lanes) {
  using T = Pack<double>;
  const T guess = _mm512_maskz_rcp14_pd(_mm512_mask_cmp_pd_mask(lanes, a, limit, _CMP_LT_OQ), a);
  const T error = T(1) - a * guess;
  return fma(guess, fma(fma(error, error, error), error, error), guess);
}

#else

template <class Real>
KARPOS_INLINE std::uint32_t lanes_below(Pack<Real> a, Pack<Real> limit) {
#if XSIMD_WITH_AVX
  if constexpr (std::is_same_v<Real, float>) {
    return _mm256_movemask_ps(a < limit);
  } else {
    return _mm256_movemask_pd(a < limit);
  }
#else
  std::uint32_t lanes = 0;
  for (int index = 0; index < pack_width<Real>; ++index)
    lanes |= (a.get(index) < limit.get(index) ? 1U : 0U) << index;
  return lanes;
#endif
}

template <class Real>
KARPOS_INLINE Pack<Real> inverse_below(Pack<Real> a, Pack<Real> limit, std::uint32_t lanes) {
  using Bits = Pack<WholeOf<Real>>;
  WholeOf<Real> each[pack_width<Real>];
  KARPOS_UNROLL
  for (int index = 0; index < pack_width<Real>; ++index) each[index] = 1 << index;
  const auto is_named = (Bits(lanes) & load<Bits>(each)) == load<Bits>(each);
  const Pack<Real> one(1), inverse = select(a < limit, one / a, Pack<Real>(0));
  return same_bits<Pack<Real>>(select(is_named, same_bits<Bits>(inverse), Bits(0)));
}

template <class Real>
KARPOS_INLINE Pack<Real> inverse_sqrt_below(Pack<Real> a, Pack<Real> limit, std::uint32_t lanes) {
  return sqrt(inverse_below(a, limit, lanes));
}

#endif

template <int spacing, class Real>
KARPOS_INLINE Pack<Real> look_up_in_memory(const Real* table, Pack<Real> index, int offset) {
  const auto places = same_bits<Native<WholeOf<Real>, pack_width<Real>>>(index);
  Native<Real, pack_width<Real>> values{};
  KARPOS_UNROLL
  for (int lane = 0; lane < pack_width<Real>; ++lane) values[lane] = table[places[lane] * spacing + offset];
  return same_bits<Pack<Real>>(values);
}

/// The same for a table that fills 2 or 4 registers.
template <int registers, class Real>
KARPOS_INLINE Pack<Real> look_up(const Real* table, Pack<Real> index) {
  using Reals = Native<Real, pack_width<Real>>;
  constexpr int width = pack_width<Real>;
  const auto places = same_bits<Native<WholeOf<Real>, pack_width<Real>>>(index);
  const auto from_two = [&](const Real* first) KARPOS_INLINED {
#if XSIMD_WITH_AVX512F
    const auto low = load<Pack<Real>>(first), high = load<Pack<Real>>(first + width);
    if constexpr (std::is_same_v<Real, float>) {
      return same_bits<Reals>(_mm512_permutex2var_ps(low, same_bits<__m512i>(places), high));
    } else {
      return same_bits<Reals>(_mm512_permutex2var_pd(low, same_bits<__m512i>(places), high));
    }
#elif defined(__clang__)
    return same_bits<Reals>(look_up_in_memory<1>(first, same_bits<Pack<Real>>(places & (2 * width - 1)), 0));
#else
    return __builtin_shuffle(same_bits<Reals>(load<Pack<Real>>(first)),
                             same_bits<Reals>(load<Pack<Real>>(first + width)), places);
#endif
  };
  if constexpr (registers == 2) return same_bits<Pack<Real>>(from_two(table));
  return same_bits<Pack<Real>>(places < 2 * width ? from_two(table) : from_two(table + 2 * width));
}

#endif

/// The type of a lane of T, and their number.
template <class T>
using LaneOf = typename LaneTypes<T>::Value;
template <class T>
inline constexpr int width_of = sizeof(T) / sizeof(LaneOf<T>);

}  // namespace karpos

/// For the explicit instantiations of a template over real scalars and packs, which on a GPU are the same.
#if KARPOS_GPU
#define KARPOS_FOR_SCALARS_AND_PACKS(instantiate) instantiate(float) instantiate(double)
#else
#define KARPOS_FOR_SCALARS_AND_PACKS(instantiate) \
  instantiate(float) instantiate(double) instantiate(Pack<float>) instantiate(Pack<double>)
#endif
