#pragma once

#include "io/lines.hpp"

namespace karpos::solvers::market {

enum class Field { real, integer, complex, pattern };
enum class Symmetry { general, symmetric, skew_symmetric, hermitian };

/// The banner and the size line of a Matrix Market file.
struct Header {
  bool is_array = false;
  bool is_vector = false;  ///< Its lines have one index.
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  int rows = 0, columns = 0;
  std::int64_t entries = 0;  ///< That the file should list.
  std::int64_t size_line = 0;

  /// At most, once they are mirrored.
  double stored_entries() const {
    return static_cast<double>(entries) * (symmetry == Symmetry::general ? 1 : 2);
  }
};

/// Leaves the reader at the line after the size line.
Header read_header(LineReader& reader);
Header read_header(const Path& file);

}  // namespace karpos::solvers::market
