#pragma once

#include <vector>

#include "parallel/communicator.hpp"
#include "parallel/field.hpp"

namespace karpos {

/// Fills the ghost layers of fields of one layout, edges and corners included. Each layer comes from
/// the rank that owns it, so a block may be thinner than its halo.
template <class Real>
class Halo {
 public:
  Halo(const Block& block, const Layout& layout, const Communicator& ranks);

  /// Calls `meanwhile` once, while the layers of the last axis that has any are on their way. All other
  /// ghosts are filled by then.
  void exchange(const Field<Real>& field, const std::function<void()>& meanwhile = {}) const;

 private:
  /// Layer `from[n]` is copied to layer `to[n]`.
  struct Moves {
    Kokkos::View<int*> from, to;
  };

  /// The exchange along one axis. A layer is `shape[2]` runs of `shape[0] * shape[1]` adjacent values.
  struct Plan {
    Extent shape;
    std::int64_t layer_stride, run_stride;
    Moves within, packing, unpacking;
    Kokkos::View<Real*> outgoing, incoming;
    std::vector<Communicator::Message> sends, receives;
  };

  Plan make_plan(const Block& block, const Layout& layout, int axis) const;

  Communicator ranks_;
  std::vector<Plan> plans_;
};

extern template class Halo<float>;
extern template class Halo<double>;

}  // namespace karpos
