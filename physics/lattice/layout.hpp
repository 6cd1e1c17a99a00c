#pragma once

#include <array>
#include <optional>
#include <vector>

#include "parallel/communicator.hpp"

namespace karpos::lattice {

/// Along x, y, z and t.
using Coordinates = std::array<int, 4>;

inline std::int64_t volume_of(const Coordinates& extents) {
  return std::int64_t{extents[0]} * extents[1] * extents[2] * extents[3];
}

/// Calls `visit(site)` for each site of a box, x fastest.
template <class Visit>
void for_each_site(const Coordinates& low, const Coordinates& size, const Visit& visit) {
  Coordinates site{};
  for (site[3] = low[3]; site[3] < low[3] + size[3]; ++site[3]) {
    for (site[2] = low[2]; site[2] < low[2] + size[2]; ++site[2]) {
      for (site[1] = low[1]; site[1] < low[1] + size[1]; ++site[1]) {
        for (site[0] = low[0]; site[0] < low[0] + size[0]; ++site[0]) visit(site);
      }
    }
  }
}

/// A periodic lattice, cut into one box for each rank.
struct Layout {
  Communicator ranks;
  Coordinates extents{};
  std::array<std::vector<int>, 4> cuts;  ///< Where the parts of each axis start, and then its extent.
  Coordinates low{}, size{};             ///< This rank's box.

  /// With `parts` along each axis, or else those that leave the least surface. Cuts fall on multiples of 4
  /// where they can.
  Layout(Communicator all, const Coordinates& sites, const std::optional<Coordinates>& parts);

  /// The lattice of blocks of this size, which must divide the cuts.
  Layout coarsened(const Coordinates& block) const;
  bool has_whole_blocks(int axis, int length) const;

  bool is_split(int axis) const { return cuts[axis].size() > 2; }
  bool has_even_extents() const { return (extents[0] | extents[1] | extents[2] | extents[3]) % 2 == 0; }
  Coordinates wrapped(Coordinates site) const;
  int owner(const Coordinates& site) const;

  /// A site's place on the whole lattice, and in its rank's box; x is fastest.
  int global_number(const Coordinates& site) const;
  int local_number(const Coordinates& site) const;

 private:
  void find_box();
};

/// Asks the ranks for some of their sites.
struct Requests {
  std::vector<std::vector<Coordinates>> taken;  ///< What each rank wants of this one.
  std::vector<int> arrival;  ///< For each site that was asked for, its place among those that arrive.

  Requests(const Layout& layout, const std::vector<Coordinates>& wanted);

  /// The lists for a `Shipment`.
  template <class Place>
  std::vector<std::vector<int>> places(const Place& place) const {
    std::vector<std::vector<int>> lists(taken.size());
    for (std::size_t rank = 0; rank < taken.size(); ++rank) {
      for (const Coordinates& site : taken[rank]) lists[rank].push_back(place(site));
    }
    return lists;
  }
};

}  // namespace karpos::lattice
