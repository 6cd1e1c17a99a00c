#pragma once

// A quark field holds, for each site and component, its value for each of 12 sources. A matrix then meets
// them all at once, and a CPU's vectors run over sources.
#include "parallel/complex_pack.hpp"

namespace karpos::lattice {

inline constexpr int sources = 12;

/// A CPU thread takes all the packs of sources, and a GPU thread one.
inline constexpr int packs_per_thread = on_gpu ? 1 : sources / complex_pack_width;
inline constexpr int threads_per_row = sources / complex_pack_width / packs_per_thread;

/// As many as leave their sums in registers.
inline constexpr int tile_rows = on_gpu || pack_width<float> >= 16 ? 4 : 2;

/// Some rows of a matrix times a field. The parts of the factors are summed apart, and joined at the end.
template <class Real, int rows = tile_rows>
struct Tile {
  using Packed = ComplexPack<Real>;
  Packed by_real[rows][packs_per_thread], by_imaginary[rows][packs_per_thread];

  KARPOS_INLINE Tile() {
    for_each([&](int row, int pack)
                 KARPOS_INLINED { by_real[row][pack] = by_imaginary[row][pack] = Packed::zero(); });
  }

  template <class Visit>
  KARPOS_INLINE static void for_each(const Visit& visit) {
    KARPOS_UNROLL
    for (int row = 0; row < rows; ++row) {
      KARPOS_UNROLL
      for (int pack = 0; pack < packs_per_thread; ++pack) visit(row, pack);
    }
  }

  /// Adds one column: `factor(row)` points to the two parts of an element.
  template <class Factor>
  KARPOS_INLINE void add(const Complex<Real>* values, const Factor& factor) {
    for_each([&](int row, int pack) KARPOS_INLINED {
      const Real* const parts = factor(row);
      by_real[row][pack] = by_real[row][pack] + parts[0] * Packed::load(values + pack * complex_pack_width);
      by_imaginary[row][pack] =
          by_imaginary[row][pack] + parts[1] * Packed::load(values + pack * complex_pack_width);
    });
  }

  /// Adds the product of rows that lie `stride` apart with `count` components. Rows past `valid` repeat the
  /// last.
  KARPOS_INLINE void add_rows(const Complex<Real>* matrix, int stride, int valid, const Complex<Real>* values,
                              int count) {
    for (int column = 0; column < count; ++column) {
      add(values + column * sources, [&](int row) KARPOS_INLINED {
        return reinterpret_cast<const Real*>(matrix + min(row, valid - 1) * stride + column);
      });
    }
  }

  /// Calls `use(offset, sum)` for the first `valid` rows, with the matrix as given or conjugated.
  template <bool is_conjugate = false, class Use>
  KARPOS_INLINE void finish(int valid, const Use& use) const {
    for_each([&](int row, int pack) KARPOS_INLINED {
      const Packed turned = by_imaginary[row][pack].times_i();
      if (row < valid)
        use(row * sources + pack * complex_pack_width,
            is_conjugate ? by_real[row][pack] - turned : by_real[row][pack] + turned);
    });
  }
};

/// A thread's place in a kernel over groups, such as sites, that each have some rows.
struct TilePlace {
  std::int64_t group;
  int row, valid, source;

  KARPOS_INLINE TilePlace(int item, int rows, int tile = tile_rows) {
    const int tiles = (rows + tile - 1) / tile;
    source = item % threads_per_row * complex_pack_width;
    row = item / threads_per_row % tiles * tile;
    group = item / threads_per_row / tiles;
    valid = min(tile, rows - row);
  }

  static int items(int groups, int rows, int tile = tile_rows) {
    return groups * ((rows + tile - 1) / tile) * threads_per_row;
  }

  /// In a field whose groups have this many rows.
  KARPOS_INLINE std::int64_t offset(int rows) const { return (group * rows + row) * sources + source; }
};

/// Gauss-Jordan elimination in place, with partial pivoting. A singular matrix gives values that are not
/// finite.
KARPOS_INLINE void invert(Complex<double>* matrix, int size, int* pivots) {
  const auto swap = [&](int one, int two) KARPOS_INLINED {
    const Complex<double> kept = matrix[one];
    matrix[one] = matrix[two];
    matrix[two] = kept;
  };
  for (int step = 0; step < size; ++step) {
    int& pivot = pivots[step] = step;
    for (int row = step; row < size; ++row)
      pivot = squared_magnitude(matrix[row * size + step]) > squared_magnitude(matrix[pivot * size + step])
                  ? row
                  : pivot;
    for (int column = 0; column < size; ++column) swap(step * size + column, pivot * size + column);
    Complex<double>* const top = matrix + step * size;
    const Complex<double> inverse = conjugate(top[step]) * (1 / squared_magnitude(top[step]));
    top[step] = 1;
    for (int column = 0; column < size; ++column) top[column] = top[column] * inverse;
    for (int row = 0; row < size; ++row) {
      if (row == step) continue;
      const Complex<double> factor = matrix[row * size + step];
      matrix[row * size + step] = 0;
      for (int column = 0; column < size; ++column) matrix[row * size + column] -= factor * top[column];
    }
  }
  for (int step = size - 1; step >= 0; --step) {
    for (int row = 0; row < size; ++row) swap(row * size + step, row * size + pivots[step]);
  }
}

}  // namespace karpos::lattice
