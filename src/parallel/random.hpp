#pragma once

// Counter-based normal deviates. A draw is a pure function of (seed, step, global index), so it is the same
// for any thread count, rank count and restart, and need not be stored. Only exactly rounded operations
// are used, so every processor with fused multiply-add, CPU or GPU, gives the same bits.
#include <cstdint>

#include "parallel/vector.hpp"

namespace karpos {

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

  /// Turns a counter into random bits. Each word sits in the low half of a 64-bit lane, where one
  /// instruction gives both halves of a product; the high halves hold rubbish throughout.
  template <class Wide>
  KARPOS_INLINE void scramble(Wide (&words)[4]) const {
    KARPOS_UNROLL
    for (const auto& key : keys_) {
      const Wide first = multiply_low_halves(words[0], 0xD2511F53U);
      const Wide second = multiply_low_halves(words[2], 0xCD9E8D57U);
      words[0] = (second >> 32) ^ words[1] ^ Wide(key[0]);
      words[2] = (first >> 32) ^ words[3] ^ Wide(key[1]);
      words[1] = second;
      words[3] = first;
    }
  }

  /// Random bits for the counter (line, step, index). `Word` is a 32-bit integer or a pack of them.
  template <class Word>
  KARPOS_INLINE void draw(Word index, std::uint32_t line, std::uint64_t step, Word (&bits)[4]) const {
    using Wide = Like<Word, std::uint64_t>;
    if constexpr (Scalar<Word>) {
      Wide words[4] = {line, step, step >> 32, static_cast<Wide>(index)};
      scramble(words);
      for (int word = 0; word < 4; ++word) bits[word] = static_cast<Word>(words[word]);
    } else {
      Wide even[4] = {Wide(line), Wide(step), Wide(step >> 32), same_bits<Wide>(index)};
      Wide odd[4] = {even[0], even[1], even[2], even[3] >> 32};
      scramble(even);
      scramble(odd);
      for (int word = 0; word < 4; ++word) {
        bits[word] = same_bits<Word>((even[word] & Wide(0xffffffff)) | (odd[word] << 32));
      }
    }
  }

 private:
  static constexpr std::uint32_t rounds = 10;
  std::uint32_t keys_[rounds][2]{};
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

// The coefficients below are minimax fits, good to 6e-8.

/// sqrt(-2 ln u) for u uniform in (0, 1], from 31 random bits. It reaches 6.66.
template <class T, class Word>
KARPOS_INLINE T gaussian_radius(Word bits) {
  const T uniform = fma(to_float(bits & Word(0x7fffffff)), T(0x1p-31F), T(0x1p-32F));
  // u = 2^exponent (1 + f), with 1 + f between sqrt(1/2) and sqrt(2); the exponent stays shifted by 23.
  const Word pattern = same_bits<Word>(uniform);
  const Word exponent = (pattern - Word(0x3f3504f3)) & Word(-0x800000);
  const T f = same_bits<T>(pattern - exponent) - T(1);
  const T slope = polynomial(f, -1.999999950F, 0.9999995548F, -0.6666832091F, 0.5000589223F, -0.3991683427F,
                             0.3308747555F, -0.2983475434F, 0.2896437379F, -0.1791982928F);
  return sqrt(fma(f, slope, to_float(exponent) * T(-1.386294361F * 0x1p-23F)));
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
/// The global index is (`index`, `line`); `Word` is `std::int32_t` or a pack of them.
template <class Word, class T = Like<Word, float>>
KARPOS_INLINE Vector<T> normal_deviates(const Philox& generator, Word index, std::uint32_t line,
                                        std::uint64_t step) {
  Word bits[4];
  generator.draw(index, line, step, bits);
  // An angle covers half the circle; the bit that the radius leaves unused picks the half.
  const T first_radius = detail::gaussian_radius<T>(bits[0]);
  const T signed_radius = same_bits<T>(same_bits<Word>(first_radius) ^ (bits[0] & Word(INT32_MIN)));
  const T first_angle = to_float(bits[1]) * T(0x1p-31F), second_angle = to_float(bits[3]) * T(0x1p-31F);
  return {signed_radius * detail::quarter_cosine(first_angle),
          signed_radius * detail::quarter_sine(first_angle),
          detail::gaussian_radius<T>(bits[2]) * detail::quarter_sine(second_angle)};
}

}  // namespace karpos
