#include "md/space/domain.hpp"

#include <bit>

namespace karpos::md {
namespace {

/// Makes room, and keeps the values.
template <class Value>
void grow(Buffer<Value>& buffer, std::size_t count) {
  if (buffer.size() >= count) return;
  const Buffer<Value> old = buffer;
  make_room(buffer, old.label(), count);
  copy_bytes(buffer.data(), old.data(), old.size() * sizeof(Value));
}

void pack(const Atoms& atoms, Buffer<Traveller>& buffer, bool anchors_anew) {
  make_room(buffer, "md::travellers", atoms.own);
  Traveller* const travellers = buffer.data();
  for_each_index(
      "md::pack", atoms.own, KOKKOS_LAMBDA(int atom) {
        Traveller packed{atoms.position(atom), atoms.anchor(atom), atoms.velocity(atom),
                         atoms.descent(atom),  atoms.image(atom),  atoms.index(atom)};
        if (anchors_anew) {
          const Vec fractions = fractions_of(packed.position, atoms.lengths);
          const Vec turns{::floor(fractions.x), ::floor(fractions.y), ::floor(fractions.z)};
          packed.anchor = packed.position = packed.position - turns * atoms.lengths;
          packed.image = packed.image + turns.as<int>();
        }
        travellers[atom] = packed;
      });
}

/// Sends away the atoms of other blocks. Those that come take their places; returns the new count.
int migrate(Buffer<Traveller>& buffer, int count, const Blocks& blocks, const Vec& lengths,
            const Communicator& ranks) {
  const int own_rank = ranks.rank();
  const Traveller* const before = buffer.data();
  const auto owner = KOKKOS_LAMBDA(int atom) {
    return blocks.owner(fractions_of(before[atom].anchor, lengths));
  };
  const auto leaving = indices_where(
      "md::find_leavers", count, KOKKOS_LAMBDA(int atom) { return owner(atom) != own_rank; });
  const int leavers = leaving.extent_int(0);
  const auto owners = allocate<int>("md::owners", leavers);
  const auto parcels = allocate<Traveller>("md::leavers", leavers);
  for_each_index(
      "md::pack_leavers", leavers, KOKKOS_LAMBDA(int leaver) {
        owners(leaver) = owner(leaving(leaver));
        parcels(leaver) = before[leaving(leaver)];
      });
  const auto host_owners = to_host(owners);
  const auto host_parcels = to_host(parcels);
  std::vector<std::vector<Traveller>> outgoing(ranks.size());
  for (int leaver = 0; leaver < leavers; ++leaver)
    outgoing[host_owners[leaver]].push_back(host_parcels[leaver]);
  for (const auto& arrived : ranks.all_to_all(std::move(outgoing))) {
    grow(buffer, count + arrived.size());
    copy_bytes(buffer.data() + count, arrived.data(), arrived.size() * sizeof(Traveller));
    count += static_cast<int>(arrived.size());
  }

  // The atoms that stay at the end of the list fill the gaps.
  const auto gaps = to_host(leaving);
  std::vector<int> fillers;
  for (int atom = count - leavers; atom < count; ++atom) {
    if (!std::binary_search(gaps.begin(), gaps.end(), atom)) fillers.push_back(atom);
  }
  const auto moved = copy_of("md::fillers", fillers.data(), fillers.size());
  Traveller* const after = buffer.data();
  for_each_index(
      "md::fill_gaps", moved.extent_int(0),
      KOKKOS_LAMBDA(int gap) { after[leaving(gap)] = after[moved(gap)]; });
  return count - leavers;
}

void count_into(const Cells& cells, const Traveller* travellers, int count, CellSort& sorter) {
  CellKey* const keys = sorter.keys(count);
  for_each_index(
      "md::atom_keys", count,
      KOKKOS_LAMBDA(int atom) { keys[atom] = cells.key(travellers[atom].anchor, travellers[atom].index); });
  sorter.count(cells, count, 1);
}

void unpack(const Traveller* travellers, const int* order, const Species& species, Atoms& atoms) {
  // No buffer is empty, so that each has a label to keep when it grows.
  const int room = atoms.own + 1;
  make_room(atoms.index, "md::index", room);
  make_room(atoms.position, "md::position", room);
  make_room(atoms.anchor, "md::anchor", room);
  make_room(atoms.velocity, "md::velocity", room);
  make_room(atoms.force, "md::force", room);
  make_room(atoms.descent, "md::descent", room);
  make_room(atoms.image, "md::image", room);
  make_room(atoms.mass, "md::mass", room);
  for_each_index(
      "md::unpack", atoms.own, KOKKOS_LAMBDA(int atom) {
        const Traveller packed = travellers[order[atom]];
        atoms.index(atom) = packed.index;
        atoms.position(atom) = packed.position;
        atoms.anchor(atom) = packed.anchor;
        atoms.velocity(atom) = packed.velocity;
        atoms.descent(atom) = packed.descent;
        atoms.image(atom) = packed.image;
        atoms.mass(atom) = species.mass_of_type(species.type(packed.index));
      });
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
  pack(atoms, travellers_, true);
  atoms.anchor_lengths = atoms.lengths;
  distribute(atoms, atoms.own, balances);
}

void Domain::adopt(Atoms& atoms, const std::vector<Traveller>& share) {
  travellers_ = copy_of("md::travellers", share.data(), share.size());
  // Cuts from a run on other ranks are of no use.
  const auto ends_at = [&](std::size_t place) { return cuts_[place] == 1; };
  const bool fits =
      cuts_.size() == device_cuts_.size() && ends_at(parts_.x) && ends_at(parts_.x + parts_.y + 1);
  if (fits) copy_bytes(device_cuts_.data(), cuts_.data(), cuts_.size() * sizeof(double));
  distribute(atoms, static_cast<int>(share.size()), !fits);
}

void Domain::distribute(Atoms& atoms, int count, bool balances) {
  const Vec lengths = atoms.anchor_lengths;
  if (balances) {
    cuts_ = balanced_cuts(parts_, travellers_.data(), count, lengths, ranks_);
    copy_bytes(device_cuts_.data(), cuts_.data(), cuts_.size() * sizeof(double));
  }
  if (ranks_.size() > 1) count = migrate(travellers_, count, blocks(), lengths, ranks_);
  atoms.own = atoms.count = count;
  // Where atoms fill little of the box, cells for the mean density are too coarse to sort in, or to measure
  // with.
  density_ = species_.type.extent_int(0) / volume(lengths);
  for (double assumed = 0; density_ > 3 * assumed;) {
    assumed = density_;
    const Cells cells = Cells::over(block(lengths), assumed, 16, count);
    count_into(cells, travellers_.data(), count, sorter_);
    density_ = std::max(assumed, crowding(cells, sorter_.offsets(), tally_));
  }
  sorter_.arrange(count);
  unpack(travellers_.data(), sorter_.order(), species_, atoms);
}

void Domain::invite(Atoms& atoms, double reach) {
  if (ranks_.size() > 1) visits_ = Shipment(ranks_, visiting_lists(atoms, blocks(), reach, ranks_));
  atoms.count = atoms.own + visits_.arrivals();
  grow(atoms.index, atoms.count);
  grow(atoms.position, atoms.count);
  grow(atoms.anchor, atoms.count);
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
  pack(atoms, travellers_, false);
  return by_index(atoms, travellers_.data());
}

}  // namespace karpos::md
