#pragma once

#include "lattice/quarks/multigrid.hpp"
#include "lattice/quarks/wilson.hpp"

namespace karpos::lattice {

struct SolveReport {
  std::string method;
  int iterations = 0;
  double residual = 0;  ///< The largest among the sources of |b - M x| / |b|, in double.
};

/// Solves M x = b for 12 sources at once, in single precision with refinement in double.
class PropagatorSolver {
 public:
  /// `settings` is the `solver` section.
  PropagatorSolver(const Node& settings, const Sites& sites, std::uint64_t seed);

  /// Forgets the multigrid set-up, as the gauge field has changed.
  void forget() { transfers_.clear(); }

  /// Both are fields on all sites. Throws `numerical_error` if the residual cannot be reached.
  SolveReport solve(const GaugeField& field, const Quark& quark, const Buffer<Wide>& b,
                    const Buffer<Wide>& x);

 private:
  class Attempt;

  Node settings_;
  const Sites& sites_;
  std::uint64_t seed_;
  MultigridSettings multigrid_;
  Transfers transfers_;
};

}  // namespace karpos::lattice
