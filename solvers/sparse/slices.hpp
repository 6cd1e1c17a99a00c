#pragma once

// The storage that products run on. Rows go in slices, whose entries lie side by side so that neighbouring
// lanes read neighbouring memory. Each slice takes the smallest form that holds it exactly.
#include "parallel/indexed.hpp"
#include "parallel/lanes.hpp"

namespace karpos::solvers {

inline constexpr int slice_height = on_gpu ? 32 : 16;

enum class SliceForm : std::uint8_t {
  stencil,    ///< Diagonals with one value each.
  diagonals,  ///< Diagonals with a value for each row.
  near,       ///< A 16-bit column, from the slice's base, and a value for each entry.
  far         ///< The same with 32-bit columns.
};

/// The unit of storage, a cache line.
struct Line {
  std::uint64_t words[8];
};

/// Each row whose bit is set has an entry this far to the right of its own index.
struct alignas(8) Diagonal {
  int offset;
  std::uint32_t rows;
};

/// Its lines hold `width` diagonals or sets of columns, and then as many values or sets of values.
struct alignas(16) Slice {
  int first_line, width, base;
  SliceForm form;
  bool is_narrow;  ///< Its values are exact in single precision, and are held so.

  KARPOS_INLINE unsigned index_bytes() const {
    const unsigned steps = width;
    if (form == SliceForm::stencil) return round_up(steps * 8, 16U);
    return round_up(
        steps * (form == SliceForm::diagonals ? 8 : slice_height * (form == SliceForm::near ? 2 : 4)), 64U);
  }

  template <class Number>
  KARPOS_INLINE std::int64_t bytes() const {
    const std::int64_t values = std::int64_t{width} * (form == SliceForm::stencil ? 1 : slice_height);
    return index_bytes() + values * static_cast<int>(is_narrow ? sizeof(NarrowOf<Number>) : sizeof(Number));
  }
};

template <class Number>
struct Slices {
  const Slice* slices;
  const Line* lines;

  /// Some neighbouring rows of A x, from `row` on. The thread will come to `next_row` after them.
  KARPOS_INLINE Lanes<Number> product(const Number* x, int row, [[maybe_unused]] int next_row) const {
    const Slice slice = slices[static_cast<unsigned>(row) / slice_height];
    [[maybe_unused]] const int next_line = slices[static_cast<unsigned>(next_row) / slice_height].first_line;
    const Values sum = product_in_any_precision(slice, x, row);
    // A GPU would otherwise wait for the slice, then for its lines, and then for x.
    if constexpr (on_gpu) {
      prefetch(lines + next_line + (row & 1));
      if (slice.form <= SliceForm::diagonals) prefetch(x + next_row);
    }
    return sum;
  }

 private:
  using Values = Lanes<Number>;

  /// A CPU's own prefetching does not keep one long stream at full speed.
  KARPOS_INLINE static void read_ahead([[maybe_unused]] const void* place) {
    if constexpr (!on_gpu) prefetch(static_cast<const char*>(place) + 4096);
  }

  /// A GPU thread issues the loads of several terms before it uses the first. Those past the width are not
  /// wanted.
  template <class Term>
  KARPOS_INLINE static Values sum_of(int width, const Term& term) {
    constexpr int batch = !on_gpu ? 1 : is_complex<Number> ? 4 : 8;
    Values sum = Values::all(0);
    for (int first = 0; first < width; first += batch) {
      KARPOS_UNROLL
      for (int step = 0; step < batch; ++step) sum = sum + term(first + step, step < width - first);
    }
    return sum;
  }

  KARPOS_INLINE Values product_in_any_precision(const Slice& slice, const Number* x, int row) const {
    if constexpr (!std::is_same_v<Number, NarrowOf<Number>>) {
      if (slice.is_narrow) return product<NarrowOf<Number>>(slice, x, row);
    }
    return product<Number>(slice, x, row);
  }

  template <class Stored>
  KARPOS_INLINE Values product(const Slice& slice, const Number* x, int row) const {
    const int lane = static_cast<int>(static_cast<unsigned>(row) % slice_height);
    const auto* start = opaque(reinterpret_cast<const char*>(lines + slice.first_line));
    const auto* values = opaque(reinterpret_cast<const Stored*>(start + slice.index_bytes()) +
                                (slice.form == SliceForm::stencil ? 0 : lane));
    const Number* const origin = opaque(x + (slice.form <= SliceForm::diagonals ? row : slice.base));
    read_ahead(start);
    const auto along_diagonal = [&](int step, bool wanted) KARPOS_INLINED {
      const Diagonal diagonal =
          reinterpret_cast<const Diagonal*>(start)[step];  // within the storage, if not wanted
      return Values::load_where(origin + diagonal.offset, wanted ? diagonal.rows >> lane : 0);
    };
    const auto indexed = [&](const auto* columns) KARPOS_INLINED {
      return sum_of(slice.width, [&](int step, bool wanted) KARPOS_INLINED {
        const int place = min(step, slice.width - 1) * slice_height;
        read_ahead(columns + place);
        read_ahead(values + place);
        return Values::load(values + place)
            .times_unless_zero(Values::gather(origin, columns + place, wanted));
      });
    };
    if (slice.form == SliceForm::stencil) {
      return sum_of(slice.width, [&](int step, bool wanted) KARPOS_INLINED {
        return Values::all(static_cast<Number>(wanted ? values[step] : Stored(0))) *
               along_diagonal(step, wanted);
      });
    }
    if (slice.form == SliceForm::diagonals) {
      return sum_of(slice.width, [&](int step, bool wanted) KARPOS_INLINED {
        read_ahead(values + step * slice_height);
        return (wanted ? Values::load(values + step * slice_height) : Values::all(0)) *
               along_diagonal(step, wanted);
      });
    }
    if (slice.form == SliceForm::near)
      return indexed(opaque(reinterpret_cast<const std::uint16_t*>(start) + lane));
    return indexed(opaque(reinterpret_cast<const int*>(start) + lane));
  }
};

}  // namespace karpos::solvers
