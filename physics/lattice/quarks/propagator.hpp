#pragma once

#include "lattice/quarks/multigrid.hpp"
#include "lattice/quarks/wilson.hpp"

namespace karpos::lattice {

struct SolveReport {
  std::string method;
  int iterations = 0;   ///< Of the batch that took most.
  double residual = 0;  ///< The largest among the sources of |b - M x| / |b|, in double.
};

/// Solves M x = b for 12 sources, a batch at a time, in single precision with refinement in double.
class PropagatorSolver {
 public:
  /// `settings` is the `solver` section.
  PropagatorSolver(const Node& settings, const Sites& sites, int width, std::uint64_t seed);

  /// Forgets the multigrid set-up, as the gauge field has changed.
  void forget() { hierarchy_.forget(); }

  /// `sources` serve each spin in turn, and x is a field of all 12. Throws `numerical_error` if the residual
  /// cannot be reached.
  SolveReport solve(const GaugeField& field, const Quark& quark, const Buffer<ColourMatrix>& sources,
                    const Buffer<Wide>& x, const Witness& witness);

 private:
  class Attempt;

  Node settings_;
  const Sites& sites_;
  int width_;
  Hierarchy hierarchy_;
};

}  // namespace karpos::lattice
