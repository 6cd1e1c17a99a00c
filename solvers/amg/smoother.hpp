#pragma once

#include "solvers/amg/scaling.hpp"
#include "solvers/sparse/sliced_matrix.hpp"

namespace karpos::solvers {

/// x' = x + momentum (x - the x before) + weight D^-1 (b - A x).
struct SmoothingStep {
  double momentum, weight;
};

/// Chebyshev's iteration for eigenvalues of D^-1 A between these two.
std::vector<SmoothingStep> chebyshev_steps(int degree, double lowest, double highest);

/// The largest eigenvalue of `scaled`, which is D^-1 A for a Hermitian A, as ten steps of Lanczos's method
/// see it. That is a little too low.
template <class Wide>
double largest_eigenvalue(SlicedMatrix<NarrowOf<Wide>>& scaled, const Scaling<Wide>& scaling,
                          const Partition& rows);

}  // namespace karpos::solvers
