#include "micromagnetics/stability.hpp"

#include <cmath>
#include <complex>

namespace karpos::micromagnetics {

double stable_step(double rate, double damping) {
  if (rate == 0) return INFINITY;
  if (damping == 0) return 0;
  // Bisects |1 + z + z^2/2| = 1 along z = s (-damping + i).
  double stable = 0, unstable = 3 / std::hypot(1.0, damping);
  for (int halving = 0; halving < 50; ++halving) {
    const double middle = (stable + unstable) / 2;
    const std::complex z(-damping * middle, middle);
    (std::abs(1.0 + z + z * z / 2.0) <= 1 ? stable : unstable) = middle;
  }
  return stable / rate;
}

}  // namespace karpos::micromagnetics
