#pragma once

#include "parallel/square.hpp"

namespace karpos {

/// A complex number, or a pack of them with the parts apart.
template <class T>
struct alignas(Scalar<T> ? 2 * sizeof(T) : sizeof(T)) Wave {
  T real, imaginary;

  Wave() = default;

  KARPOS_INLINE Wave(const T& real_part, const T& imaginary_part)
      : real(copied(real_part)), imaginary(copied(imaginary_part)) {}
#if !KARPOS_GPU
  KARPOS_INLINE Wave(const Wave& other) : Wave(other.real, other.imaginary) {}
  KARPOS_INLINE Wave& operator=(const Wave& other) {
    real = copied(other.real);
    imaginary = copied(other.imaginary);
    return *this;
  }
#endif

  template <class Other>
  KARPOS_INLINE Wave<Other> as() const {
    return {Other(real), Other(imaginary)};
  }

  /// With the parts swapped on the way in and out, a transform runs backwards.
  KARPOS_INLINE Wave swapped() const { return {imaginary, real}; }

  friend KARPOS_INLINE Wave operator+(const Wave& a, const Wave& b) {
    return {a.real + b.real, a.imaginary + b.imaginary};
  }
  friend KARPOS_INLINE Wave operator-(const Wave& a, const Wave& b) {
    return {a.real - b.real, a.imaginary - b.imaginary};
  }
  friend KARPOS_INLINE Wave operator*(const T& scale, const Wave& a) {
    return {scale * a.real, scale * a.imaginary};
  }
  friend KARPOS_INLINE Wave operator*(const Wave& a, const Wave& b) {
    return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
  }
  friend KARPOS_INLINE Wave conjugate(const Wave& a) { return {a.real, -a.imaginary}; }
  friend KARPOS_INLINE T squared_magnitude(const Wave& a) {
    return a.real * a.real + a.imaginary * a.imaginary;
  }
};

}  // namespace karpos
