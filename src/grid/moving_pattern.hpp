#pragma once

#include "config/formula_parts.hpp"
#include "grid/transfer.hpp"

namespace karpos {

/// `sample` for an expression that is wanted at time after time. Its parts in space stay on the device, and a
/// kernel combines them with those in time. One that has no `Recipe` is worked out on the host.
class MovingPattern {
 public:
  MovingPattern(Node expression, const Mesh& mesh);

  template <class Real>
  void sample(double time, double scale, const Field<Real>& field, int component) const;

 private:
  Node source_;
  Mesh mesh_;
  std::optional<Recipe> recipe_;

  /// These have one point along an axis that they do not vary along. A part in time has none.
  std::vector<Field<double>> parts_;
  Field<double> whole_;
  Extent distinct_{};
  Kokkos::View<int> has_overflowed_;
};

}  // namespace karpos
