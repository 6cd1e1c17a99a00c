#pragma once

#include "parallel/crew.hpp"
#include "parallel/number.hpp"

namespace karpos::lattice {

/// Gauss-Jordan elimination in place, with partial pivoting. A singular matrix gives values that are not
/// finite.
KARPOS_INLINE void invert(const Crew& crew, Complex<double>* matrix, int size, int* pivots) {
  const int thread = crew.row * crew.lanes + crew.lane, threads = crew.rows * crew.lanes;
  const auto at = [&](int row, int column) KARPOS_INLINED { return matrix + row * size + column; };
  for (int step = 0; step < size; ++step) {
    if (crew.leads()) {
      double largest = squared_magnitude(*at(step, step));
      int best = step;
      for (int row = step + 1; row < size; ++row) {
        const double square = squared_magnitude(*at(row, step));
        best = square > largest ? row : best;
        largest = max(largest, square);
      }
      pivots[step] = best;
      const Complex<double> pivot = *at(best, step);
      *at(best, step) = *at(step, step);
      *at(step, step) = conjugate(pivot) * (1 / largest);
    }
    crew.wait();
    const Complex<double> inverse = *at(step, step);
    for (int column = thread; column < size; column += threads) {
      if (column == step) continue;
      const Complex<double> top = *at(pivots[step], column);
      *at(pivots[step], column) = *at(step, column);
      *at(step, column) = top * inverse;
    }
    crew.wait();
    for (int row = crew.row; row < size; row += crew.rows) {
      const Complex<double> factor = *at(row, step);
      for (int column = crew.lane; column < size && row != step; column += crew.lanes) {
        if (column != step) *at(row, column) -= factor * *at(step, column);
      }
    }
    crew.wait();
    for (int row = thread; row < size; row += threads) {
      if (row != step) *at(row, step) = -(*at(row, step) * inverse);
    }
    crew.wait();
  }
  for (int row = thread; row < size; row += threads) {
    for (int step = size - 1; step >= 0; --step) {
      const Complex<double> kept = *at(row, step);
      *at(row, step) = *at(row, pivots[step]);
      *at(row, pivots[step]) = kept;
    }
  }
}

}  // namespace karpos::lattice
