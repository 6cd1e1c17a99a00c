#pragma once

// A quark field holds, for each site and component, its value for each source of a batch. A matrix then meets
// them all at once, and packs run over sources.
#include "lattice/settings.hpp"
#include "parallel/complex_pack.hpp"

namespace karpos::lattice {

using Narrow = Complex<float>;

/// Calls `use` with the width of a batch as a constant.
template <class Use>
void with_width(int width, const Use& use) {
  if (width == batch_widths[0]) return use(std::integral_constant<int, batch_widths[0]>());
  if (width == batch_widths[1]) return use(std::integral_constant<int, batch_widths[1]>());
  use(std::integral_constant<int, batch_widths[2]>());
}

/// Whether the registers hold tiles of four rows.
inline constexpr bool has_many_registers = on_gpu || pack_width<float> >= 16;

/// The part of a product of matrices that one thread sums in its registers. On a GPU, `shares` threads may
/// each take some of its terms.
template <class Real, int tile_rows, int tile_columns, int tile_shares = 1, bool is_conjugate = false>
class Tile {
 public:
  static constexpr int rows = tile_rows, columns = tile_columns, shares = std::min(tile_shares, warp_size);
  static constexpr int lanes = columns % most_complex_lanes<Real> == 0 ? most_complex_lanes<Real> : 1,
                       packs = columns / lanes;
  using Packed = ComplexPack<Real, lanes>;

  /// Threads for so many products of this shape.
  static int items(int products, int all_rows, int all_columns) {
    const int threads =
        products * divide_up(all_rows, int{rows}) * divide_up(all_columns, int{columns}) * shares;
    return shares > 1 ? round_up(threads, warp_size) : threads;
  }

  KARPOS_INLINE Tile(int item, int products, int all_rows, int all_columns) {
    constexpr int side_by_side = warp_size / shares;
    const unsigned place = shares > 1 ? item / warp_size * side_by_side + item % side_by_side : item,
                   down = divide_up(all_rows, int{rows}), across = divide_up(all_columns, int{columns});
    const int wanted = place / down / across;
    share = shares > 1 ? item % warp_size / side_by_side : 0;
    row = place % down * rows;
    column = place / down % across * columns;
    // The threads that fill the last warp work on, as the others wait for them, but store nothing.
    product = min(wanted, products - 1);
    last_row = min(int{rows}, all_rows - row) - 1;
    stores_ = share == 0 && wanted < products;
  }

  std::int64_t product;
  int row, column, share;
  int last_row;  ///< Within the tile.

  /// Adds a term: `factor(row)` times the tile's columns of one row of the matrix on the right.
  template <class From, class Factor>
  KARPOS_INLINE void add(const Complex<From>* values, const Factor& factor) {
    for_each([&](int own, int pack)
                 KARPOS_INLINED { sums_[own][pack].add(factor(own), Packed::load(values + pack * lanes)); });
  }

  /// The thread's own share of a sum.
  KARPOS_INLINE Packed sum(int own, int pack) const { return sums_[own][pack].total(); }

  /// out = base + scale times the sums. Both point to the tile's corner, with rows `stride` apart; `base` may
  /// be null.
  template <class To>
  KARPOS_INLINE void store(Complex<To>* out, int stride, const Complex<To>* base = nullptr,
                           Real scale = 1) const {
    Packed totals[rows][packs];
    for_each([&](int own, int pack)
                 KARPOS_INLINED { totals[own][pack] = sum(own, pack).template joined<shares>() * scale; });
    if (!stores_) return;
    // No load may pass a store, so they all come first.
    if (base != nullptr) {
      for_each([&](int own, int pack) KARPOS_INLINED {
        totals[own][pack] =
            totals[own][pack] + Packed::load(base + min(own, last_row) * stride + pack * lanes);
      });
    }
    for_each([&](int own, int pack) KARPOS_INLINED {
      if (own <= last_row) totals[own][pack].store(out + own * stride + pack * lanes);
    });
  }

  template <class Visit>
  KARPOS_INLINE static void for_each(const Visit& visit) {
    KARPOS_UNROLL
    for (int own = 0; own < rows; ++own) {
      KARPOS_UNROLL
      for (int pack = 0; pack < packs; ++pack) visit(own, pack);
    }
  }

 private:
  ProductSum<Real, lanes, is_conjugate> sums_[rows][packs];
  bool stores_;
};

/// The sources that a thread takes: all of them on a CPU, and at most `most` on a GPU.
constexpr int thread_sources(int width, int most) { return on_gpu && width > most ? most : width; }

}  // namespace karpos::lattice
