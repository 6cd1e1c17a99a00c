#pragma once

#include <span>
#include <vector>

namespace karpos::solvers {

/// This rank's rows of a square matrix, in compressed sparse row form. The ranks' rows follow each other in
/// the order of the ranks. The arrays may lie on the host or on the device.
template <class Value>
struct CsrView {
  std::span<const int> offsets;  ///< One more than the rows, from 0.
  std::span<const int> columns;  ///< Global, from 0, in any order; repeats are added up.
  std::span<const Value> values;
};

/// Rows that are held on the host.
template <class Value>
struct Csr {
  std::vector<int> offsets{0}, columns;
  std::vector<Value> values;

  int rows() const { return static_cast<int>(offsets.size()) - 1; }
  CsrView<Value> view() const { return {offsets, columns, values}; }

  void add(int column, Value value) {
    columns.push_back(column);
    values.push_back(value);
  }
  void end_row() { offsets.push_back(static_cast<int>(columns.size())); }
};

/// One entry of a matrix, by global index.
template <class Value>
struct Entry {
  int row, column;
  Value value;
};

}  // namespace karpos::solvers
