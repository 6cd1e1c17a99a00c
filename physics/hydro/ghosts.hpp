#pragma once

#include <vector>

#include "hydro/region.hpp"

namespace karpos::hydro {

/// The two ghost layers past each end of the domain, for one quantity along one axis.
struct GhostRule {
  /// A ghost is `factor` times its source, plus `offset`.
  struct Side {
    enum class Kind { none, mirror, nearest } kind = Kind::none;
    double factor = 1, offset = 0;
  };

  int points;  ///< In the domain.
  Side lower, upper;
  /// A mirror maps index g to `lower_sum` - g or to `upper_sum` - g.
  int lower_sum = -1, upper_sum = 2 * points - 1;
};

/// Fills the ghosts of some slabs that lie in a region. A corner takes the rules of its axes in turn.
template <int D>
class Ghosts {
 public:
  struct Copy {
    Slab slab;
    int target, source;
    double factor, offset;
  };

  /// All copies into one slab. Those that are not used have no target in the region.
  struct Rules {
    Copy copies[D][4];
  };

  Ghosts(const Region& region, const Block& block) : region_(region), block_(block) {}

  void add(const Slab& slab, int axis, const GhostRule& rule);

  /// On all threads.
  void fill();

  /// On the calling CPU thread, as a march reaches a layer: the ghosts within it, and the ghost layers
  /// for which it is the later of source and target.
  void fill_layer(int layer) const;

 private:
  void fill_within(int layer) const;
  std::vector<Rules> rules_by_slab() const;

  Region region_;
  Block block_;
  std::array<std::vector<Copy>, D> copies_;
  Kokkos::View<Rules*> on_device_;
};

extern template class Ghosts<2>;
extern template class Ghosts<3>;

}  // namespace karpos::hydro
