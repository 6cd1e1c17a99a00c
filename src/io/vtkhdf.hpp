#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "io/hdf5.hpp"

namespace karpos {

/// Fields on a uniform grid. Arrays have the shape [z, y, x] or [z, y, x, components].
struct GridSnapshot {
  std::array<std::int64_t, 3> cells{};  ///< One fewer than the points; 0 along a flat axis.
  std::array<double, 3> origin{}, spacing{};
  std::vector<Array> point_data, cell_data;
};

/// Values at points that lie anywhere. Arrays have the shape [points] or [points, components].
struct ParticleSnapshot {
  Array positions;
  std::vector<Array> point_data;
};

/// Adds the group that ParaView reads as image data, or as polygonal data with a vertex at each point.
void write_vtkhdf(Hdf5File& file, const GridSnapshot& snapshot);
void write_vtkhdf(Hdf5File& file, const ParticleSnapshot& snapshot, const Communicator& ranks);

}  // namespace karpos
