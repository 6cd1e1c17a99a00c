#include "solvers/sparse/inspect.hpp"

namespace karpos::solvers {
namespace {

enum Census {
  // These count rows, whose first is also kept.
  non_finite,
  empty,
  zero_diagonal,
  positive_diagonal,
  negative_diagonal,
  far_from_dominant,
  pinned,
  nonzero_sum,
  scattered,
  findings,
  skew_real = findings,
  skew_imaginary,
  off_diagonal_squares,
  exponents,
  row_sums,
  total_count
};
enum Fault { bad_offset, bad_column, unsorted, faults };

/// A plain read first, which spares nearly all rows the atomic.
KARPOS_INLINE void keep_first(int& first, int row) {
  if (row < first) Kokkos::atomic_fetch_min(&first, row);
}

template <class Wide>
struct SurveyRow {
  Rows<Wide> rows;
  GlobalIndex global;
  int* firsts;
  double ceiling;  ///< Larger entries count as this large in the test of symmetry.

  /// A number between -1 and 1 that is the same for (i, j) and (j, i).
  KARPOS_INLINE static double pair_weight(unsigned i, unsigned j) {
    const unsigned mixed = (i + j) * 0x9e3779b1U ^ i * j;
    return static_cast<int>((mixed ^ mixed >> 15) * 0x85ebca6bU) * 0x1p-31;
  }

  KARPOS_INLINE bool are_apart(const Row<Wide>& one, const Row<Wide>& other) const {
    const auto is_far = [&](int here, int there) {
      const int distance = global(one.columns[here]) - global(other.columns[there]);
      return max(distance, -distance) > 2000;
    };
    return one.length > 0 && other.length > 0 && (is_far(0, 0) || is_far(one.length - 1, other.length - 1));
  }

  KARPOS_INLINE void operator()(int row, double* totals) const {
    const Row<Wide> own = rows[row];
    const int i = global.first + row;
    Wide diagonal = 0, sum = 0;
    double others = 0;
    for (int entry = 0; entry < own.length; ++entry) {
      const Wide value = own.values[entry];
      const int j = global(own.columns[entry]);
      sum += value;
      const Wide bounded = magnitude(value) > ceiling ? value * (ceiling / magnitude(value)) : value;
      // With random weights, the sum over all pairs of a_ij - conj(a_ji) vanishes only if each term does.
      totals[skew_imaginary] += pair_weight(i, j) * imaginary_part(bounded);
      if (j == i) {
        diagonal = value;
        continue;
      }
      others += magnitude(value);
      totals[skew_real] += pair_weight(i, j) * (j > i ? real_part(bounded) : -real_part(bounded));
      totals[off_diagonal_squares] += squared_magnitude(bounded);
    }
    const double size = magnitude(diagonal), norm = size + others;
    const auto note = [&](Census finding, bool is_found) KARPOS_INLINED {
      if (!is_found) return;
      totals[finding] += 1;
      keep_first(firsts[finding], i);
    };
    note(non_finite, !is_finite(norm));
    note(empty, norm == 0);
    note(zero_diagonal, size == 0);
    note(positive_diagonal, real_part(diagonal) > 0);
    note(negative_diagonal, real_part(diagonal) < 0);
    note(far_from_dominant, others > 2 * size);
    note(pinned, is_pinned(size, others));
    note(nonzero_sum, magnitude(sum) > 1e-13 * norm);
    note(scattered, row > 0 && are_apart(own, rows[row - 1]));
    if (size > 0) totals[row_sums] += min(magnitude(sum) / size, 1.0);
    if (norm > 0) totals[exponents] += static_cast<int>(same_bits<std::uint64_t>(norm) >> 52) - 1023;
  }
};

}  // namespace

template <class Wide>
Survey survey_of(const Matrix<Wide>& matrix) {
  const std::vector<int> none(findings, INT_MAX);
  const auto firsts = copy_of("survey::firsts", none.data(), none.size());
  const auto totals_below = [&](double ceiling) {
    return sum_over_indices<total_count>(
        "sparse::survey", matrix.count(), matrix.ranks(),
        SurveyRow<Wide>{
            matrix.rows(), {matrix.column_partition, matrix.ghosts.indices()}, firsts.data(), ceiling});
  };
  const auto totals = totals_below(HUGE_VAL);
  const auto own_firsts = to_host(firsts);
  std::vector<std::int64_t> first(own_firsts.begin(), own_firsts.end());
  matrix.ranks().minimum(first);

  Survey seen{.rows = matrix.row_partition.total(), .entries = matrix.total_entries()};
  const auto found = [&](Census finding) {
    return Survey::Finding{std::llround(totals[finding]), first[finding]};
  };
  seen.non_finite = found(non_finite);
  seen.empty = found(empty);
  seen.zero_diagonal = found(zero_diagonal);
  seen.positive_diagonal = found(positive_diagonal);
  seen.negative_diagonal = found(negative_diagonal);
  seen.far_from_dominant = found(far_from_dominant);
  seen.pinned = found(pinned);
  seen.nonzero_sum = found(nonzero_sum);
  seen.scattered = found(scattered);
  seen.typical_exponent = totals[exponents] / std::max<double>(1, seen.rows - seen.empty.count);
  seen.mean_row_sum = totals[row_sums] / std::max(1, seen.rows);

  const auto is_hermitian = [](const auto& sums) {
    return std::hypot(sums[skew_real], sums[skew_imaginary]) <= 1e-9 * std::sqrt(sums[off_diagonal_squares]);
  };
  // A few huge entries would drown what the others show.
  const double typical = std::exp2(seen.typical_exponent);
  const bool has_giants = std::sqrt(totals[off_diagonal_squares] / std::max(1, seen.rows)) > 1e3 * typical;
  seen.is_hermitian = is_hermitian(totals) && (!has_giants || is_hermitian(totals_below(typical)));
  return seen;
}

bool check_pattern(const Buffer<int>& offsets, const Buffer<int>& columns, const Partition& partition) {
  const std::vector<int> none(faults, INT_MAX);
  const auto firsts = copy_of("survey::faults", none.data(), none.size());
  const int rows = partition.own(), total = partition.total(), entries = columns.extent_int(0);
  for_each_index(
      "sparse::check", rows, KOKKOS_LAMBDA(int row) {
        const int first = offsets(row), end = offsets(row + 1);
        if (first < 0 || first > end || end > entries || (row == 0 && first != 0) ||
            (row == rows - 1 && end != entries)) {
          return keep_first(firsts(bad_offset), row);
        }
        for (int entry = first; entry < end; ++entry) {
          if (columns(entry) < 0 || columns(entry) >= total) keep_first(firsts(bad_column), row);
          if (entry > first && columns(entry) <= columns(entry - 1)) keep_first(firsts(unsorted), row);
        }
      });
  const auto first = to_host(firsts);
  if (first[bad_offset] < INT_MAX || (rows == 0 && entries > 0)) {
    throw input_error(text("the offsets must rise from 0 to the number of entries, ", entries,
                           ", but do not at index ", rows == 0 ? 0 : first[bad_offset]));
  }
  if (first[bad_column] < INT_MAX) {
    throw input_error(text("the row of index ", partition.first() + first[bad_column],
                           " has a column outside 0 to ", total - 1, "; the matrix must be square"));
  }
  return first[unsorted] == INT_MAX;
}

template <class Wide>
double rounding_level(const Matrix<Wide>& matrix, const Wide* x, double scale) {
  const auto all = allocate<Wide>("sparse::x", matrix.local_columns());
  copy_bytes(all.data(), x, matrix.count() * sizeof(Wide));
  matrix.ghosts.fill(all);
  const auto rows = matrix.rows();
  const auto [square] = sum_over_indices<1>(
      "sparse::rounding", rows.count, matrix.ranks(), KOKKOS_LAMBDA(int row, double* total) {
        const Row<Wide> own = rows[row];
        double sum = 0;
        for (int entry = 0; entry < own.length; ++entry)
          sum += magnitude(own.values[entry] * all(own.columns[entry])) / scale;
        *total += sum * sum;
      });
  return unit_roundoff<Wide> * std::sqrt(square);
}

template <class Wide>
std::array<double, 2> unreachable_parts(const Matrix<Wide>& matrix, const Wide* b, double scale) {
  const auto rows = matrix.rows();
  const auto [real, imaginary, in_empty_rows] = sum_over_indices<3>(
      "sparse::unreachable", rows.count, matrix.ranks(), KOKKOS_LAMBDA(int row, double* totals) {
        bool is_empty = true;
        for (int entry = 0; entry < rows[row].length; ++entry) is_empty &= rows[row].values[entry] == Wide(0);
        const Wide value = b[row] / scale;
        totals[0] += real_part(value);
        totals[1] += imaginary_part(value);
        totals[2] += is_empty ? squared_magnitude(value) : 0;
      });
  return {std::hypot(real, imaginary) / std::sqrt(matrix.row_partition.total()), std::sqrt(in_empty_rows)};
}

#define KARPOS_INSTANTIATE(Wide)                                            \
  template Survey survey_of(const Matrix<Wide>&);                           \
  template double rounding_level(const Matrix<Wide>&, const Wide*, double); \
  template std::array<double, 2> unreachable_parts(const Matrix<Wide>&, const Wide*, double);
KARPOS_FOR_WIDE_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
