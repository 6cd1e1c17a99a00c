#pragma once

#include <cstdint>

#include "base/text.hpp"

namespace karpos::solvers {

/// What one pass over a square matrix shows. Every rank gets the same.
struct Survey {
  /// How many rows have some property, and the global index of the first.
  struct Finding {
    std::int64_t count = 0, first = 0;

    explicit operator bool() const { return count > 0; }
    std::string describe() const {
      return text("row ", first + 1, count > 1 ? " and " + counted(count - 1, "other") : "");
    }
  };

  int rows = 0;
  double entries = 0;
  Finding non_finite, empty, zero_diagonal, positive_diagonal, negative_diagonal;
  Finding far_from_dominant;  ///< The other entries add up, in size, to more than twice the diagonal.
  Finding pinned;             ///< The diagonal is so large that it alone fixes the unknown.
  Finding nonzero_sum;
  Finding scattered;  ///< The first or last column is far from that of the row before.

  bool is_hermitian = false;  ///< Rounding aside.
  double mean_row_sum = 0;  ///< Of |row sum| / |diagonal|. Where it is small, smooth vectors are nearly null.
  double typical_exponent = 0;  ///< Of the rows' 1-norms, to base 2.

  /// In a row that is not empty.
  bool lacks_diagonal() const { return zero_diagonal.count > empty.count; }

  /// Whether nothing speaks against conjugate gradients, on A or on -A.
  bool may_be_definite() const {
    return is_hermitian && !lacks_diagonal() && !(positive_diagonal && negative_diagonal);
  }

  bool annihilates_constants() const { return is_hermitian && !nonzero_sum; }
};

}  // namespace karpos::solvers
