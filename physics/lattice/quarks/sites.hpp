#pragma once

#include "lattice/layout.hpp"
#include "parallel/shipment.hpp"

namespace karpos::lattice {

/// Directions 0 to 3 go down along the axes, and 4 to 7 up.
inline constexpr int directions = 8;

/// A rank's sites on one level, in the order of quark fields. They form two parts, the even and the odd ones,
/// or a single part if some extent is odd.
class Sites {
 public:
  explicit Sites(Layout given);

  Layout layout;
  int parts;

  int count(int part) const { return first_[part + 1] - first_[part]; }
  int total() const { return first_[parts]; }

  /// How many sites of a part, which come first in it, have no neighbour on another rank.
  int inner(int part) const { return inner_[part]; }

  /// Where a part starts in arrays over all sites.
  int first(int part) const { return first_[part]; }

  /// The part that the neighbours of a part are in.
  int opposite(int part) const { return parts - 1 - part; }
  int part_of(const Coordinates& site) const { return (site[0] + site[1] + site[2] + site[3]) % parts; }

  /// For all sites.
  const std::vector<Coordinates>& coordinates() const { return coordinates_; }
  int place_of(const Coordinates& site) const { return place_of_local_[layout.local_number(site)]; }
  const int* local_numbers() const { return local_numbers_.data(); }

  /// For each direction, a place in the opposite part. Ghosts follow the rank's own.
  struct alignas(16) Neighbours {
    int place[directions];
  };
  const Neighbours* neighbours(int part) const { return neighbours_[part].data(); }
  const Shipment& ghosts(int part) const { return ghosts_[part]; }

 private:
  std::array<int, 3> first_{};
  std::array<int, 2> inner_{};
  std::vector<Coordinates> coordinates_;
  std::vector<int> place_of_local_;
  Buffer<int> local_numbers_;
  std::array<Buffer<Neighbours>, 2> neighbours_;
  std::array<Shipment, 2> ghosts_;
};

}  // namespace karpos::lattice
