#pragma once

#include <memory>

#include "solvers/amg/aggregation.hpp"
#include "solvers/amg/smoother.hpp"
#include "solvers/options.hpp"

namespace karpos::solvers {

/// A level holds its equations divided by their diagonal D, so that single precision has the range for them.
template <class Wide>
struct Level {
  using Narrow = NarrowOf<Wide>;
  Partition rows;
  double entries = 0;

  std::unique_ptr<SlicedMatrix<Narrow>> matrix;  ///< D^-1 A
  std::vector<SmoothingStep> smoother;

  /// P and D_coarse^-1 R D, on all levels but the last.
  std::unique_ptr<SlicedMatrix<Narrow>> prolongation, restriction;
  int coarse_visits = 1;
  double over_correction = 1;  ///< What the coarse level's answer is multiplied by.

  /// In the place of all these on the last level, if it is small.
  std::unique_ptr<Operator<Narrow>> inverse;
};

template <class Wide>
struct Hierarchy {
  Buffer<Wide> inverse_diagonal;  ///< Of the finest level.
  std::vector<Level<Wide>> levels;

  std::string describe() const;
};

/// Smoothed aggregation. It uses the aggregates in `kept`, level by level, and adds those that it has to
/// make.
template <class Wide>
Hierarchy<Wide> coarsen(const Matrix<Wide>& matrix, const AmgOptions& options, bool is_hermitian,
                        std::vector<Aggregates>& kept);

/// One level, which only smooths.
template <class Wide>
Hierarchy<Wide> chebyshev_alone(const Matrix<Wide>& matrix, int degree, bool is_hermitian);

}  // namespace karpos::solvers
