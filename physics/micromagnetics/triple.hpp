#pragma once

// Vectors for code that runs on the host alone.
#include <array>
#include <cmath>
#include <numeric>

namespace karpos::micromagnetics {

using Triple = std::array<double, 3>;

inline double length(const Triple& vector) { return std::hypot(vector[0], vector[1], vector[2]); }

inline double inner(const Triple& a, const Triple& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// a x + b y.
inline Triple blend(double a, const Triple& x, double b, const Triple& y) {
  return {a * x[0] + b * y[0], a * x[1] + b * y[1], a * x[2] + b * y[2]};
}

/// Zero stays zero.
inline Triple direction(const Triple& vector) {
  const double size = length(vector);
  return size == 0 ? vector : Triple{vector[0] / size, vector[1] / size, vector[2] / size};
}

}  // namespace karpos::micromagnetics
