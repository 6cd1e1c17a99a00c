// Choosing the form of each slice, and filling it.
#include "solvers/sparse/slicing.hpp"

#include "parallel/masks.hpp"
#include "parallel/profile.hpp"
#include "parallel/warp.hpp"
#include "solvers/krylov/vectors.hpp"

namespace karpos::solvers {
namespace {

/// A slice is dealt with by one thread of a CPU, or by one of a GPU for each row.
constexpr int slice_threads = on_gpu ? slice_height : 1, own_rows = slice_height / slice_threads;
constexpr int most_diagonals = 40;

// These join the values of a slice's threads.
KARPOS_INLINE int least_in_slice(int value) {
  return warp_join<slice_threads>(value, [](int own, int other) { return min(own, other); });
}

KARPOS_INLINE int most_in_slice(int value) { return -least_in_slice(-value); }
KARPOS_INLINE bool all_in_slice(bool truth) { return least_in_slice(truth ? 1 : 0) == 1; }

template <class Whole>
KARPOS_INLINE Whole sum_in_slice(Whole value) {
  return warp_join<slice_threads>(value, [](Whole own, Whole other) { return own + other; });
}

template <class Number>
struct Slicer {
  using Wide = WideOf<Number>;
  using Narrow = NarrowOf<Number>;
  Rows<Wide> rows;
  const Wide* row_scale;
  VectorIndex index;
  int first_piece, longest_whole_row;
  Slice* slices;
  int *line_counts, *piece_counts;  ///< These become offsets between the passes.
  Line* lines = nullptr;
  Piece* pieces = nullptr;

  struct Band {
    int first, height, longest, limit;  ///< Rows longer than the limit go in pieces.
    int lane;                           ///< The first of this thread's.
  };

  KARPOS_INLINE Row<Wide> row_of(const Band& band, int lane) const {
    return lane < band.height ? rows[band.first + lane] : Row<Wide>{};
  }

  KARPOS_INLINE Band band_of(int slice, int lane) const {
    const int first = min(slice * slice_height, rows.count), height = min(slice_height, rows.count - first);
    const int mean = (rows.offsets[first + height] - rows.offsets[first]) / max(height, 1);
    Band band{first, height, 0, min(2 * min(mean, 1 << 20) + 16, longest_whole_row), lane};
    for (int own = 0; own < own_rows; ++own)
      band.longest = max(band.longest, row_of(band, lane + own).length);
    band.longest = most_in_slice(band.longest);
    return band;
  }

  /// Pieces grow with the row, so that neither they nor their number hold up the rest.
  KARPOS_INLINE static int piece_length(int length) {
    return max(256, 4 * static_cast<int>(sqrt(1.0 * length)));
  }

  KARPOS_INLINE Number scaled(int row, const Wide& value) const {
    return static_cast<Number>(row_scale == nullptr ? value : row_scale[row] * value);
  }

  /// Whether each row is the one above it, moved by one column, as they are inside a grid.
  KARPOS_INLINE bool is_regular(const Band& band) const {
    const int first = rows.offsets[band.first], end = rows.offsets[band.first + band.height];
    if (end - first != std::int64_t{slice_height} * band.longest || band.longest > most_diagonals)
      return false;
    int differences = 0;
    for (int entry = first + band.lane; entry + band.longest < end; entry += slice_threads)
      differences |= index(rows.columns[entry + band.longest]) - index(rows.columns[entry]) - 1;
    return all_in_slice(differences == 0);
  }

  /// Merges the rows into diagonals, and calls `use(place, diagonal, entries)` for each, with the next entry
  /// of each of this thread's rows. Returns their number, or -1 if they would be sparse.
  template <class Use>
  KARPOS_INLINE int walk_diagonals(const Band& band, const Use& use) const {
    int entries[own_rows]{}, ends[own_rows]{}, offsets[own_rows]{};
    if (is_regular(band)) {
      const int first = rows.offsets[band.first];
      for (int place = 0; place < band.longest; ++place) {
        for (int own = 0; own < own_rows; ++own)
          entries[own] = first + (band.lane + own) * band.longest + place;
        use(place, {index(rows.columns[first + place]) - band.first, ~0U >> (32 - slice_height)}, entries);
      }
      return band.longest;
    }
    const auto look = [&](int own) KARPOS_INLINED {
      offsets[own] = entries[own] < ends[own]
                         ? index(rows.columns[entries[own]]) - (band.first + band.lane + own)
                         : INT_MAX;
    };
    for (int own = 0; own < own_rows; ++own) {
      entries[own] = rows.offsets[band.first + min(band.lane + own, band.height)];
      ends[own] = entries[own] + row_of(band, band.lane + own).length;
      look(own);
    }
    for (int place = 0;; ++place) {
      Diagonal diagonal{INT_MAX, 0};
      for (const int offset : offsets) diagonal.offset = min(diagonal.offset, offset);
      diagonal.offset = least_in_slice(diagonal.offset);
      if (diagonal.offset == INT_MAX) return place;
      if (place == min(band.longest + band.longest / 2 + 1, int{most_diagonals})) return -1;
      for (int own = 0; own < own_rows; ++own)
        diagonal.rows |= (offsets[own] == diagonal.offset ? 1U : 0U) << (band.lane + own);
      diagonal.rows = sum_in_slice(diagonal.rows);
      use(place, diagonal, entries);
      for (int own = 0; own < own_rows; ++own) {
        entries[own] += offsets[own] == diagonal.offset ? 1 : 0;
        look(own);
      }
    }
  }

  KARPOS_INLINE static bool holds(const Diagonal& diagonal, int lane) {
    return (diagonal.rows >> lane & 1) != 0;
  }

  /// The value in the first row that a diagonal holds.
  KARPOS_INLINE Number first_value(const Band& band, const Diagonal& diagonal, const int* entries) const {
    const int lane = first_lane(diagonal.rows);
    const int entry = sum_in_slice(lane / own_rows == band.lane ? entries[lane % own_rows] : 0);
    return scaled(band.first + lane, rows.values[entry]);
  }

  KARPOS_INLINE bool is_exact_when_narrow(const Band& band) const {
    bool is_exact = !std::is_same_v<Number, Narrow> && row_scale == nullptr;
    for (int entry = rows.offsets[band.first] + band.lane;
         is_exact && entry < rows.offsets[band.first + band.height]; entry += slice_threads)
      is_exact = static_cast<Wide>(static_cast<Narrow>(rows.values[entry])) == rows.values[entry];
    return all_in_slice(is_exact);
  }

  KARPOS_INLINE static int pieces_in(const Band& band, int length) {
    return length > band.limit ? divide_up(length, piece_length(length)) : 0;
  }

  KARPOS_INLINE Slice plan_indexed(const Band& band, int& piece_count) const {
    int width = 0, lowest = INT_MAX, highest = 0;
    for (int own = 0; own < own_rows; ++own) {
      const int length = row_of(band, band.lane + own).length;
      piece_count += pieces_in(band, length);
      width = max(width, length > band.limit ? pieces_in(band, length) : length);
    }
    piece_count = sum_in_slice(piece_count);
    for (int entry = rows.offsets[band.first] + band.lane;
         piece_count == 0 && entry < rows.offsets[band.first + band.height]; entry += slice_threads) {
      lowest = min(lowest, rows.columns[entry]);
      highest = max(highest, rows.columns[entry]);
    }
    lowest = least_in_slice(lowest);
    highest = most_in_slice(highest);
    const bool is_near = lowest <= highest && index(highest) - index(lowest) <= UINT16_MAX;
    return {0, most_in_slice(width), is_near ? index(lowest) : 0, is_near ? SliceForm::near : SliceForm::far,
            is_exact_when_narrow(band)};
  }

  KARPOS_INLINE void plan(int number, const Band& band) const {
    bool is_stencil = true;
    const auto compare = [&](int /*place*/, const Diagonal& diagonal, const int* entries) {
      const Number first = first_value(band, diagonal, entries);
      for (int own = 0, lane = band.lane; own < own_rows && is_stencil; ++own, ++lane)
        is_stencil = !holds(diagonal, lane) || scaled(band.first + lane, rows.values[entries[own]]) == first;
    };
    const int diagonals = band.longest <= band.limit ? walk_diagonals(band, compare) : -1;
    is_stencil = all_in_slice(is_stencil);
    int piece_count = 0;
    const Slice slice = diagonals < 0
                            ? plan_indexed(band, piece_count)
                            : Slice{0, diagonals, 0, is_stencil ? SliceForm::stencil : SliceForm::diagonals,
                                    !is_stencil && is_exact_when_narrow(band)};
    if (band.lane > 0) return;
    slices[number] = slice;
    line_counts[number] = static_cast<int>(divide_up<std::int64_t>(slice.bytes<Number>(), sizeof(Line)));
    piece_counts[number] = piece_count;
  }

  template <class Column, class Stored>
  KARPOS_INLINE void fill_indexed(const Band& band, const Slice& slice, Column* columns, Stored* values,
                                  int piece) const {
    for (int lane = 0; lane < band.lane && band.longest > band.limit; ++lane)
      piece += pieces_in(band, row_of(band, lane).length);
    for (int lane = band.lane; lane < band.lane + own_rows; ++lane) {
      const int row = band.first + lane;
      const Row<Wide> from = row_of(band, lane);
      int step = 0;
      const auto put = [&](int column, Number value) {
        columns[step * slice_height + lane] = static_cast<Column>(column);
        values[step++ * slice_height + lane] = static_cast<Stored>(value);
      };
      if (from.length <= band.limit) {
        while (step < from.length)
          put(index(from.columns[step]) - slice.base, scaled(row, from.values[step]));
      } else {
        for (int done = 0, length = piece_length(from.length); done < from.length; done += length, ++piece) {
          pieces[piece] = {row, rows.offsets[row] + done, min(length, from.length - done)};
          put(first_piece + piece, 1);
        }
      }
      while (step < slice.width) put(0, 0);
    }
  }

  template <class Stored>
  KARPOS_INLINE void fill(int number, const Slice& slice, const Band& band) const {
    auto* start = reinterpret_cast<char*>(lines + line_counts[number]);
    auto* values = reinterpret_cast<Stored*>(start + slice.index_bytes());
    if (slice.form == SliceForm::near)
      return fill_indexed(band, slice, reinterpret_cast<std::uint16_t*>(start), values, piece_counts[number]);
    if (slice.form == SliceForm::far)
      return fill_indexed(band, slice, reinterpret_cast<int*>(start), values, piece_counts[number]);
    walk_diagonals(band, [&](int place, const Diagonal& diagonal, const int* entries) {
      if (band.lane == 0) reinterpret_cast<Diagonal*>(start)[place] = diagonal;
      if (slice.form == SliceForm::stencil) {
        const Number value = first_value(band, diagonal, entries);
        if (band.lane == 0) values[place] = static_cast<Stored>(value);
        return;
      }
      for (int own = 0, lane = band.lane; own < own_rows; ++own, ++lane) {
        values[place * slice_height + lane] = static_cast<Stored>(
            holds(diagonal, lane) ? scaled(band.first + lane, rows.values[entries[own]]) : Number(0));
      }
    });
  }

  template <bool fills>
  struct Pass {
    Slicer slicer;

    KARPOS_INLINE void operator()(int thread) const {
      const int number = thread / slice_threads;
      const Band band = slicer.band_of(number, thread % slice_threads);
      if constexpr (fills) {
        Slice& slice = slicer.slices[number];
        if (band.lane == 0) slice.first_line = slicer.line_counts[number];
        const Slice shape{0, slice.width, slice.base, slice.form, slice.is_narrow};
        if (shape.is_narrow) return slicer.template fill<Narrow>(number, shape, band);
        slicer.template fill<Number>(number, shape, band);
      } else {
        slicer.plan(number, band);
      }
    }
  };
};

}  // namespace

template <class Number>
Slicing slice(const Matrix<WideOf<Number>>& matrix, const WideOf<Number>* row_scale) {
  const int count = padded(matrix.count()) / slice_height, own = matrix.column_partition.own();
  Slicing sliced{.slices = allocate<Slice>("sparse::slices", count),
                 .index = {own, padded(own)},
                 .first_piece = padded(own) + matrix.ghosts.count()};
  const auto line_counts = allocate<int>("sparse::lines", count + 1),
             piece_counts = allocate<int>("sparse::pieces", count + 1);
  // Few rows cannot keep a GPU busy with a thread each, so there all long ones get a warp.
  const int longest_whole_row = !on_gpu ? 4096 : matrix.count() < 50'000 ? 32 : 256;
  Slicer<Number> slicer{matrix.rows(),      row_scale,          sliced.index,
                        sliced.first_piece, longest_whole_row,  sliced.slices.data(),
                        line_counts.data(), piece_counts.data()};
  for_each_index("sparse::plan_slices", count * slice_threads,
                 typename Slicer<Number>::template Pass<false>{slicer});
  sliced.lines = allocate<Line>("sparse::lines", counts_to_offsets(line_counts) + std::size_t{1});
  sliced.pieces = allocate<Piece>("sparse::pieces", counts_to_offsets(piece_counts));
  slicer.lines = sliced.lines.data();
  slicer.pieces = sliced.pieces.data();
  for_each_index("sparse::fill_slices", count * slice_threads,
                 typename Slicer<Number>::template Pass<true>{slicer});
  const Cost reading{.bytes = 1.0 * matrix.entries() * (sizeof(WideOf<Number>) + sizeof(int))};
  note_cost("sparse::plan_slices", reading);
  note_cost("sparse::fill_slices", reading + Cost{.bytes = 1.0 * sliced.lines.size() * sizeof(Line)});
  return sliced;
}

#define KARPOS_INSTANTIATE(Number) \
  template Slicing slice<Number>(const Matrix<WideOf<Number>>&, const WideOf<Number>*);
KARPOS_FOR_ALL_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
