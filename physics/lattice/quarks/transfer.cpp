#include "lattice/quarks/transfer.hpp"

namespace karpos::lattice {
namespace {

using Columns = Transfer::Columns;

/// The rows of P are padded to a multiple of this.
constexpr int vector_group = 4;

KARPOS_INLINE Complex<double> widened(Narrow value) { return {value.real(), value.imag()}; }

/// The upper triangle of V^dagger V, in double.
struct Overlaps {
  using Sums = Tile<double, has_many_registers ? 4 : 2, vector_group, 1, true>;
  Columns p;
  int matrices;
  Complex<double>* overlaps;

  KARPOS_INLINE void operator()(int item) const {
    Sums tile(item, matrices, p.stride, p.stride);
    for (int member = 0; member < p.block_sites && tile.row < tile.column + vector_group; ++member) {
      const Narrow* row = p.values + p.first_row(tile.product, member) * p.stride;
      for (int component = 0; component < p.half; ++component, row += p.stride)
        tile.add(row + tile.column,
                 [&](int own) KARPOS_INLINED { return widened(from_pairs(row + tile.row, own)); });
    }
    tile.store(overlaps + (tile.product * p.stride + tile.row) * p.stride + tile.column, p.stride);
  }
};

/// Replaces the overlaps R^dagger R by the inverse of R, their Cholesky factor, a column at a time.
struct InverseFactor {
  Complex<double>* overlaps;
  int size;

  KARPOS_INLINE void operator()(int item) const {
    // Of a vector that depends on the earlier ones only rounding is left, which the second pass normalises.
    constexpr double least_pivot = 1e-13;
    Complex<double>* const matrix = overlaps + std::int64_t{item} * size * size;
    const auto at = [&](int row, int column) KARPOS_INLINED { return matrix + row * size + column; };
    for (int j = 0; j < size; ++j) {
      const double whole = at(j, j)->real();
      double rest = whole;
      for (int i = j - 1; i >= 0; --i) {
        Complex<double> sum(0);
        for (int k = 0; k <= i; ++k) sum += conjugate(*at(k, i)) * *at(k, j);
        rest -= squared_magnitude(*at(i, j) = sum);
      }
      const double inverse = whole > 1e-60 ? 1 / sqrt(max(rest, least_pivot * whole)) : 0;
      for (int i = 0; i < j; ++i) {
        Complex<double> sum(0);
        for (int k = i; k < j; ++k) sum += *at(i, k) * *at(k, j);
        *at(i, j) = sum * -inverse;
        *at(j, i) = 0;
      }
      *at(j, j) = inverse;
    }
  }
};

/// V becomes V / R in place, from the last columns back.
struct Divide {
  using Sums = Tile<double, 3, vector_group>;
  Columns p;
  const int* block_of;
  int halves;
  const Complex<double>* inverses;

  KARPOS_INLINE void operator()(int item) const {
    for (int column = p.stride - vector_group; column >= 0; column -= vector_group) {
      Sums tile(item, halves, p.half, vector_group);
      Narrow* const rows = p.values + (tile.product * p.half + tile.row) * p.stride;
      const Complex<double>* const inverse =
          inverses + (std::int64_t{block_of[tile.product / 2]} * 2 + tile.product % 2) * p.stride * p.stride;
      for (int pair = 0; pair < column + vector_group; pair += 2) {
        KARPOS_UNROLL
        for (int k = 0; k < 2; ++k) {
          tile.add(inverse + (pair + k) * p.stride + column, [&](int own) KARPOS_INLINED {
            return widened(from_pairs(rows + min(own, tile.last_row) * p.stride + pair, k));
          });
        }
      }
      tile.store(rows + column, p.stride);
    }
  }
};

template <int width>
struct Prolong {
  static constexpr int rows = on_gpu && width != 1 ? 6 : has_many_registers ? 3 : 2;
  /// For one source, threads share a row of P, as they would otherwise read far apart.
  using Sums = Tile<float, rows, thread_sources(width, 2), width == 1 ? 4 : 1>;
  Columns p;
  const int* block_of;
  int halves;
  const Narrow* coarse;
  Narrow* fine;

  KARPOS_INLINE void operator()(int item) const {
    Sums tile(item, halves, p.half, width);
    const std::int64_t first = tile.product * p.half + tile.row;
    const Narrow* const weights =
        coarse + (std::int64_t{block_of[tile.product / 2]} * 2 + tile.product % 2) * p.vectors * width +
        tile.column;
    const auto add = [&](int pair, int k) KARPOS_INLINED {
      tile.add(weights + (pair + k) * width, [&](int own) KARPOS_INLINED -> decltype(auto) {
        return from_pairs(p.values + (first + min(own, tile.last_row)) * p.stride + pair, k);
      });
    };
    for (int pair = 2 * tile.share; pair + 1 < p.vectors; pair += 2 * Sums::shares) {
      add(pair, 0);
      add(pair, 1);
    }
    if (p.vectors % 2 != 0 && tile.share == 0) add(p.vectors - 1, 0);
    tile.store(fine + first * width + tile.column, width);
  }
};

template <int width>
struct Restrict {
  using Sums = Tile<float, has_many_registers ? 4 : 2, thread_sources(width, 4), 8, true>;
  Columns p;
  const int* chosen;
  int chosen_count, sites, matrices;
  const Narrow* fine;
  Narrow* coarse;

  KARPOS_INLINE void operator()(int item) const {
    Sums tile(item, matrices, p.vectors, width);
    const std::int64_t rows = std::int64_t{sites} * 2 * p.half;
    const int end = part_start(chosen_count, tile.share + 1, Sums::shares);
    for (int place = part_start(chosen_count, tile.share, Sums::shares); place < end; ++place) {
      // Skipping in a loop of its own keeps a warp's threads in step.
      std::int64_t first = p.first_row(tile.product, chosen[place]);
      while (first >= rows && ++place < end) first = p.first_row(tile.product, chosen[place]);
      for (std::int64_t row = first; row < first + p.half && first < rows; ++row) {
        tile.add(fine + row * width + tile.column, [&](int own) KARPOS_INLINED -> decltype(auto) {
          return from_pairs(p.values + row * p.stride + tile.row, own);
        });
      }
    }
    tile.store(coarse + (tile.product * p.vectors + tile.row) * width + tile.column, width);
  }
};

}  // namespace

Transfer::Transfer(const Stencil<float>& fine, const Coordinates& block, int vectors)
    : fine_(fine.sites()),
      coarse_(fine_.layout.coarsened(block)),
      components_(fine.components()),
      vectors_(vectors),
      width_(fine.width()),
      values_("lattice::prolongator",
              std::size_t{1} * fine_.total() * components_ * round_up(vectors, vector_group)) {
  std::vector<int> members, block_of(fine_.total());
  members.reserve(fine_.total());
  for (int place = 0; place < coarse_.total(); ++place) {
    Coordinates corner = coarse_.coordinates()[place];
    for (int axis = 0; axis < 4; ++axis) corner[axis] *= block[axis];
    for_each_site(corner, block, [&](const Coordinates& site) {
      block_of[members.emplace_back(fine_.place_of(site))] = place;
    });
  }
  members_ = to_device("lattice::members", members);
  block_of_ = to_device("lattice::block_of", block_of);
  for (int face = 0; face <= directions; ++face) {
    std::vector<int> chosen;
    int member = 0;
    for_each_site({}, block, [&](const Coordinates& site) {
      if (face == directions || site[face % 4] == (face < 4 ? 0 : block[face % 4] - 1))
        chosen.push_back(member);
      ++member;
    });
    faces_[face] = to_device("lattice::faces", chosen);
  }
  columns_ = {values_.data(),  members_.data(), static_cast<int>(volume_of(block)),
              components_ / 2, vectors,         round_up(vectors, vector_group)};
}

void Transfer::set_vectors(int first, const Narrow* field) {
  Narrow* const values = values_.data() + first;
  const int stride = columns_.stride, width = width_, count = std::min(width, vectors_ - first);
  for_each_index(
      "lattice::set_vectors", fine_.total() * components_ * width, KOKKOS_LAMBDA(int at) {
        if (at % width < count) values[std::int64_t{at / width} * stride + at % width] = field[at];
      });
}

void Transfer::orthonormalise() {
  // V / R is what Gram-Schmidt gives. A second pass mends the rounding of the first.
  const int matrices = 2 * coarse_.total(), halves = 2 * fine_.total(), size = columns_.stride;
  const auto small = allocate<Complex<double>>("lattice::overlaps", std::size_t{1} * matrices * size * size);
  for (int pass = 0; pass < 2; ++pass) {
    for_each_index("lattice::overlaps", Overlaps::Sums::items(matrices, size, size),
                   Overlaps{columns_, matrices, small.data()});
    for_each_index("lattice::inverse_factor", matrices, InverseFactor{small.data(), size});
    for_each_index("lattice::orthonormalise", Divide::Sums::items(halves, columns_.half, vector_group),
                   Divide{columns_, block_of_.data(), halves, small.data()});
  }
}

void Transfer::prolong(const Narrow* coarse, Narrow* fine, int sites) const {
  with_width(width_, [&](auto width) {
    for_each_index("lattice::prolong", Prolong<width>::Sums::items(2 * sites, columns_.half, width),
                   Prolong<width>{columns_, block_of_.data(), 2 * sites, coarse, fine});
  });
}

void Transfer::project(const Narrow* fine, Narrow* coarse, int sites, int direction) const {
  const Buffer<int>& chosen = faces_[direction];
  const int matrices = 2 * coarse_.total();
  with_width(width_, [&](auto width) {
    for_each_index(
        "lattice::restrict", Restrict<width>::Sums::items(matrices, vectors_, width),
        Restrict<width>{columns_, chosen.data(), chosen.extent_int(0), sites, matrices, fine, coarse});
  });
}

}  // namespace karpos::lattice
