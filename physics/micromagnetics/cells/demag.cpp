#include "micromagnetics/cells/demag.hpp"

#include "convolution/convolution.hpp"
#include "micromagnetics/cells/demag_formulas.hpp"

namespace karpos::micromagnetics::cells {
namespace {

/// Points and weights that average over the offsets between two cells: x, y, z and the weight, each padded to
/// whole packs.
struct Quadrature {
  Buffer<double> table;
  int count;

  /// From the nodes and weights along one axis, in cells.
  static Quadrature of(const std::vector<std::pair<double, double>>& rule, const Vector<double>& cell) {
    const auto side = static_cast<int>(rule.size());
    const int points = side * side * side, count = round_up(points, pack_width<double>);
    std::vector<double> table(4 * count);
    for (int point = 0; point < points; ++point) {
      table[3 * count + point] = 1;
      for (int axis = 0, rest = point; axis < 3; ++axis, rest /= side) {
        table[axis * count + point] = rule[rest % side].first * cell[axis];
        table[3 * count + point] *= rule[rest % side].second;
      }
    }
    return {copy_of("demag::quadrature", table.data(), table.size()), count};
  }

  KARPOS_INLINE Tensor<double> average(const Vector<double>& offset) const {
    using T = Pack<double>;
    Tensor<T> sum;
    for (int point = 0; point < count; point += pack_width<double>)
      sum.add(load<T>(&table(3 * count + point)),
              dipole_tensor(offset.as<T>() + load_vector<T>(&table(point), count)));
    const auto total = [](const Vector<T>& parts) KARPOS_INLINED {
      return Vector<double>{add_lanes(parts.x), add_lanes(parts.y), add_lanes(parts.z)};
    };
    return {total(sum.diagonal), total(sum.across)};
  }
};

/// Five Gauss-Legendre points on each half of the tent 1 - |u|.
std::vector<std::pair<double, double>> fine_rule() {
  const double root = 2 * std::sqrt(10.0 / 7), extra = 13 * std::sqrt(70.0);
  const double inner = std::sqrt(5 - root) / 3, outer = std::sqrt(5 + root) / 3;
  std::vector<std::pair<double, double>> rule;
  for (const auto& [node, weight] : {std::pair{-outer, 322 - extra},
                                     {-inner, 322 + extra},
                                     {0, 512},
                                     {inner, 322 + extra},
                                     {outer, 322 - extra}}) {
    const double u = (1 + node) / 2;
    rule.insert(rule.end(), {{u, (1 - u) * weight / 1800}, {-u, (1 - u) * weight / 1800}});
  }
  return rule;
}

/// Three Gauss points for the whole tent.
std::vector<std::pair<double, double>> coarse_rule() {
  return {{-std::sqrt(0.4), 5.0 / 24}, {0, 14.0 / 24}, {std::sqrt(0.4), 5.0 / 24}};
}

struct SampleTensor {
  Block block;
  Vector<double> cell, period;  ///< The period is 0 along an open axis.
  Vector<int> images;           ///< On each side, before the rim.
  Vector<int> order;            ///< Of the axes, the periodic ones first.
  int periodic_axes;
  double exact_reach, scale;
  Quadrature fine, coarse;
  double* octant;
  int components;

  /// 4 pi / V times the tensor. Images need fewer digits than the box itself.
  KARPOS_INLINE Tensor<double> pair_tensor(const Vector<double>& offset, bool is_image) const {
    const double squared = dot(offset, offset), fine_reach = is_image ? 16 : 40,
                 volume = cell.x * cell.y * cell.z;
    if (is_image && squared > 100 * 100) return dipole_tensor(offset);
    if (squared >= exact_reach * exact_reach)
      return (squared < fine_reach * fine_reach ? fine : coarse).average(offset);
    Tensor<double> exact;
    exact.add(1 / (volume * volume), newell_tensor(offset, cell));
    return exact;
  }

  /// Euler and Maclaurin's correction: with it, the images past the last may be taken as an integral.
  KARPOS_INLINE static double image_weight(int image, int last) {
    const int distance = image < 0 ? -image : image;
    return last == 0 || distance < last ? 1 : distance == last ? 23.0 / 24 : 1.0 / 24;
  }

  /// The images beyond the block of those that are summed, smeared out.
  KARPOS_INLINE Tensor<double> tail(const Vector<double>& offset) const {
    Tensor<double> ordered;
    for (int corner = 0; corner < 1 << periodic_axes; ++corner) {
      Vector<double> r{offset[order.x], offset[order.y], offset[order.z]};
      double weight = 1;
      for (int place = 0; place < periodic_axes; ++place) {
        const double side = (corner >> place & 1) != 0 ? 1 : -1, length = period[order[place]];
        r[place] += side * (images[order[place]] + 0.5) * length;
        weight *= side / length;
      }
      if (periodic_axes == 1) {
        // The ray towards -x is the mirror image of one towards +x. Inversion leaves the tensor as it is.
        ordered.add(abs(weight), ray_integral(copysign(1.0, weight) * r));
      } else {
        ordered.add(-weight, periodic_axes == 2 ? sheet_integral(r) : solid_integral(r));
      }
    }
    Tensor<double> sum;
    for (int place = 0; place < 3; ++place) {
      sum.diagonal[order[place]] = ordered.diagonal[place];
      sum.across[order[place]] = ordered.across[place];
    }
    return sum;
  }

  KARPOS_INLINE void operator()(int i, int j, int k) const {
    const auto nearest = [](const Axis& axis, int local) KARPOS_INLINED {
      const int index = axis.begin + local;
      return axis.edge == Edge::periodic && 2 * index > axis.points ? index - axis.points : index;
    };
    const Vector<double> offset =
        Vector<int>{nearest(block.x, i), nearest(block.y, j), nearest(block.z, k)}.as<double>() * cell;
    const Vector<int> rim{images.x + min(images.x, 1), images.y + min(images.y, 1),
                          images.z + min(images.z, 1)};
    Tensor<double> sum = periodic_axes > 0 ? tail(offset) : Tensor<double>{};
    for (int c = -rim.z; c <= rim.z; ++c) {
      for (int b = -rim.y; b <= rim.y; ++b) {
        const double weight = image_weight(b, images.y) * image_weight(c, images.z);
        for (int a = -rim.x; a <= rim.x; ++a) {
          sum.add(
              weight * image_weight(a, images.x),
              pair_tensor(offset + Vector<int>{a, b, c}.as<double>() * period, a != 0 || b != 0 || c != 0));
        }
      }
    }
    const std::int64_t cells = std::int64_t{block.x.count} * block.y.count * block.z.count;
    double* const entry = octant + (std::int64_t{k} * block.y.count + j) * block.x.count + i;
    store_vector(entry, cells, scale * sum.diagonal);
    entry[3 * cells] = scale * sum.across.z;
    if (components == 4) return;
    entry[4 * cells] = scale * sum.across.y;
    entry[5 * cells] = scale * sum.across.x;
  }
};

struct DiagonalOf {
  double* octant;
  Vector<std::int64_t> strides;  ///< Of y, z and the components.

  KARPOS_INLINE double* entry(int i, int j, int k) const {
    return octant + i + j * strides.x + k * strides.y;
  }

  KARPOS_INLINE Kokkos::Array<double, 3> operator()(int i, int j, int k) const {
    const auto [x, y, z] = load_vector<double>(entry(i, j, k), strides.z);
    return {x, y, z};
  }
};

struct ShiftDiagonal : DiagonalOf {
  Vector<double> shift;

  KARPOS_INLINE void operator()(int i, int j, int k) const {
    store_vector(entry(i, j, k), strides.z, load_vector<double>(entry(i, j, k), strides.z) + shift);
  }
};

/// Takes out what the finite sum leaves of the term k = 0.
void remove_mean(const Buffer<double>& octant, const Block& block, const Communicator& ranks) {
  const Extent own = block.extent();
  const DiagonalOf diagonal{octant.data(), {own[0], std::int64_t{own[0]} * own[1], volume(own)}};
  const auto sum = to_vector(sum_over_box<3>("demag::mean", own, ranks, diagonal));
  for_each_point("demag::mean", own,
                 ShiftDiagonal{diagonal, -1 / static_cast<double>(volume(block.global_extent())) * sum});
}

}  // namespace

Buffer<double> demag_tensor(const Mesh& mesh, double scale, const Communicator& ranks) {
  const Block& block = mesh.block;
  const Vector<double> cell = 1 / std::ranges::max(mesh.spacing) * to_vector(mesh.spacing);
  const double cell_volume = cell.x * cell.y * cell.z;
  const auto octant = allocate<double>("demag::tensor", tensor_components(block) * volume(block.extent()));
  // Flat cells lose more digits in the exact formula, and so leave it sooner.
  SampleTensor kernel{.block = block,
                      .cell = cell,
                      .exact_reach = std::clamp(5.4 * std::pow(cell_volume, 0.125), 2.0, 5.0),
                      .scale = scale * cell_volume / (4 * std::numbers::pi),
                      .fine = Quadrature::of(fine_rule(), cell),
                      .coarse = Quadrature::of(coarse_rule(), cell),
                      .octant = octant.data(),
                      .components = tensor_components(block)};
  int open_axes = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_periodic = block[axis].edge == Edge::periodic;
    kernel.order[is_periodic ? kernel.periodic_axes++ : 2 - open_axes++] = axis;
    kernel.period[axis] = is_periodic ? block[axis].points * cell[axis] : 0;
  }
  // The sum reaches so far that cells are points, and even the longest period is a small step.
  const double longest = std::ranges::max(to_array(kernel.period));
  for (int axis = 0; axis < 3; ++axis) {
    const double period = kernel.period[axis];
    if (period > 0)
      kernel.images[axis] = static_cast<int>(std::ceil(std::max({6 * period, 3 * longest, 24.0}) / period));
  }
  for_each_point("demag::tensor", block.extent(), kernel);
  if (kernel.periodic_axes == 3) remove_mean(octant, block, ranks);
  Kokkos::fence();
  return octant;
}

}  // namespace karpos::micromagnetics::cells
