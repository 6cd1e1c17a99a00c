#pragma once

// Roots and quotients of ordinary numbers: from 1e-30 to 1e30 in size for floats, and from 1e-290 to 1e290
// for doubles. They round as the operators do. Those also test for all other numbers, and on a GPU each test
// is a branch that no instruction can be moved across. A divisor outside the range gives a result that is not
// finite, or zero.
#include "parallel/pack.hpp"

namespace karpos {

template <class T>
KARPOS_INLINE T ordinary_sqrt(T a) {
#if defined(__CUDA_ARCH__)
  T inverse;
  if constexpr (std::is_same_v<T, float>) {
    inverse = inverse_sqrt(a);
  } else {
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(a));
    const double error = fma(-a, inverse * inverse, 1.0);
    inverse = fma(fma(error, 0.375, 0.5), inverse * error, inverse);
  }
  const T root = a * inverse;
  return fma(fma(-root, root, a), T(0.5) * inverse, root);
#else
  return sqrt(a);
#endif
}

/// 1 / a, for doubles or packs of them.
template <class T>
KARPOS_INLINE T ordinary_inverse(T a) {
#if defined(__CUDA_ARCH__)
  double inverse;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(a));
  const double error = fma(-a, inverse, 1.0);
  inverse = fma(fma(error, error, error), inverse, inverse);
  return fma(fma(-a, inverse, 1.0), inverse, inverse);
#else
  return T(1) / a;
#endif
}

/// a / b, likewise. `a` may be zero.
template <class T>
KARPOS_INLINE T ordinary_quotient(T a, T b) {
#if defined(__CUDA_ARCH__)
  const double inverse = ordinary_inverse(b), guess = a * inverse;
  return fma(fma(-b, guess, a), inverse, guess);
#else
  return a / b;
#endif
}

}  // namespace karpos
