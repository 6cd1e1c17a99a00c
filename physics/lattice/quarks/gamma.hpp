#pragma once

#include "parallel/number.hpp"

namespace karpos::lattice {

/// A product of gamma matrices. Each row has one entry, a power of i.
struct Spin {
  int column[4], power[4];

  KARPOS_INLINE constexpr Spin operator*(const Spin& other) const {
    Spin product{};
    for (int row = 0; row < 4; ++row) {
      product.column[row] = other.column[column[row]];
      product.power[row] = (power[row] + other.power[column[row]]) % 4;
    }
    return product;
  }

  KARPOS_INLINE Complex<double> entry(int row) const {
    return {power[row] == 0   ? 1.0
            : power[row] == 2 ? -1.0
                              : 0.0,
            power[row] == 1   ? 1.0
            : power[row] == 3 ? -1.0
                              : 0.0};
  }
};

/// DeGrand and Rossi's chiral basis, for the axes 0 to 3; 5 gives diag(1, 1, -1, -1).
KARPOS_INLINE constexpr Spin gamma_matrix(int which) {
  return which == 0   ? Spin{{3, 2, 1, 0}, {1, 1, 3, 3}}
         : which == 1 ? Spin{{3, 2, 1, 0}, {2, 0, 0, 2}}
         : which == 2 ? Spin{{2, 3, 0, 1}, {1, 3, 3, 1}}
         : which == 3 ? Spin{{2, 3, 0, 1}, {0, 0, 0, 0}}
                      : Spin{{0, 1, 2, 3}, {0, 0, 2, 2}};
}

}  // namespace karpos::lattice
