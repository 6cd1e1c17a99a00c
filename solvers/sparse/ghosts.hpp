#pragma once

#include "parallel/shipment.hpp"
#include "solvers/partition.hpp"

namespace karpos::solvers {

/// The entries of other ranks that this one needs, and the traffic that brings them.
class Ghosts {
 public:
  Ghosts() = default;

  /// `indices` are global and rising.
  Ghosts(const Partition& partition, std::vector<int> indices);

  int count() const { return static_cast<int>(indices_.size()); }
  const std::vector<int>& indices() const { return indices_; }

  /// For each rank, the local indices of the entries that it takes from this one.
  const std::vector<std::vector<int>>& taken() const { return taken_; }

  /// Both pointers are to device memory, which holds `width` values for each index.
  template <class Value>
  void fill(const Value* own, Value* ghosts, int width = 1) const {
    shipment_.send(own, ghosts, width);
  }

  /// For an array that ends with the ghosts.
  template <class Value>
  void fill(const Buffer<Value>& all, int width = 1) const {
    fill(all.data(), all.data() + all.size() - std::size_t{1} * count() * width, width);
  }

 private:
  std::vector<int> indices_;
  std::vector<std::vector<int>> taken_;
  Shipment shipment_;
};

/// Turns global indices into local ones: the rank's own count from 0, and the ghosts follow. Negative ones
/// stay.
Ghosts make_local(const Buffer<int>& indices, const Partition& partition);

/// The way back, on the device.
struct GlobalIndex {
  int first, own;
  Buffer<int> ghosts;

  GlobalIndex(const Partition& partition, const std::vector<int>& ghost_indices)
      : first(partition.first()),
        own(partition.own()),
        ghosts(copy_of("ghosts", ghost_indices.data(), ghost_indices.size())) {}

  KARPOS_INLINE int operator()(int local) const { return local < own ? first + local : ghosts(local - own); }
};

void sort_and_drop_repeats(std::vector<int>& values);

}  // namespace karpos::solvers
