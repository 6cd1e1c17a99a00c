#pragma once

// The demagnetising tensor of two cuboid cells. Lengths are in units of the longest edge.
#include <numbers>

#include "parallel/masks.hpp"
#include "parallel/vector.hpp"

namespace karpos::micromagnetics::cells {

/// A symmetric tensor. `across[a]` is the entry between the two axes other than a.
template <class T>
struct Tensor {
  Vector<T> diagonal{T(0.0), T(0.0), T(0.0)}, across{T(0.0), T(0.0), T(0.0)};

  KARPOS_INLINE void add(T weight, const Tensor& other) {
    diagonal = diagonal + weight * other.diagonal;
    across = across + weight * other.across;
  }
};

/// (r^2 delta - 3 r r) / r^5, which is 4 pi / V times the tensor of a point dipole.
template <class T>
KARPOS_INLINE Tensor<T> dipole_tensor(const Vector<T>& r) {
  const T squared = dot(r, r), inverse = inverse_sqrt(squared), inverse_squared = inverse * inverse;
  const T fifth = inverse_squared * inverse_squared * inverse, scale = T(-3.0) * fifth,
          trace = squared * fifth;
  return {Vector<T>{trace, trace, trace} + scale * (r * r),
          scale * Vector<T>{r.y * r.z, r.z * r.x, r.x * r.y}};
}

// A term whose denominator is zero is zero.
KARPOS_INLINE double asinh_ratio(double a, double b, double c) {
  return b == 0 && c == 0 ? 0 : ::asinh(a / sqrt(b * b + c * c));
}
KARPOS_INLINE double atan_ratio(double a, double b) { return b == 0 ? 0 : ::atan(a / b); }

/// The functions f and g of Newell, Williams and Dunlop (1993).
KOKKOS_FUNCTION inline double newell_f(double x, double y, double z) {
  const double r = sqrt(x * x + y * y + z * z);
  return y / 2 * (z * z - x * x) * asinh_ratio(y, x, z) + z / 2 * (y * y - x * x) * asinh_ratio(z, x, y) -
         x * y * z * atan_ratio(y * z, x * r) + (2 * x * x - y * y - z * z) * r / 6;
}

KOKKOS_FUNCTION inline double newell_g(double x, double y, double z) {
  const double r = sqrt(x * x + y * y + z * z);
  return x * y * z * asinh_ratio(z, x, y) + y / 6 * (3 * z * z - y * y) * asinh_ratio(x, y, z) +
         x / 6 * (3 * z * z - x * x) * asinh_ratio(y, x, z) - z * z * z / 6 * atan_ratio(x * y, z * r) -
         z * y * y / 2 * atan_ratio(x * z, y * r) - z * x * x / 2 * atan_ratio(y * z, x * r) - x * y * r / 3;
}

/// Their second differences along each axis, which are 4 pi V times the tensor. Rounding grows like r^6.
KARPOS_INLINE Tensor<double> newell_tensor(const Vector<double>& offset, const Vector<double>& cell) {
  Tensor<double> sum;
  for (int corner = 0; corner < 27; ++corner) {
    const Vector<int> step{corner % 3 - 1, corner / 3 % 3 - 1, corner / 9 - 1};
    const auto [x, y, z] = offset + step.as<double>() * cell;
    sum.add((step.x == 0 ? 2 : -1) * (step.y == 0 ? 2 : -1) * (step.z == 0 ? 2 : -1),
            {{newell_f(x, y, z), newell_f(y, x, z), newell_f(z, y, x)},
             {newell_g(y, z, x), newell_g(x, z, y), newell_g(x, y, z)}});
  }
  return sum;
}

// The integrals of `dipole_tensor` that stand in for far images. The periodic axes come first.

/// Over x from r.x > 0 to infinity.
KARPOS_INLINE Tensor<double> ray_integral(const Vector<double>& r) {
  const auto [x, y, z] = r;
  const double size = sqrt(dot(r, r)), cube = size * size * size;
  const double flat = 1 / (size * (x + size)), curved = (2 * size + x) / (cube * (x + size) * (x + size));
  return {{-x / cube, flat - y * y * curved, flat - z * z * curved}, {-y * z * curved, -z / cube, -y / cube}};
}

/// An antiderivative in x and y.
KARPOS_INLINE Tensor<double> sheet_integral(const Vector<double>& r) {
  const auto [x, y, z] = r;
  const double size = sqrt(dot(r, r)), by_x = y / ((x * x + z * z) * size),
               by_y = x / ((y * y + z * z) * size);
  return {{x * by_x, y * by_y, -x * by_x - y * by_y}, {z * by_y, z * by_x, -1 / size}};
}

/// An antiderivative in x, y and z.
KARPOS_INLINE Tensor<double> solid_integral(const Vector<double>& r) {
  const auto [x, y, z] = r;
  const double size = sqrt(dot(r, r));
  return {{atan_ratio(y * z, x * size), atan_ratio(z * x, y * size), atan_ratio(x * y, z * size)},
          {-asinh_ratio(x, y, z), -asinh_ratio(y, z, x), -asinh_ratio(z, x, y)}};
}

}  // namespace karpos::micromagnetics::cells
