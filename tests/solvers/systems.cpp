#include "solvers/systems.hpp"

namespace karpos::test {

Csr<double> Grid::matrix() const {
  const std::array strides{1, points[0], points[0] * points[1]};
  Csr<double> made;
  for (int point = 0; point < strides[2] * points[2]; ++point) {
    double diagonal = shift;
    const auto couple = [&](int axis, int side) {
      if (points[axis] == 1) return;
      const int index = point / strides[axis] % points[axis] + side, other = point + side * strides[axis];
      const bool is_inside = index >= 0 && index < points[axis];
      const double weight = coefficient(is_inside ? std::min(point, other) : point, axis) +
                            (axis == 0 && side < 0 ? velocity : 0);
      if (is_inside) made.add(other, -weight);
      if (is_inside || !is_insulated) diagonal += weight;
    };
    for (int axis = 2; axis >= 0; --axis) couple(axis, -1);
    const std::size_t place = made.values.size();
    made.add(point, 0);
    for (int axis = 0; axis < 3; ++axis) couple(axis, 1);
    made.values[place] = diagonal;
    made.end_row();
  }
  return made;
}

Csr<double> shuffled(const Csr<double>& matrix, unsigned seed) {
  std::vector<int> source(matrix.rows()), place(matrix.rows());
  std::iota(source.begin(), source.end(), 0);
  std::shuffle(source.begin(), source.end(), std::mt19937(seed));
  for (int row = 0; row < matrix.rows(); ++row) place[source[row]] = row;
  Csr<double> made;
  for (const int row : source) {
    for (int entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry)
      made.add(place[matrix.columns[entry]], matrix.values[entry]);
    made.end_row();
  }
  return made;
}

std::vector<double> random_vector(int size, unsigned seed) {
  Dice dice(seed);
  std::vector<double> values(size);
  for (double& value : values) value = dice.real(-1, 1);
  return values;
}

}  // namespace karpos::test
