#pragma once

// A few complex numbers that meet the same factors, with their parts alternating as they do in memory.
#include "parallel/number.hpp"

namespace karpos {

/// Four on a CPU, in either precision, and one on a GPU.
inline constexpr int complex_pack_width = on_gpu ? 1 : 4;

template <class Real>
struct ComplexPack {
#if KARPOS_GPU
  using Parts = Complex<Real>;
#else
  template <class Part>
  struct Native {
    // NOLINTNEXTLINE(modernize-use-using): the attribute needs a typedef
    typedef Part Type __attribute__((vector_size(2 * complex_pack_width * sizeof(Part))));
  };
  using Parts = typename Native<Real>::Type;
#endif
  Parts parts;

  KARPOS_INLINE static ComplexPack zero() { return {Parts{}}; }

  /// From numbers of either precision.
  template <class From>
  KARPOS_INLINE static ComplexPack load(const Complex<From>* from) {
#if KARPOS_GPU
    return {Parts(from->real(), from->imag())};
#else
    typename Native<From>::Type given;
    __builtin_memcpy(&given, from, sizeof given);
    return {__builtin_convertvector(given, Parts)};
#endif
  }

  KARPOS_INLINE void store(Complex<Real>* to) const {
#if KARPOS_GPU
    *to = parts;
#else
    __builtin_memcpy(static_cast<void*>(to), &parts, sizeof parts);
#endif
  }

  KARPOS_INLINE ComplexPack times_i() const {
#if KARPOS_GPU
    return {Parts(-parts.imag(), parts.real())};
#else
    return {__builtin_shufflevector(parts, parts, 1, 0, 3, 2, 5, 4, 7, 6) *
            Parts{-1, 1, -1, 1, -1, 1, -1, 1}};
#endif
  }

  friend KARPOS_INLINE ComplexPack operator+(const ComplexPack& a, const ComplexPack& b) {
    return {a.parts + b.parts};
  }
  friend KARPOS_INLINE ComplexPack operator-(const ComplexPack& a, const ComplexPack& b) {
    return {a.parts - b.parts};
  }
  friend KARPOS_INLINE ComplexPack operator*(Real factor, const ComplexPack& a) { return {factor * a.parts}; }
};

}  // namespace karpos
