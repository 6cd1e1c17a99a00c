#pragma once

// How one axis is transformed.
//
// A line is a polynomial in s, and its transform is its values at the roots of s^length = c. A pass of radix
// r splits each block of the line into the remainders for r factors of its polynomial, in place. The values
// end in scrambled order, which no product minds, so nothing is ever sorted.
//
// An open axis needs a convolution that does not wrap within twice its length: one modulo s^(2 length) + 1,
// whose factors have c = i and c = -i. These two halves mirror each other, so the second is the first applied
// to the conjugate, and meets the same half of an even or odd tensor. Real values need the first half alone.
// No padding is stored or transformed.
#include <complex>
#include <vector>

#include "convolution/butterflies.hpp"
#include "parallel/block.hpp"
#include "parallel/teams.hpp"

namespace karpos::convolution {

struct Pass {
  /// Columns, places in a sub-block, blocks and lines. With one column the first two change places on a CPU,
  /// whose inner loop should be long.
  Shares<4> shares;
  int radix = 1, columns = 1, span = 1;
  int first_twiddle = 0, all_blocks = 1;

  KARPOS_INLINE int blocks() const { return shares.count(2); }
  KARPOS_INLINE int is_swapped() const { return !on_gpu && columns == 1 ? 1 : 0; }
};

/// Passes in turn, as a kernel takes them.
template <class Real>
struct Passes {
  static constexpr int most = 10;
  Pass each[most];
  int count = 0;
  const Wave<Real>* twiddles = nullptr;
};

struct Plan {
  /// A real line of more points than `long_line` ends in passes that make up whole runs of this many values.
  static constexpr int run = 16, long_line = 2048;

  int points = 1, length = 1;
  bool wraps = true;  ///< c = 1, and there is one half. If not, c = i.
  std::vector<int> radices;

  /// With `ends_in_product`, the last radix is 1, 2 or 4, and follows another.
  static Plan of(const Axis& axis, bool is_real, bool ends_in_product);

  int halves() const { return wraps ? 1 : 2; }
  int pass_count() const { return static_cast<int>(radices.size()); }

  /// The blocks of a line after so many passes.
  int blocks_after(int passes) const;

  std::vector<std::complex<double>> twiddles() const;

  template <class Real>
  Buffer<Wave<Real>> device_twiddles() const {
    std::vector<Wave<Real>> values;
    for (const auto& turn : twiddles())
      values.push_back({static_cast<Real>(turn.real()), static_cast<Real>(turn.imag())});
    return copy_of("convolution::twiddles", values.data(), values.size());
  }

  /// For one of the equal `parts` of a line, whose values are each `columns` wide.
  Pass pass(int number, int parts, int columns) const;

  template <class Real>
  Passes<Real> passes(const Interval& numbers, const Buffer<Wave<Real>>& table, int parts = 1,
                      int columns = 1) const {
    Passes<Real> list{.count = numbers.size(), .twiddles = table.data()};
    for (int number = numbers.begin; number < numbers.end; ++number)
      list.each[number - numbers.begin] = pass(number, parts, columns);
    return list;
  }
};

/// The plans of a mesh. The product is formed along z, or along y in a single layer.
struct Plans {
  Plan x, y, z;

  explicit Plans(const Block& block)
      : x(Plan::of(block.x, true, false)),
        y(Plan::of(block.y, false, block.z.points == 1)),
        z(Plan::of(block.z, false, true)) {}

  bool is_film() const { return z.points == 1; }
};

}  // namespace karpos::convolution
