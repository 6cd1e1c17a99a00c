#pragma once

#include "config/node.hpp"
#include "solvers/csr.hpp"
#include "solvers/options.hpp"
#include "solvers/partition.hpp"

namespace karpos::linear_system {

/// What the input and the headers of its files tell.
struct Sizes {
  std::int64_t rows = 0;
  double entries = 0;  ///< At most.
  int right_hand_sides = 1;
  bool is_complex = false;
};

Sizes sizes_of(const Node& input);

/// The rest read this rank's rows.
solvers::Options options_of(const Node& input, const solvers::Partition& rows);

template <class Value>
solvers::Csr<Value> matrix_of(const Node& input, const solvers::Partition& rows);

template <class Value>
std::vector<Value> right_hand_sides_of(const Node& input, const solvers::Csr<Value>& matrix,
                                       const solvers::Partition& rows);

}  // namespace karpos::linear_system
