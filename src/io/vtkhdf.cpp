#include "io/vtkhdf.hpp"

namespace karpos {

void write_vtkhdf(Hdf5File& file, const GridSnapshot& snapshot) {
  const std::string root = "/VTKHDF";
  const auto& cells = snapshot.cells;
  file.add_group(root);
  file.set_attribute(root, "Version", Shape{2, 0});
  file.set_attribute(root, "Type", "ImageData");
  file.set_attribute(root, "WholeExtent", Shape{0, cells[0], 0, cells[1], 0, cells[2]});
  file.set_attribute(root, "Origin", snapshot.origin);
  file.set_attribute(root, "Spacing", snapshot.spacing);
  file.set_attribute(root, "Direction", std::array<double, 9>{1, 0, 0, 0, 1, 0, 0, 0, 1});
  file.add_group(root + "/PointData");
  file.add_group(root + "/CellData");
  for (const Array& array : snapshot.point_data) file.write(root + "/PointData", array);
  for (const Array& array : snapshot.cell_data) file.write(root + "/CellData", array);
}

}  // namespace karpos
