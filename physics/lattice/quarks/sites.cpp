#include "lattice/quarks/sites.hpp"

namespace karpos::lattice {

Sites::Sites(Layout given) : layout(std::move(given)), parts(layout.has_even_extents() ? 2 : 1) {
  for_each_site(layout.low, layout.size, [&](const Coordinates& site) { coordinates_.push_back(site); });
  // Narrow bundles of rows, each followed through time, keep a site's neighbours in the cache.
  const auto bundle = [&](const Coordinates& site) {
    return std::array{part_of(site), site[2] / 4, site[1] / 4};
  };
  std::stable_sort(coordinates_.begin(), coordinates_.end(),
                   [&](const auto& a, const auto& b) { return bundle(a) < bundle(b); });
  std::vector<int> local_numbers;
  place_of_local_.resize(coordinates_.size());
  for (const Coordinates& site : coordinates_) {
    place_of_local_[layout.local_number(site)] = static_cast<int>(local_numbers.size());
    local_numbers.push_back(layout.local_number(site));
    first_[part_of(site) + 1] = static_cast<int>(local_numbers.size());
  }
  first_[2] = std::max(first_[2], first_[1]);
  local_numbers_ = to_device("lattice::local_numbers", local_numbers);

  for (int part = 0; part < parts; ++part) {
    const auto place_in_part = [&](const Coordinates& site) {
      return place_of(site) - first(opposite(part));
    };
    std::vector<int> table, foreign;
    std::vector<Coordinates> wanted;
    for (int entry = 0; entry < count(part) * directions; ++entry) {
      Coordinates site = coordinates_[first(part) + entry / directions];
      site[entry % 4] += entry % directions < 4 ? -1 : 1;
      site = layout.wrapped(site);
      const bool is_own = layout.owner(site) == layout.ranks.rank();
      table.push_back(is_own ? place_in_part(site) : 0);
      if (is_own) continue;
      wanted.push_back(site);
      foreign.push_back(entry);
    }
    const Requests requests(layout, wanted);
    for (std::size_t item = 0; item < foreign.size(); ++item)
      table[foreign[item]] = count(opposite(part)) + requests.arrival[item];
    neighbours_[part] = to_device("lattice::neighbours", table);
    ghosts_[part] = Shipment(layout.ranks, requests.places(place_in_part));
  }
}

}  // namespace karpos::lattice
