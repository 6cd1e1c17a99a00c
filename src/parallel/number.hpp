#pragma once

// One spelling for real and complex numbers of either precision.
#include <Kokkos_Complex.hpp>
#include <limits>

#include "parallel/pack.hpp"

namespace karpos {

template <class Real>
using Complex = Kokkos::complex<Real>;

template <class Number>
struct NumberTypes {
  using Real = Number;
  using Wide = double;
  using Narrow = float;
};

template <class Part>
struct NumberTypes<Complex<Part>> {
  using Real = Part;
  using Wide = Complex<double>;
  using Narrow = Complex<float>;
};

template <class Number>
using RealOf = typename NumberTypes<Number>::Real;
template <class Number>
using WideOf = typename NumberTypes<Number>::Wide;
template <class Number>
using NarrowOf = typename NumberTypes<Number>::Narrow;

template <class Number>
inline constexpr bool is_complex = !std::is_same_v<Number, RealOf<Number>>;

template <class Number>
inline constexpr double unit_roundoff = std::numeric_limits<RealOf<Number>>::epsilon() / 2;

template <Scalar Real>
KARPOS_INLINE Real conjugate(Real number) {
  return number;
}

template <class Real>
KARPOS_INLINE Complex<Real> conjugate(Complex<Real> number) {
  return {number.real(), -number.imag()};
}

KARPOS_INLINE double real_part(double number) { return number; }
KARPOS_INLINE double real_part(Complex<double> number) { return number.real(); }
KARPOS_INLINE double imaginary_part(double /*number*/) { return 0; }
KARPOS_INLINE double imaginary_part(Complex<double> number) { return number.imag(); }
KARPOS_INLINE double magnitude(double number) { return abs(number); }
KARPOS_INLINE double magnitude(Complex<double> number) { return ::hypot(number.real(), number.imag()); }

template <class Number>
KARPOS_INLINE double squared_magnitude(Number number) {
  return real_part(conjugate(number) * number);
}

KARPOS_INLINE bool is_finite(double number) { return number - number == 0; }

}  // namespace karpos

/// For the explicit instantiations of a template.
#define KARPOS_FOR_WIDE_NUMBERS(instantiate) instantiate(double) instantiate(karpos::Complex<double>)
#define KARPOS_FOR_NARROW_NUMBERS(instantiate) instantiate(float) instantiate(karpos::Complex<float>)
#define KARPOS_FOR_ALL_NUMBERS(instantiate) \
  KARPOS_FOR_WIDE_NUMBERS(instantiate) KARPOS_FOR_NARROW_NUMBERS(instantiate)
