#include "md/space/domain.hpp"

#include <bit>

namespace karpos::md {
namespace {

/// Makes room, and keeps the values.
template <class Value>
void grow(Buffer<Value>& buffer, const char* label, std::size_t count) {
  if (buffer.size() >= count) return;
  const Buffer<Value> old = buffer;
  make_room(buffer, label, count);
  copy_bytes(buffer.data(), old.data(), old.size() * sizeof(Value));
}

void grow_for_visitors(Atoms& atoms, int count) {
  grow(atoms.index, "md::index", count);
  grow(atoms.position, "md::position", count);
  grow(atoms.anchor, "md::anchor", count);
}

void grow_for_travellers(Atoms& atoms, int count) {
  grow_for_visitors(atoms, count);
  grow(atoms.velocity, "md::velocity", count);
  grow(atoms.descent, "md::descent", count);
  grow(atoms.image, "md::image", count);
}

void append(Atoms& atoms, const std::vector<Traveller>& travellers) {
  const auto arrived = copy_of("md::arrivals", travellers.data(), travellers.size());
  grow_for_travellers(atoms, atoms.own + arrived.extent_int(0));
  for_each_index(
      "md::append", arrived.extent_int(0),
      KOKKOS_LAMBDA(int item) { atoms.put(atoms.own + item, arrived(item)); });
  atoms.own += arrived.extent_int(0);
}

void wrap_and_anchor(const Atoms& atoms) {
  for_each_index(
      "md::wrap", atoms.own, KOKKOS_LAMBDA(int atom) {
        const Vec position = atoms.position(atom), fractions = fractions_of(position, atoms.lengths);
        const Vec turns{::floor(fractions.x), ::floor(fractions.y), ::floor(fractions.z)};
        const Vec wrapped = position - turns * atoms.lengths;
        atoms.anchor(atom) = wrapped;
        if (dot(turns, turns) == 0) return;
        atoms.position(atom) = wrapped;
        atoms.image(atom) = atoms.image(atom) + turns.as<int>();
      });
}

/// Sends away the atoms of other blocks. Those that come take their places.
void migrate(Atoms& atoms, const Blocks& blocks, const Communicator& ranks) {
  const int own_rank = ranks.rank();
  const Vec *const anchors = atoms.anchor.data(), lengths = atoms.anchor_lengths;
  const auto owner = KOKKOS_LAMBDA(int atom) { return blocks.owner(fractions_of(anchors[atom], lengths)); };
  const auto leaving = indices_where(
      "md::find_leavers", atoms.own, KOKKOS_LAMBDA(int atom) { return owner(atom) != own_rank; });
  const int leavers = leaving.extent_int(0);
  const auto owners = allocate<int>("md::owners", leavers);
  const auto parcels = allocate<Traveller>("md::leavers", leavers);
  for_each_index(
      "md::pack_leavers", leavers, KOKKOS_LAMBDA(int leaver) {
        owners(leaver) = owner(leaving(leaver));
        parcels(leaver) = atoms.get(leaving(leaver));
      });
  const auto host_owners = to_host(owners);
  const auto host_parcels = to_host(parcels);
  std::vector<std::vector<Traveller>> outgoing(ranks.size());
  for (int leaver = 0; leaver < leavers; ++leaver)
    outgoing[host_owners[leaver]].push_back(host_parcels[leaver]);
  for (const auto& arrived : ranks.all_to_all(std::move(outgoing))) append(atoms, arrived);

  // The atoms that stay at the end of the list fill the gaps.
  const auto gaps = to_host(leaving);
  std::vector<int> fillers;
  for (int atom = atoms.own - leavers; atom < atoms.own; ++atom) {
    if (!std::binary_search(gaps.begin(), gaps.end(), atom)) fillers.push_back(atom);
  }
  const auto moved = copy_of("md::fillers", fillers.data(), fillers.size());
  for_each_index(
      "md::fill_gaps", moved.extent_int(0),
      KOKKOS_LAMBDA(int gap) { atoms.put(leaving(gap), atoms.get(moved(gap))); });
  atoms.own -= leavers;
}

void count_into(const Cells& cells, const Atoms& atoms, CellSort& sorter) {
  CellKey* const keys = sorter.keys(atoms.own);
  for_each_index(
      "md::atom_keys", atoms.own,
      KOKKOS_LAMBDA(int atom) { keys[atom] = cells.key(atoms.anchor(atom), atoms.index(atom)); });
  sorter.count(cells, atoms.own, 1);
}

void reorder(Atoms& atoms, Atoms& unsorted, const int* order, const Species& species) {
  std::swap(atoms.index, unsorted.index);
  std::swap(atoms.position, unsorted.position);
  std::swap(atoms.anchor, unsorted.anchor);
  std::swap(atoms.velocity, unsorted.velocity);
  std::swap(atoms.descent, unsorted.descent);
  std::swap(atoms.image, unsorted.image);
  grow_for_travellers(atoms, atoms.own);
  make_room(atoms.force, "md::force", atoms.own);
  make_room(atoms.mass, "md::mass", atoms.own);
  for_each_index(
      "md::reorder", atoms.own, KOKKOS_LAMBDA(int atom) {
        const Traveller traveller = unsorted.get(order[atom]);
        atoms.put(atom, traveller);
        atoms.mass(atom) = species.mass_of_type(species.type(traveller.index));
      });
}

Buffer<Traveller> packed(const Atoms& atoms) {
  auto travellers = allocate<Traveller>("md::travellers", atoms.own);
  for_each_index(
      "md::pack", atoms.own, KOKKOS_LAMBDA(int atom) { travellers(atom) = atoms.get(atom); });
  return travellers;
}

/// The mean over atoms of the density in a stretch of column around them.
double crowding(const Cells& cells, const int* offsets, Tally& tally) {
  const int layers = cells.counts.z, stretch = std::min(layers, 6);
  const double inverse_volume = 1 / (stretch * volume(cells.size));
  tally.add(
      "md::crowding", cells.counts.x * cells.counts.y, std::array{0, 1},
      KOKKOS_LAMBDA(int column, double* sums) {
        const int* const own = offsets + column * (layers + 1);
        for (int layer = 0; layer + stretch <= layers; ++layer) {
          const double count = own[layer + stretch] - own[layer];
          sums[0] += count;
          sums[1] += count * count * inverse_volume;
        }
      });
  const auto sums = tally.collect();
  return sums[1] / sums[0];
}

/// For each other rank, the atoms that are within reach of its block.
std::vector<std::vector<int>> visiting_lists(const Atoms& atoms, const Blocks& blocks, double reach,
                                             const Communicator& ranks) {
  const Vec depth = same_on_all_axes(reach) / atoms.anchor_lengths;
  const auto near = allocate<Vector<std::uint64_t>>("md::near_parts", atoms.own);
  const auto bordering = indices_where(
      "md::find_borders", atoms.own, KOKKOS_LAMBDA(int atom) {
        const auto parts = near(atom) =
            blocks.parts_near(fractions_of(atoms.anchor(atom), atoms.anchor_lengths), depth);
        return ((parts.x & (parts.x - 1)) | (parts.y & (parts.y - 1)) | (parts.z & (parts.z - 1))) != 0;
      });
  const auto chosen = allocate<Vector<std::uint64_t>>("md::border_parts", bordering.size());
  gather(near.data(), bordering, chosen.data());
  const auto border_atoms = to_host(bordering);
  const auto border_parts = to_host(chosen);
  std::vector<std::vector<int>> lists(ranks.size());
  for (std::size_t item = 0; item < border_atoms.size(); ++item) {
    for (std::uint64_t x = border_parts[item].x; x != 0; x &= x - 1) {
      for (std::uint64_t y = border_parts[item].y; y != 0; y &= y - 1) {
        for (std::uint64_t z = border_parts[item].z; z != 0; z &= z - 1) {
          const int rank = blocks.rank_of({std::countr_zero(x), std::countr_zero(y), std::countr_zero(z)});
          if (rank != ranks.rank()) lists[rank].push_back(border_atoms[item]);
        }
      }
    }
  }
  return lists;
}

}  // namespace

Domain::Domain(const Communicator& ranks, Species species, const Vec& lengths, double reach)
    : ranks_(ranks),
      species_(std::move(species)),
      parts_(choose_parts(lengths, reach, ranks.size())),
      device_cuts_("md::cuts", parts_.x + parts_.y + parts_.z + 3),
      places_("md::places", species_.type.size()),
      tally_(ranks, 2) {}

void Domain::settle(Atoms& atoms, bool balances) {
  wrap_and_anchor(atoms);
  atoms.anchor_lengths = atoms.lengths;
  distribute(atoms, balances);
}

void Domain::adopt(Atoms& atoms, const std::vector<Traveller>& share) {
  atoms.own = 0;
  append(atoms, share);
  // Cuts from a run on other ranks are of no use.
  const auto ends_at = [&](std::size_t place) { return cuts_[place] == 1; };
  const bool fits =
      cuts_.size() == device_cuts_.size() && ends_at(parts_.x) && ends_at(parts_.x + parts_.y + 1);
  if (fits) copy_bytes(device_cuts_.data(), cuts_.data(), cuts_.size() * sizeof(double));
  distribute(atoms, !fits);
}

void Domain::distribute(Atoms& atoms, bool balances) {
  const Vec lengths = atoms.anchor_lengths;
  if (balances) {
    cuts_ = balanced_cuts(parts_, atoms.anchor.data(), atoms.own, lengths, ranks_);
    copy_bytes(device_cuts_.data(), cuts_.data(), cuts_.size() * sizeof(double));
  }
  if (ranks_.size() > 1) migrate(atoms, blocks(), ranks_);
  atoms.count = atoms.own;
  // Where atoms fill little of the box, cells for the mean density are too coarse to sort in, or to measure
  // with.
  density_ = species_.type.extent_int(0) / volume(lengths);
  for (double assumed = 0; density_ > 3 * assumed;) {
    assumed = density_;
    const Cells cells = Cells::over(block(lengths), assumed, 16, atoms.own);
    count_into(cells, atoms, sorter_);
    density_ = std::max(assumed, crowding(cells, sorter_.offsets(), tally_));
  }
  sorter_.arrange(atoms.own);
  reorder(atoms, unsorted_, sorter_.order(), species_);
}

void Domain::invite(Atoms& atoms, double reach) {
  if (ranks_.size() > 1) visits_ = Shipment(ranks_, visiting_lists(atoms, blocks(), reach, ranks_));
  atoms.count = atoms.own + visits_.arrivals();
  grow_for_visitors(atoms, atoms.count);
  visits_.send(atoms.index.data(), atoms.index.data() + atoms.own);
  visits_.send(atoms.anchor.data(), atoms.anchor.data() + atoms.own);
  const int* const index = atoms.index.data();
  int* const places = places_.data();
  for_each_index(
      "md::note_places", atoms.count, KOKKOS_LAMBDA(int atom) { places[index[atom]] = atom; });
}

Region Domain::block(const Vec& lengths) const {
  const Blocks on_host{parts_, cuts_.data()};
  const Vector<int> part = on_host.part_of(ranks_.rank());
  Region region{};
  for (int axis = 0; axis < 3; ++axis) {
    region.low[axis] = (on_host.cuts_of(axis)[part[axis]] - 0.5) * lengths[axis];
    region.high[axis] = (on_host.cuts_of(axis)[part[axis] + 1] - 0.5) * lengths[axis];
  }
  return region;
}

std::vector<Traveller> Domain::travellers(const Atoms& atoms) {
  unsorted_ = {};  // makes room
  return by_index(atoms, packed(atoms).data());
}

}  // namespace karpos::md
