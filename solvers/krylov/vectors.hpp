#pragma once

#include "parallel/indexed.hpp"
#include "parallel/lanes.hpp"

namespace karpos::solvers {

/// A vector's own entries are followed by zeros up to a multiple of this, and then by its spare room.
inline constexpr int row_padding = 32;

KARPOS_INLINE int padded(int rows) { return round_up(rows, row_padding); }

/// Vectors of equal length, one for each right-hand side. It does not own them.
template <class Number>
struct Vectors {
  Number* data = nullptr;
  std::int64_t stride = 0;
  int columns = 0;

  KARPOS_INLINE Number* column(int index) const { return data + index * stride; }
  KARPOS_INLINE explicit operator bool() const { return data != nullptr; }

  /// Group number `index`, of groups of `count` columns.
  Vectors group(int index, int count) const { return {column(index * count), stride, count}; }
};

template <class Number>
struct OwnedVectors : Vectors<Number> {
  Buffer<Number> storage;
};

/// The place where a kernel works: some neighbouring rows of one column. It converts to and from `Number`.
template <class Number>
struct Cursor {
  int row, column;
  int next_row;  ///< Where the thread goes next, or else `row`.

  template <class Stored>
  KARPOS_INLINE Lanes<Number> operator[](const Vectors<Stored>& from) const {
    return Lanes<Number>::load(from.column(column) + row);
  }

  /// From a vector that all columns share.
  template <class Stored>
  KARPOS_INLINE Lanes<Number> operator[](const Stored* from) const {
    return Lanes<Number>::load(from + row);
  }

  template <class Stored>
  KARPOS_INLINE void store(const Vectors<Stored>& to, Lanes<Number> values) const {
    values.store(to.column(column) + row);
  }

  template <class Other>
  KARPOS_INLINE static Lanes<Number> all(Other number) {
    return Lanes<Number>::all(static_cast<Number>(number));
  }
};

}  // namespace karpos::solvers
