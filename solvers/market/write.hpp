#pragma once

#include <span>

#include "io/files.hpp"
#include "solvers/partition.hpp"

namespace karpos::solvers::market {

/// Writes an array with 17 significant digits, from each rank's rows of each column in turn. The file appears
/// whole or not at all.
template <class Value>
void write_columns(const Path& file, std::span<const Value> values, int columns, const Partition& rows);

}  // namespace karpos::solvers::market
