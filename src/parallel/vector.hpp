#pragma once

#include <array>
#include <cstddef>

#include "parallel/pack.hpp"

namespace karpos {

/// Three scalars or three packs.
template <class T>
struct Vector {
  T x, y, z;

  /// Converts, or broadcasts to packs.
  template <class Other>
  KARPOS_INLINE Vector<Other> as() const {
    return {Other(x), Other(y), Other(z)};
  }

  KARPOS_INLINE T& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  KARPOS_INLINE const T& operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  friend KARPOS_INLINE Vector operator+(const Vector& a, const Vector& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend KARPOS_INLINE Vector operator-(const Vector& a, const Vector& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend KARPOS_INLINE Vector operator*(const T& scale, const Vector& a) {
    return {scale * a.x, scale * a.y, scale * a.z};
  }
  /// Component by component.
  friend KARPOS_INLINE Vector operator*(const Vector& a, const Vector& b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
  }
  friend KARPOS_INLINE Vector operator/(const Vector& a, const Vector& b) {
    return {a.x / b.x, a.y / b.y, a.z / b.z};
  }

  friend KARPOS_INLINE T dot(const Vector& a, const Vector& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend KARPOS_INLINE Vector cross(const Vector& a, const Vector& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
};

template <class T = double>
Vector<T> to_vector(const std::array<T, 3>& values) {
  return {values[0], values[1], values[2]};
}

template <class T>
std::array<T, 3> to_array(const Vector<T>& vector) {
  return {vector.x, vector.y, vector.z};
}

/// Loads a vector whose components lie `stride` values apart.
template <class T, class Value, class Stride>
KARPOS_INLINE Vector<T> load_vector(const Value* from, Stride stride) {
  return {load<T>(from), load<T>(from + stride), load<T>(from + stride + stride)};
}

template <class T, class Value, class Stride>
KARPOS_INLINE void store_vector(Value* to, Stride stride, const Vector<T>& vector) {
  store(to, vector.x);
  store(to + stride, vector.y);
  store(to + stride + stride, vector.z);
}

/// Asks a CPU to bring `count` values of each component into its second-level cache.
template <int count, class Value>
KARPOS_INLINE void prefetch_vector(const Value* from, int stride) {
  constexpr int line = 64 / sizeof(Value);
  KARPOS_UNROLL
  for (int at = 0; at < count; at += line) {
    __builtin_prefetch(from + at, 0, 2);
    __builtin_prefetch(from + at + stride, 0, 2);
    __builtin_prefetch(from + at + 2 * stride, 0, 2);
  }
}

}  // namespace karpos
