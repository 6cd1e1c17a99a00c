#pragma once

#include "parallel/number.hpp"
#include "solvers/csr.hpp"
#include "solvers/sparse/ghosts.hpp"

namespace karpos::solvers {

template <class Number>
struct Row {
  int* columns;
  Number* values;
  int length;
};

/// For a short row that a CPU is about to read, out of order.
template <class Number>
KARPOS_INLINE void prefetch_row([[maybe_unused]] const Row<Number>& row) {
  if constexpr (!on_gpu) {
    prefetch(row.columns);
    prefetch(row.values);
    prefetch(row.values + row.length);
  }
}

/// Compressed rows as a kernel sees them.
template <class Number>
struct Rows {
  const int* offsets;
  int* columns;
  Number* values;
  int count;

  KARPOS_INLINE Row<Number> operator[](int row) const {
    return {columns + offsets[row], values + offsets[row], offsets[row + 1] - offsets[row]};
  }
};

/// Compressed rows on the device. Copies share their arrays.
template <class Number>
struct LocalRows {
  Buffer<int> offsets, columns;
  Buffer<Number> values;

  /// From the length of each row, with a further place at the end. The entries are not initialised.
  static LocalRows of_lengths(const std::string& label, const Buffer<int>& lengths) {
    const int entries = counts_to_offsets(lengths);
    return {lengths, allocate<int>(label, entries), allocate<Number>(label, entries)};
  }

  static LocalRows copied(const std::string& label, const CsrView<Number>& given) {
    return {copy_of(label, given.offsets.data(), given.offsets.size()),
            copy_of(label, given.columns.data(), given.columns.size()),
            copy_of(label, given.values.data(), given.values.size())};
  }

  int count() const { return std::max(offsets.extent_int(0) - 1, 0); }
  int entries() const { return columns.extent_int(0); }
  Rows<Number> rows() const { return {offsets.data(), columns.data(), values.data(), count()}; }
};

/// A matrix whose rows are spread over ranks. Its columns are local: the rank's own, and then the ghosts.
template <class Number>
struct Matrix : LocalRows<Number> {
  Partition row_partition, column_partition;
  Ghosts ghosts;

  const Communicator& ranks() const { return row_partition.ranks; }
  int local_columns() const { return column_partition.own() + ghosts.count(); }

  double total_entries() const {
    std::array total{static_cast<double>(this->entries())};
    ranks().sum(total);
    return total[0];
  }

  /// Takes over rows whose columns are global.
  static Matrix of_global(const LocalRows<Number>& rows, const Partition& row_partition,
                          const Partition& column_partition) {
    return {rows, row_partition, column_partition, make_local(rows.columns, column_partition)};
  }
};

/// A rank's rows, followed by rows that it has borrowed from others.
template <class Number>
struct StackedRows {
  Rows<Number> own, borrowed;

  KARPOS_INLINE int count() const { return own.count + borrowed.count; }
  KARPOS_INLINE Row<Number> operator[](int row) const {
    return row < own.count ? own[row] : borrowed[row - own.count];
  }
};

template <class Number>
struct Stack {
  LocalRows<Number> own, borrowed;
  int own_columns;
  std::vector<int> ghosts;  ///< Those of the rank's rows, and then the further ones of the borrowed rows.

  StackedRows<Number> rows() const { return {own.rows(), borrowed.rows()}; }
  int local_columns() const { return own_columns + static_cast<int>(ghosts.size()); }

  /// A copy of these rows, in this order.
  LocalRows<Number> picked(const Buffer<int>& numbers) const;
};

/// The matrix with the rows of these global indices, which other ranks own, in this order.
template <class Number>
Stack<Number> borrow_rows(const Matrix<Number>& matrix, const std::vector<int>& rows);

/// The conjugate transpose.
template <class Number>
Matrix<Number> adjoint(const Matrix<Number>& matrix);

/// The entries of some local rows, on the host.
template <class Number>
std::vector<Entry<Number>> entries_of(const Matrix<Number>& matrix, const Buffer<int>& rows);

/// Every rank's rows, on the root's host; nothing on the other ranks.
template <class Number>
Csr<Number> whole_on_root(const Matrix<Number>& matrix);

/// The partition that puts everything on the root.
Partition all_on_root(const Partition& partition);

}  // namespace karpos::solvers
