#pragma once

#include "solvers/sparse/matrix.hpp"

namespace karpos::solvers {

/// New numbers for the rows and columns of a square matrix, under which a row's neighbours are in the cache,
/// and on the same rank. Each rank keeps its count of rows. The root finds the order from the whole pattern.
template <class Wide>
class Renumbering {
 public:
  explicit Renumbering(const Matrix<Wide>& matrix);

  /// The entries of a row come in no particular order.
  Matrix<Wide> applied_to(const Matrix<Wide>& matrix) const;

  /// These renumber this rank's part of a vector, on the device.
  void to_new(Wide* values) const { sources_.gather(values); }
  void to_old(Wide* values) const { places_.gather(values); }

 private:
  /// Where each of this rank's entries comes from.
  struct Origins {
    Buffer<int> local;
    Ghosts ghosts;

    Origins() = default;
    Origins(const std::vector<int>& global, const Partition& rows);
    void gather(Wide* values) const;
  };

  Buffer<int> new_of_old_;  ///< For every row of every rank.
  Origins sources_, places_;
};

}  // namespace karpos::solvers
