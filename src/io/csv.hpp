#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "io/files.hpp"

namespace karpos {

/// One line of CSV from cells of any text. A spreadsheet will not take a cell for a formula.
std::string csv_line(const std::vector<std::string>& cells);

/// Lines of `columns` numbers each, in the shortest digits that read back exactly.
std::string csv_lines(std::span<const double> values, std::size_t columns);

/// Reads back, by column, a file of numbers that Karpos wrote. A long one is thinned to about `most_rows`
/// rows, which include those where each column peaks.
std::vector<std::vector<double>> read_csv_columns(const Path& path, std::size_t most_rows);

}  // namespace karpos
