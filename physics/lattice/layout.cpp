#include "lattice/layout.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "base/text.hpp"

namespace karpos::lattice {
namespace {

std::vector<int> cuts_of(int extent, int parts) {
  int grain = 4;
  while (grain > 1 && (extent % grain != 0 || extent / grain < parts)) grain /= 2;
  std::vector<int> cuts;
  for (int part = 0; part <= parts; ++part) cuts.push_back(extent / grain * part / parts * grain);
  return cuts;
}

Coordinates choose_parts(const Coordinates& extents, int ranks) {
  std::optional<Coordinates> best;
  double least = std::numeric_limits<double>::infinity();
  const Coordinates most{std::min(extents[0], ranks), std::min(extents[1], ranks),
                         std::min(extents[2], ranks), 1};
  for_each_site({1, 1, 1, 1}, most, [&](Coordinates parts) {
    parts[3] = static_cast<int>(ranks / volume_of(parts));
    if (volume_of(parts) != ranks || parts[3] > extents[3]) return;
    double cost = 1;
    for (int axis = 0; axis < 4; ++axis) {
      auto lengths = cuts_of(extents[axis], parts[axis]);
      std::adjacent_difference(lengths.begin(), lengths.end(), lengths.begin());
      cost *= std::ranges::max(lengths) + (parts[axis] > 1 ? 1 : 0);
      // Multigrid needs whole blocks.
      for (const int block : {2, 4}) {
        const bool is_whole = std::ranges::all_of(lengths, [&](int length) { return length % block == 0; });
        if (!is_whole && extents[axis] % block == 0) cost *= block == 2 ? 2.5 : 1.2;
      }
    }
    if (cost < least) std::tie(least, best) = std::pair(cost, parts);
  });
  if (!best)
    throw input_error(text("a lattice of ", join(extents, " x "), " cannot be cut among ", ranks, " ranks"));
  return *best;
}

}  // namespace

Layout::Layout(Communicator all, const Coordinates& sites, const std::optional<Coordinates>& parts)
    : ranks(std::move(all)), extents(sites) {
  const Coordinates counts = parts ? *parts : choose_parts(extents, ranks.size());
  for (int axis = 0; axis < 4; ++axis) {
    if (volume_of(counts) != ranks.size() || counts[axis] > extents[axis]) {
      throw input_error(text("'ranks' cuts the lattice of ", join(extents, " x "), " into ",
                             join(counts, " x "), " parts, which does not suit ",
                             counted(ranks.size(), "rank")));
    }
    cuts[axis] = cuts_of(extents[axis], counts[axis]);
  }
  find_box();
}

void Layout::find_box() {
  for (int axis = 0, rest = ranks.rank(); axis < 4; ++axis) {
    const int parts = static_cast<int>(cuts[axis].size()) - 1, part = rest % parts;
    rest /= parts;
    low[axis] = cuts[axis][part];
    size[axis] = cuts[axis][part + 1] - low[axis];
  }
}

bool Layout::has_whole_blocks(int axis, int length) const {
  return std::ranges::all_of(cuts[axis], [&](int cut) { return cut % length == 0; });
}

Layout Layout::coarsened(const Coordinates& block) const {
  Layout coarse = *this;
  for (int axis = 0; axis < 4; ++axis) {
    coarse.extents[axis] /= block[axis];
    for (int& cut : coarse.cuts[axis]) cut /= block[axis];
  }
  coarse.find_box();
  return coarse;
}

Coordinates Layout::wrapped(Coordinates site) const {
  for (int axis = 0; axis < 4; ++axis) site[axis] = (site[axis] + extents[axis]) % extents[axis];
  return site;
}

int Layout::owner(const Coordinates& site) const {
  int rank = 0;
  for (int axis = 3; axis >= 0; --axis) {
    rank = rank * (static_cast<int>(cuts[axis].size()) - 1) +
           static_cast<int>(std::ranges::upper_bound(cuts[axis], site[axis]) - cuts[axis].begin() - 1);
  }
  return rank;
}

int Layout::global_number(const Coordinates& site) const {
  return site[0] + extents[0] * (site[1] + extents[1] * (site[2] + extents[2] * site[3]));
}

int Layout::local_number(const Coordinates& site) const {
  int number = 0;
  for (int axis = 3; axis >= 0; --axis) number = number * size[axis] + site[axis] - low[axis];
  return number;
}

Requests::Requests(const Layout& layout, const std::vector<Coordinates>& wanted) {
  std::vector<std::vector<Coordinates>> by_owner(layout.ranks.size());
  for (const Coordinates& site : wanted) by_owner[layout.owner(site)].push_back(site);
  std::vector<int> next{0};
  for (const auto& sites : by_owner) next.push_back(next.back() + static_cast<int>(sites.size()));
  for (const Coordinates& site : wanted) arrival.push_back(next[layout.owner(site)]++);
  taken = layout.ranks.all_to_all(std::move(by_owner));
}

}  // namespace karpos::lattice
