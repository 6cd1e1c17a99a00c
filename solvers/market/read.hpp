#pragma once

#include "solvers/csr.hpp"
#include "solvers/market/header.hpp"
#include "solvers/partition.hpp"

namespace karpos::solvers::market {

/// This rank's rows, mirrored and sorted, with repeats added up. Listed zeros are kept, but not an array's.
/// `Value` must be complex for a complex file. The ranks and their threads share the parsing.
template <class Value>
Csr<Value> read_matrix(const Path& file, const Partition& rows);

/// This rank's rows of each column in turn.
template <class Value>
std::vector<Value> read_columns(const Path& file, const Partition& rows);

}  // namespace karpos::solvers::market
