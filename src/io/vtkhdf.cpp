#include "io/vtkhdf.hpp"

#include <algorithm>
#include <numeric>

namespace karpos {
namespace {

/// The array without the axes that are not `kept`, each of which has one entry.
Array squeezed(const Array& array, const std::array<bool, 3>& kept) {
  const auto is_kept = [kept](std::size_t position) { return position >= 3 || kept[2 - position]; };
  const auto squeeze = [=](const Shape& full) {
    Shape fewer;
    for (std::size_t position = 0; position < full.size(); ++position) {
      if (is_kept(position)) fewer.push_back(full[position]);
    }
    return fewer;
  };
  const auto get = [=](const Box& piece, std::span<double> values) {
    Box full = array.owned;
    for (std::size_t position = 0, next = 0; position < full.count.size(); ++position) {
      if (!is_kept(position)) continue;
      full.first[position] = piece.first[next];
      full.count[position] = piece.count[next++];
    }
    array.get(full, values);
  };
  Box owned{squeeze(array.owned.first), squeeze(array.owned.count)};
  if (array.owned.size() == 0) owned.count.front() = 0;
  return {array.name, squeeze(array.shape), owned, array.is_single_precision, get};
}

/// `length` whole numbers that count up from `first`.
Array counting(const std::string& name, std::int64_t first, std::int64_t length, const Communicator& ranks) {
  const std::int64_t begin = length * ranks.rank() / ranks.size(),
                     end = length * (ranks.rank() + 1) / ranks.size();
  return {.name = name,
          .shape = {length},
          .owned = {{begin}, {end - begin}},
          .get =
              [first](const Box& piece, std::span<double> values) {
                std::iota(values.begin(), values.end(), static_cast<double>(first + piece.first[0]));
              },
          .is_whole = true};
}

const std::string root = "/VTKHDF";

void add_root(Hdf5File& file, const std::string& type) {
  file.add_group(root);
  file.set_attribute(root, "Version", Shape{2, 0});
  file.set_attribute(root, "Type", type);
  file.add_group(root + "/PointData");
  file.add_group(root + "/CellData");
}

}  // namespace

void write_vtkhdf(Hdf5File& file, const ParticleSnapshot& snapshot, const Communicator& ranks) {
  add_root(file, "PolyData");
  const std::int64_t points = snapshot.positions.shape.front();
  Array positions = snapshot.positions;
  positions.name = "Points";
  file.write(root, positions);
  file.write(root, counting("NumberOfPoints", points, 1, ranks));
  // VTK finds no points unless the other kinds of cell are there too.
  for (const std::string kind : {"/Vertices", "/Lines", "/Polygons", "/Strips"}) {
    const std::int64_t cells = kind == "/Vertices" ? points : 0;
    file.add_group(root + kind);
    file.write(root + kind, counting("NumberOfCells", cells, 1, ranks));
    file.write(root + kind, counting("NumberOfConnectivityIds", cells, 1, ranks));
    file.write(root + kind, counting("Connectivity", 0, cells, ranks));
    file.write(root + kind, counting("Offsets", 0, cells + 1, ranks));
  }
  for (const Array& array : snapshot.point_data) file.write(root + "/PointData", array);
}

void write_vtkhdf(Hdf5File& file, const GridSnapshot& snapshot) {
  // VTK reads a flat grid only if its flat axes come last and are missing from the arrays. So the axes
  // are put in that order, and `Direction` turns them back.
  std::array kept{snapshot.cells[0] > 0, snapshot.cells[1] > 0, snapshot.cells[2] > 0};
  if (!kept[1] && !kept[2]) kept[0] = true;
  std::array order{0, 1, 2};
  std::stable_partition(order.begin(), order.end(), [&](int axis) { return kept[axis]; });
  Shape extent;
  std::array<double, 3> spacing{};
  std::array<double, 9> direction{};
  for (int place = 0; place < 3; ++place) {
    extent.insert(extent.end(), {0, snapshot.cells[order[place]]});
    spacing[place] = snapshot.spacing[order[place]];
    direction[3 * order[place] + place] = 1;
  }

  add_root(file, "ImageData");
  file.set_attribute(root, "WholeExtent", extent);
  file.set_attribute(root, "Origin", snapshot.origin);
  file.set_attribute(root, "Spacing", spacing);
  file.set_attribute(root, "Direction", direction);
  for (const Array& array : snapshot.point_data) file.write(root + "/PointData", squeezed(array, kept));
  for (const Array& array : snapshot.cell_data) file.write(root + "/CellData", squeezed(array, kept));
}

}  // namespace karpos
