#include "lattice/quarks/sites.hpp"

namespace karpos::lattice {
namespace {

/// Calls `visit(low, size)` for the pieces of a box, which are at most as large as `piece`.
template <class Visit>
void for_each_piece(const Coordinates& low, const Coordinates& size, const Coordinates& piece,
                    const Visit& visit) {
  Coordinates counts{};
  for (int axis = 0; axis < 4; ++axis) counts[axis] = divide_up(size[axis], piece[axis]);
  for_each_site({}, counts, [&](Coordinates corner) {
    Coordinates lengths{};
    for (int axis = 0; axis < 4; ++axis) {
      lengths[axis] = std::min(piece[axis], size[axis] - corner[axis] * piece[axis]);
      corner[axis] = low[axis] + corner[axis] * piece[axis];
    }
    visit(corner, lengths);
  });
}

/// Bundles of rows, each followed through time, keep a site's neighbours in the cache. A GPU goes through a
/// bundle in bricks, whose sites share neighbours in a multiprocessor's own cache.
template <class Visit>
void for_each_in_order(const Layout& layout, const Visit& visit) {
  const int across = on_gpu ? 16 : 4;
  const Coordinates bundle{layout.size[0], across, across, layout.size[3]},
      brick = on_gpu ? Coordinates{4, 4, 4, 2} : bundle;
  for_each_piece(layout.low, layout.size, bundle, [&](const Coordinates& low, const Coordinates& size) {
    for_each_piece(low, size, brick, [&](const Coordinates& corner, const Coordinates& lengths) {
      for_each_site(corner, lengths, visit);
    });
  });
}

bool is_on_border(const Layout& layout, const Coordinates& site) {
  for (int axis = 0; axis < 4; ++axis) {
    const int index = site[axis] - layout.low[axis];
    if (layout.size[axis] < layout.extents[axis] && (index == 0 || index == layout.size[axis] - 1))
      return true;
  }
  return false;
}

}  // namespace

Sites::Sites(Layout given) : layout(std::move(given)), parts(layout.has_even_extents() ? 2 : 1) {
  std::vector<int> local_numbers;
  place_of_local_.resize(volume_of(layout.size));
  for (int part = 0; part < 2; ++part) {
    for (const bool on_border : {false, true}) {
      if (on_border) inner_[part] = static_cast<int>(local_numbers.size()) - first_[part];
      if (on_border && layout.ranks.size() == 1) break;
      for_each_in_order(layout, [&](const Coordinates& site) {
        if (part_of(site) != part || is_on_border(layout, site) != on_border) return;
        place_of_local_[layout.local_number(site)] = static_cast<int>(local_numbers.size());
        local_numbers.push_back(layout.local_number(site));
        coordinates_.push_back(site);
      });
    }
    first_[part + 1] = static_cast<int>(local_numbers.size());
  }
  local_numbers_ = to_device("lattice::local_numbers", local_numbers);

  for (int part = 0; part < parts; ++part) {
    const auto place_in_part = [&](const Coordinates& site) {
      return place_of(site) - first(opposite(part));
    };
    std::vector<Neighbours> table(count(part));
    std::vector<int*> foreign;
    std::vector<Coordinates> wanted;
    for (int own = 0; own < count(part); ++own) {
      for (int direction = 0; direction < directions; ++direction) {
        const int axis = direction % 4, extent = layout.extents[axis];
        Coordinates site = coordinates_[first(part) + own];
        site[axis] = (site[axis] + (direction < 4 ? extent - 1 : 1)) % extent;
        if (site[axis] >= layout.low[axis] && site[axis] < layout.low[axis] + layout.size[axis]) {
          table[own].place[direction] = place_in_part(site);
        } else {
          wanted.push_back(site);
          foreign.push_back(&table[own].place[direction]);
        }
      }
    }
    const Requests requests(layout, wanted);
    for (std::size_t item = 0; item < foreign.size(); ++item)
      *foreign[item] = count(opposite(part)) + requests.arrival[item];
    neighbours_[part] = copy_of("lattice::neighbours", table.data(), table.size());
    ghosts_[part] = Shipment(layout.ranks, requests.places(place_in_part));
  }
}

}  // namespace karpos::lattice
