#pragma once

#include "md/space/blocks.hpp"
#include "md/space/cells.hpp"
#include "parallel/block.hpp"
#include "parallel/shipment.hpp"
#include "parallel/tally.hpp"

namespace karpos::md {

/// Deals the atoms among the ranks. Which rank has an atom, and in which order, follows from the anchors and
/// the cuts alone, so a resumed run adds up its forces as an unbroken one does.
class Domain {
 public:
  Domain(const Communicator& ranks, Species species, const Vec& lengths, double reach);

  /// Wraps the atoms, anchors them where they are, and sends each to the rank whose block it is in.
  /// With `balances`, the cuts move first.
  void settle(Atoms& atoms, bool balances);

  /// The same for atoms from the host, which keep their anchors.
  void adopt(Atoms& atoms, const std::vector<Traveller>& share);

  /// Adds the visitors within `reach` of the block.
  void invite(Atoms& atoms, double reach);

  /// Brings the visitors' positions up to date.
  void refresh(const Atoms& atoms) const {
    visits_.send(atoms.position.data(), atoms.position.data() + atoms.own);
  }

  Region block(const Vec& lengths) const;

  /// The number density that the typical atom finds around it; above the mean where there is vapour.
  double density() const { return density_; }

  /// By index, where an atom is among `atoms`. It is stale for one that is not there.
  const int* places() const { return places_.data(); }

  /// For `State::numbers`.
  std::vector<double>& cuts() { return cuts_; }

  /// The indices that this rank writes to files.
  Interval share() const { return share_of(ranks_.rank()); }

  /// Values of the rank's own atoms, passed on so that each rank has those of its share, in order.
  template <class Value>
  std::vector<Value> by_index(const Atoms& atoms, const Value* values) const {
    const auto indices = to_host(atoms.index.data(), atoms.own);
    const auto copy = to_host(values, on_gpu ? atoms.own : 0);
    const Value* const readable = on_gpu ? copy.data() : values;
    const Axis all{.points = species_.type.extent_int(0), .parts = ranks_.size()};
    const Interval own = share();
    std::vector<Value> ordered(own.size());
    std::vector<std::vector<std::pair<int, Value>>> outgoing(ranks_.size());
    for (int atom = 0; atom < atoms.own; ++atom) {
      if (own.contains(indices[atom])) {
        ordered[indices[atom] - own.begin] = readable[atom];
      } else {
        outgoing[all.owner(indices[atom])].emplace_back(indices[atom], readable[atom]);
      }
    }
    for (const auto& arrived : ranks_.all_to_all(std::move(outgoing))) {
      for (const auto& [index, value] : arrived) ordered[index - own.begin] = value;
    }
    return ordered;
  }

  std::vector<Traveller> travellers(const Atoms& atoms);

 private:
  Interval share_of(int rank) const {
    return Interval::share(species_.type.extent_int(0), ranks_.size(), rank);
  }
  Blocks blocks() const { return {parts_, device_cuts_.data()}; }
  void distribute(Atoms& atoms, bool balances);

  Communicator ranks_;
  Species species_;
  Vector<int> parts_;
  std::vector<double> cuts_;
  Buffer<double> device_cuts_;
  Atoms unsorted_;  ///< Its arrays trade places with those of the atoms at each sort.
  Buffer<int> places_;
  CellSort sorter_;
  Shipment visits_;
  Tally tally_;
  double density_ = 0;
};

}  // namespace karpos::md
