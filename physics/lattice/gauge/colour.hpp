#pragma once

#include "parallel/number.hpp"

namespace karpos::lattice {

using Wide = Complex<double>;

/// A 3 by 3 matrix in colour.
struct ColourMatrix {
  Wide at[3][3];

  template <class Element>
  KARPOS_INLINE static ColourMatrix of(const Element& element) {
    ColourMatrix made;
    KARPOS_UNROLL
    for (int place = 0; place < 9; ++place) made.at[place / 3][place % 3] = element(place / 3, place % 3);
    return made;
  }

  KARPOS_INLINE static ColourMatrix diagonal(double value) {
    return of([&](int i, int j) KARPOS_INLINED { return Wide(i == j ? value : 0, 0); });
  }
  KARPOS_INLINE ColourMatrix dagger() const {
    return of([&](int i, int j) KARPOS_INLINED { return conjugate(at[j][i]); });
  }
  KARPOS_INLINE double real_trace() const { return at[0][0].real() + at[1][1].real() + at[2][2].real(); }

  KARPOS_INLINE ColourMatrix operator+(const ColourMatrix& other) const {
    return of([&](int i, int j) KARPOS_INLINED { return at[i][j] + other.at[i][j]; });
  }
  KARPOS_INLINE ColourMatrix operator*(Wide factor) const {
    return of([&](int i, int j) KARPOS_INLINED { return at[i][j] * factor; });
  }
  KOKKOS_FUNCTION ColourMatrix operator*(const ColourMatrix& other) const {
    return of([&](int i, int j) KARPOS_INLINED {
      return at[i][0] * other.at[0][j] + at[i][1] * other.at[1][j] + at[i][2] * other.at[2][j];
    });
  }

  /// Sets the last row to the conjugate of the cross product of the others, as in SU(3).
  KARPOS_INLINE void complete() {
    KARPOS_UNROLL
    for (int j = 0; j < 3; ++j)
      at[2][j] = conjugate(at[0][(j + 1) % 3] * at[1][(j + 2) % 3] - at[0][(j + 2) % 3] * at[1][(j + 1) % 3]);
  }

  KARPOS_INLINE void restore_unitarity() {
    for (int row = 0; row < 2; ++row) {
      Wide overlap(0);
      for (int j = 0; j < 3 * row; ++j) overlap += conjugate(at[0][j]) * at[1][j];
      double squares = 0;
      for (int j = 0; j < 3; ++j) squares += squared_magnitude(at[row][j] = at[row][j] - overlap * at[0][j]);
      for (int j = 0; j < 3; ++j) at[row][j] *= 1 / sqrt(squares);
    }
    complete();
  }
};

}  // namespace karpos::lattice
