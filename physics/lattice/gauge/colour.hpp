#pragma once

#include "parallel/number.hpp"

namespace karpos::lattice {

using Wide = Complex<double>;

/// Element j of the conjugate of the cross product. Of two rows of an SU(3) matrix, that is the third.
template <class Number>
KARPOS_INLINE Number conjugate_cross(const Number* a, const Number* b, int j) {
  return conjugate(a[(j + 1) % 3] * b[(j + 2) % 3] - a[(j + 2) % 3] * b[(j + 1) % 3]);
}

/// A 3 by 3 matrix in colour, of complex numbers or of packs of them.
template <class Number>
struct Colour {
  using Real = decltype(squared_magnitude(Number()));
  Number at[3][3];

  template <class Element>
  KARPOS_INLINE static Colour of(const Element& element) {
    Colour made;
    KARPOS_UNROLL
    for (int place = 0; place < 9; ++place) made.at[place / 3][place % 3] = element(place / 3, place % 3);
    return made;
  }

  KARPOS_INLINE static Colour diagonal(double value) {
    return of([&](int i, int j) KARPOS_INLINED { return Number(Real(i == j ? value : 0), Real(0)); });
  }
  KARPOS_INLINE Colour dagger() const {
    return of([&](int i, int j) KARPOS_INLINED { return conjugate(at[j][i]); });
  }
  KARPOS_INLINE double real_trace() const { return at[0][0].real() + at[1][1].real() + at[2][2].real(); }

  KARPOS_INLINE Colour operator+(const Colour& other) const {
    return of([&](int i, int j) KARPOS_INLINED { return at[i][j] + other.at[i][j]; });
  }
  KARPOS_INLINE Colour operator*(Number factor) const {
    return of([&](int i, int j) KARPOS_INLINED { return at[i][j] * factor; });
  }
  KOKKOS_FUNCTION Colour operator*(const Colour& other) const {
    return of([&](int i, int j) KARPOS_INLINED {
      return at[i][0] * other.at[0][j] + at[i][1] * other.at[1][j] + at[i][2] * other.at[2][j];
    });
  }

  /// Sets the last row from the others, as in SU(3).
  KARPOS_INLINE void complete() {
    KARPOS_UNROLL
    for (int j = 0; j < 3; ++j) at[2][j] = conjugate_cross(at[0], at[1], j);
  }

  /// Loosely, so that a file in single precision passes.
  KARPOS_INLINE bool is_unitary() const {
    const Colour excess = *this * dagger() + diagonal(-1);
    bool is_small = true;
    KARPOS_UNROLL
    for (int place = 0; place < 9; ++place)
      is_small = is_small && squared_magnitude(excess.at[place / 3][place % 3]) < 1e-6;
    return is_small;
  }

  KARPOS_INLINE void restore_unitarity() {
    for (int row = 0; row < 2; ++row) {
      Number overlap(Real(0), Real(0));
      for (int j = 0; j < 3 * row; ++j) overlap = overlap + conjugate(at[0][j]) * at[1][j];
      Real squares(0);
      for (int j = 0; j < 3; ++j) squares += squared_magnitude(at[row][j] = at[row][j] - overlap * at[0][j]);
      const Real scale = inverse_sqrt(squares);
      for (int j = 0; j < 3; ++j) at[row][j] = scale * at[row][j];
    }
    complete();
  }
};

using ColourMatrix = Colour<Wide>;

/// The matrix (a, b; -b*, a*). In SU(3) the subgroups 0, 1 and 2 act on the rows 0 and 1, 1 and 2, and 0
/// and 2.
template <class Number>
struct Su2 {
  using Real = typename Colour<Number>::Real;
  Number a, b;

  /// All of w that matters to Re tr(g w), for g in a subgroup. Its `unit_inverse` is the g that makes that
  /// largest.
  KARPOS_INLINE static Su2 part_of(const Colour<Number>& w, int subgroup) {
    const int i = subgroup % 2, j = subgroup == 0 ? 1 : 2;
    return {Real(0.5) * (w.at[i][i] + conjugate(w.at[j][j])),
            Real(0.5) * (w.at[i][j] - conjugate(w.at[j][i]))};
  }

  KARPOS_INLINE Real size() const { return sqrt(squared_magnitude(a) + squared_magnitude(b)); }
  KARPOS_INLINE Su2 unit_inverse() const {
    const Real scale = inverse_sqrt(squared_magnitude(a) + squared_magnitude(b));
    return {scale * conjugate(a), -scale * b};
  }

  KARPOS_INLINE Su2 operator*(const Su2& other) const {
    return {a * other.a - b * conjugate(other.b), a * other.b + b * conjugate(other.a)};
  }

  KARPOS_INLINE void turn_rows(Colour<Number>& matrix, int subgroup) const {
    const int i = subgroup % 2, j = subgroup == 0 ? 1 : 2;
    for (int column = 0; column < 3; ++column) {
      const Number upper = matrix.at[i][column], lower = matrix.at[j][column];
      matrix.at[i][column] = a * upper + b * lower;
      matrix.at[j][column] = conjugate(a) * lower - conjugate(b) * upper;
    }
  }
};

}  // namespace karpos::lattice
