#pragma once

#include "parallel/block.hpp"
#include "parallel/shipment.hpp"

namespace karpos::convolution {

/// Trades a rank's rows of all waves for all rows of its share of the waves, and back. Either way the order
/// is [wave][component][z][y], and an entry has `entry_bytes`.
class Transposition {
 public:
  Transposition(const Block& block, const Communicator& ranks, int waves, int components, int entry_bytes);

  int own_waves() const { return own_waves_; }

  /// Room for the planes. On one rank the rows are the planes already.
  template <class Value>
  Buffer<Value> planes_for(const Buffer<Value>& rows) const {
    return is_alone_ ? rows : allocate<Value>("convolution::planes", arrived_.size() / sizeof(Value));
  }

  void to_planes(const void* rows, void* planes) const;
  void to_rows(void* planes, void* rows) const;

  /// Where a line's first wave arrives, and how far apart its waves are.
  struct Arrival {
    std::int64_t first, stride;
  };

 private:
  void reorder(void* planes, bool is_arriving) const;

  bool is_alone_;
  int own_waves_, entry_bytes_;
  Shipment shipment_;
  Buffer<Arrival> arrivals_;
  Buffer<std::byte> arrived_;
};

}  // namespace karpos::convolution
