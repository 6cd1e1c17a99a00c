// Choosing the form of each slice, and filling it.
#include "solvers/sparse/slicing.hpp"

#include "parallel/profile.hpp"
#include "solvers/krylov/vectors.hpp"

namespace karpos::solvers {
namespace {

/// The diagonals that a slice's entries lie on, in the order in which they were met.
template <class Number>
struct DiagonalList {
  static constexpr int capacity = 40;
  Diagonal diagonals[capacity];
  Number values[capacity];
  int count = 0;

  /// The place of this diagonal, which is added if new; -1 if there would be more than `most`.
  KARPOS_INLINE int place_of(int offset, int guess, int most) {
    if (guess < count && diagonals[guess].offset == offset) return guess;
    for (int place = 0; place < count; ++place) {
      if (diagonals[place].offset == offset) return place;
    }
    if (count >= most) return -1;
    diagonals[count] = {offset, 0};
    return count++;
  }
};

/// One thread deals with one slice; but where a GPU fills one with columns, a thread takes one row.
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
  bool takes_rows = false;

  struct Band {
    int first, height, longest, limit;  ///< Rows longer than the limit go in pieces.
  };

  KARPOS_INLINE Band band(int slice) const {
    const int first = min(slice * slice_height, rows.count), height = min(slice_height, rows.count - first);
    int longest = 0;
    for (int lane = 0; lane < height; ++lane) longest = max(longest, rows[first + lane].length);
    const int mean = (rows.offsets[first + height] - rows.offsets[first]) / max(height, 1);
    return {first, height, longest, min(2 * min(mean, 1 << 20) + 16, longest_whole_row)};
  }

  /// Pieces grow with the row, so that neither they nor their number hold up the rest.
  KARPOS_INLINE static int piece_length(int length) {
    return max(256, 4 * static_cast<int>(sqrt(1.0 * length)));
  }

  KARPOS_INLINE Number scaled(int row, const Wide& value) const {
    return static_cast<Number>(row_scale == nullptr ? value : row_scale[row] * value);
  }

  /// Finds the diagonals, and calls `use(lane, place, value)` for each entry. Fails if they would be sparse.
  template <class Use>
  KARPOS_INLINE bool walk_diagonals(const Band& band, DiagonalList<Number>& list, const Use& use) const {
    const int most = min(band.longest + band.longest / 2 + 1, int{list.capacity});
    for (int lane = 0; lane < band.height; ++lane) {
      const int row = band.first + lane;
      const Row<Wide> from = rows[row];
      for (int entry = 0, place = -1; entry < from.length; ++entry) {
        place = list.place_of(index(from.columns[entry]) - row, place + 1, most);
        if (place < 0) return false;
        use(lane, place, scaled(row, from.values[entry]));
        list.diagonals[place].rows |= 1U << lane;
      }
    }
    return true;
  }

  KARPOS_INLINE bool is_exact_when_narrow(const Band& band) const {
    bool is_exact = !std::is_same_v<Number, Narrow> && row_scale == nullptr;
    for (int entry = rows.offsets[band.first]; is_exact && entry < rows.offsets[band.first + band.height];
         ++entry)
      is_exact = static_cast<Wide>(static_cast<Narrow>(rows.values[entry])) == rows.values[entry];
    return is_exact;
  }

  KARPOS_INLINE Slice plan_indexed(const Band& band, int& piece_count) const {
    int width = 0, lowest = INT_MAX, highest = 0;
    for (int lane = 0; lane < band.height; ++lane) {
      const int length = rows[band.first + lane].length;
      const int steps = length > band.limit ? divide_up(length, piece_length(length)) : length;
      if (length > band.limit) piece_count += steps;
      width = max(width, steps);
    }
    for (int entry = rows.offsets[band.first];
         piece_count == 0 && entry < rows.offsets[band.first + band.height]; ++entry) {
      lowest = min(lowest, rows.columns[entry]);
      highest = max(highest, rows.columns[entry]);
    }
    const bool is_near = lowest <= highest && index(highest) - index(lowest) <= UINT16_MAX;
    return {0, width, is_near ? index(lowest) : 0, is_near ? SliceForm::near : SliceForm::far,
            is_exact_when_narrow(band)};
  }

  KARPOS_INLINE void plan(int number) const {
    const Band own = band(number);
    DiagonalList<Number> list;
    bool is_stencil = true;
    const auto compare = [&](int /*lane*/, int place, Number value) {
      if (list.diagonals[place].rows == 0) list.values[place] = value;
      is_stencil &= list.values[place] == value;
    };
    int piece_count = 0;
    Slice slice;
    if (own.longest <= own.limit && walk_diagonals(own, list, compare)) {
      slice = {0, list.count, 0, is_stencil ? SliceForm::stencil : SliceForm::diagonals,
               !is_stencil && is_exact_when_narrow(own)};
    } else {
      slice = plan_indexed(own, piece_count);
    }
    slices[number] = slice;
    line_counts[number] = static_cast<int>(divide_up<std::int64_t>(slice.bytes<Number>(), sizeof(Line)));
    piece_counts[number] = piece_count;
  }

  template <class Column, class Stored>
  KARPOS_INLINE void fill_indexed(const Band& band, const Slice& slice, Column* columns, Stored* values,
                                  int piece, int own_lane) const {
    for (int lane = 0; lane < min(own_lane, band.height) && band.longest > band.limit; ++lane) {
      const int length = rows[band.first + lane].length;
      if (length > band.limit) piece += divide_up(length, piece_length(length));
    }
    for (int lane = own_lane; lane < (takes_rows ? own_lane + 1 : slice_height); ++lane) {
      const int row = band.first + lane;
      const Row<Wide> from = lane < band.height ? rows[row] : Row<Wide>{};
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
  KARPOS_INLINE void fill(int number, const Slice& slice, int own_lane) const {
    const Band own = band(number);
    auto* start = reinterpret_cast<char*>(lines + slice.first_line);
    auto* values = reinterpret_cast<Stored*>(start + slice.index_bytes());
    if (slice.form == SliceForm::near) {
      return fill_indexed(own, slice, reinterpret_cast<std::uint16_t*>(start), values, piece_counts[number],
                          own_lane);
    }
    if (slice.form == SliceForm::far)
      return fill_indexed(own, slice, reinterpret_cast<int*>(start), values, piece_counts[number], own_lane);
    const bool is_stencil = slice.form == SliceForm::stencil;
    for (int place = 0; !is_stencil && place < slice.width * slice_height; ++place) values[place] = 0;
    DiagonalList<Number> list;
    walk_diagonals(own, list, [&](int lane, int place, Number value) {
      values[is_stencil ? place : place * slice_height + lane] = static_cast<Stored>(value);
    });
    for (int place = 0; place < list.count; ++place)
      reinterpret_cast<Diagonal*>(start)[place] = list.diagonals[place];
  }

  KARPOS_INLINE void operator()(int item) const {
    if (lines == nullptr) return plan(item);
    const int number = takes_rows ? item / slice_height : item,
              own_lane = takes_rows ? item % slice_height : 0;
    if (!takes_rows) slices[number].first_line = line_counts[number];
    const Slice slice = slices[number];
    if (on_gpu && takes_rows != (slice.form >= SliceForm::near)) return;
    if (slice.is_narrow) return fill<Narrow>(number, slice, own_lane);
    fill<Number>(number, slice, own_lane);
  }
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
  for_each_index("sparse::plan_slices", count, slicer);
  sliced.lines = allocate<Line>("sparse::lines", counts_to_offsets(line_counts) + std::size_t{1});
  sliced.pieces = allocate<Piece>("sparse::pieces", counts_to_offsets(piece_counts));
  slicer.lines = sliced.lines.data();
  slicer.pieces = sliced.pieces.data();
  for_each_index("sparse::fill_slices", count, slicer);
  slicer.takes_rows = true;
  if (on_gpu) for_each_index("sparse::fill_slices", count * slice_height, slicer);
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
