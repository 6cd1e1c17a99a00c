#pragma once

// Counter-based normal deviates. A draw is a pure function of (seed, step, global index), so it is the same
// for any thread count, rank count and restart, and need not be stored. Only exactly rounded operations
// are used, so every processor with fused multiply-add, CPU or GPU, gives the same bits.
#include <cstdint>

#include "parallel/ordinary.hpp"
#include "parallel/vector.hpp"

namespace karpos {

#if KARPOS_GPU || defined(FP_FAST_FMAF)
inline constexpr bool same_noise_everywhere = true;
#else
inline constexpr bool same_noise_everywhere = false;  // this processor rounds a*b + c twice
#endif

template <class Word>
struct RandomBits {
  Word first, second, third, fourth;
};

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). Random123 defines it for scalars alone; this form
/// takes packs too, and a test holds it to Random123's output.
class Philox {
 public:
  explicit Philox(std::uint64_t seed) {
    for (std::uint32_t round = 0; round < rounds; ++round) {
      keys_[round][0] = static_cast<std::uint32_t>(seed) + round * 0x9E3779B9U;
      keys_[round][1] = static_cast<std::uint32_t>(seed >> 32) + round * 0xBB67AE85U;
    }
  }

  /// The bits for the global index (`index`, `line`) at a step. `Word` is `std::int32_t` or a pack of them.
  template <class Word>
  KARPOS_INLINE RandomBits<Word> draw(Word index, std::uint32_t line, std::uint64_t step) const {
    const RandomBits<Word> counter{word<Word>(line), word<Word>(step), word<Word>(step >> 32), index};
    if constexpr (Scalar<Word>) {
      return scramble(counter);
    } else {
      // A pack multiplies every other lane, so the odd lanes take a turn of their own.
      const auto even = scramble(counter);
      const auto odd = scramble<Word>({counter.first, counter.second, counter.third, odd_lanes(index)});
      return {interleave(even.first, odd.first), interleave(even.second, odd.second),
              interleave(even.third, odd.third), interleave(even.fourth, odd.fourth)};
    }
  }

 private:
  template <class Word>
  KARPOS_INLINE static Word word(std::uint64_t bits) {
    return Word(static_cast<std::int32_t>(bits));
  }

  template <class Word>
  KARPOS_INLINE RandomBits<Word> scramble(RandomBits<Word> bits) const {
    KARPOS_UNROLL
    for (std::uint32_t round = 0; round < rounds; ++round) {
      const auto one = full_product(bits.first, 0xD2511F53U), other = full_product(bits.third, 0xCD9E8D57U);
      bits = {other.high ^ bits.second ^ word<Word>(keys_[round][0]), other.low,
              one.high ^ bits.fourth ^ word<Word>(keys_[round][1]), one.low};
    }
    return bits;
  }

  static constexpr std::uint32_t rounds = 10;
  alignas(8) std::uint32_t keys_[rounds][2]{};
};

namespace detail {

template <class T, class... Higher>
KARPOS_INLINE T polynomial(T x, float constant, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return T(constant);
  } else {
    return fma(polynomial(x, higher...), x, T(constant));
  }
}

// The coefficients below are minimax fits, good to two parts in ten million.

/// sqrt(-2 ln u) for u uniform in (0, 1], from 31 random bits. It reaches 6.66.
template <class T, class Word>
KARPOS_INLINE T gaussian_radius(Word bits) {
  const T uniform = fma(to_float(bits & Word(0x7fffffff)), T(0x1p-31F), T(0x1p-32F));
  // u = 2^exponent (1 + f), with 1 + f between sqrt(1/2) and sqrt(2); the exponent stays shifted by 23.
  const Word pattern = same_bits<Word>(uniform);
  const Word exponent = (pattern - Word(0x3f3504f3)) & Word(-0x800000);
  const T f = same_bits<T>(pattern - exponent) - T(1);
  const T slope = polynomial(f, -1.999999836F, 1.000006886F, -0.6667121584F, 0.4994312062F, -0.3976846997F,
                             0.3442485005F, -0.3267629772F, 0.2075744661F);
  // The tiny term keeps u = 1 in the range of the root.
  return ordinary_sqrt(fma(f, slope, fma(to_float(exponent), T(-1.386294361F * 0x1p-23F), T(1e-20F))));
}

/// sin(a pi/2) and cos(a pi/2) for a from -1 to 1.
template <class T>
KARPOS_INLINE T quarter_sine(T a) {
  return a *
         polynomial(a * a, 1.570796290F, -0.6459633599F, 0.07968848059F, -0.004672227990F, 1.508205956e-4F);
}

template <class T>
KARPOS_INLINE T quarter_cosine(T a) {
  return polynomial(a * a, 0.9999999535F, -1.233698215F, 0.2536507447F, -0.02081062753F, 8.581906191e-4F);
}

}  // namespace detail

/// Three independent standard normal deviates, in single precision, by Box and Muller's method.
template <class Word, class T = Like<Word, float>>
KARPOS_INLINE Vector<T> normal_deviates(const RandomBits<Word>& bits) {
  // An angle covers half the circle; the bit that the radius leaves unused picks the half.
  const T radius = detail::gaussian_radius<T>(bits.first);
  const T signed_radius = same_bits<T>(same_bits<Word>(radius) ^ (bits.first & Word(INT32_MIN)));
  const T angle = to_float(bits.second) * T(0x1p-31F), other_angle = to_float(bits.fourth) * T(0x1p-31F);
  return {signed_radius * detail::quarter_cosine(angle), signed_radius * detail::quarter_sine(angle),
          detail::gaussian_radius<T>(bits.third) * detail::quarter_sine(other_angle)};
}

}  // namespace karpos
