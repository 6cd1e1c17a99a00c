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

/// Which images are summed one by one. Axes of much shorter period than the others are summed first, for each
/// image along those, and so need not reach as far.
struct Images {
  Vector<double> period{};     ///< 0 along an open axis.
  Vector<int> order{0, 1, 2};  ///< Of the axes: the periodic ones first, by rising period.
  int periodic_axes = 0, short_axes = 0;
  Vector<int> inner{}, outer{};  ///< On each side, before the rim.

  static Images of(const Block& block, const Vector<double>& cell) {
    Images all;
    for (int axis = 0; axis < 3; ++axis) {
      if (block[axis].edge != Edge::periodic) continue;
      all.period[axis] = block[axis].points * cell[axis];
      ++all.periodic_axes;
    }
    std::array order{0, 1, 2};
    std::ranges::stable_sort(order, {},
                             [&](int axis) { return all.period[axis] > 0 ? all.period[axis] : HUGE_VAL; });
    all.order = {order[0], order[1], order[2]};
    Images best = all.with_short_axes(0);
    for (int count = 1; count < all.periodic_axes; ++count) {
      if (const Images other = all.with_short_axes(count); 2 * other.cost() < best.cost()) best = other;
    }
    return best;
  }

  /// A sum reaches so far that cells are points, and that even its longest period is a small step.
  Images with_short_axes(int count) const {
    Images split = *this;
    split.short_axes = count;
    for (int place = 0; place < periodic_axes; ++place) {
      const double own = period[order[place]],
                   longest = period[order[(place < count ? count : periodic_axes) - 1]];
      (place < count ? split.inner : split.outer)[order[place]] =
          static_cast<int>(std::min(1e9, std::ceil(std::max({6 * own, 3 * longest, 24.0}) / own)));
    }
    return split;
  }

  double cost() const {
    const auto terms = [](const Vector<int>& last) {
      return (2.0 * last.x + 1) * (2.0 * last.y + 1) * (2.0 * last.z + 1);
    };
    return terms(inner) + terms(outer);
  }

  /// Adds up `term(shift)`. The last images and a rim past them have the weights of Euler and Maclaurin, with
  /// which those beyond may be taken as an integral.
  template <class Term>
  KARPOS_INLINE Tensor<double> sum(const Vector<int>& last, const Term& term) const {
    const Vector<int> rim{last.x + min(last.x, 1), last.y + min(last.y, 1), last.z + min(last.z, 1)};
    Tensor<double> total;
    for (int c = -rim.z; c <= rim.z; ++c) {
      for (int b = -rim.y; b <= rim.y; ++b) {
        for (int a = -rim.x; a <= rim.x; ++a)
          total.add(weight(a, last.x) * weight(b, last.y) * weight(c, last.z),
                    term(Vector<int>{a, b, c}.as<double>() * period));
      }
    }
    return total;
  }

  KARPOS_INLINE static double weight(int image, int last) {
    const int distance = image < 0 ? -image : image;
    return last == 0 || distance < last ? 1 : distance == last ? 23.0 / 24 : 1.0 / 24;
  }

  /// That integral along the first `axes`, from so many periods out on each side.
  KARPOS_INLINE Tensor<double> tail(const Vector<double>& offset, int axes,
                                    const Vector<double>& periods) const {
    Tensor<double> ordered, total;
    if (axes == 0) return total;
    for (int corner = 0; corner < 1 << axes; ++corner) {
      Vector<double> r{offset[order.x], offset[order.y], offset[order.z]};
      double density = 1;
      for (int place = 0; place < axes; ++place) {
        const double side = (corner >> place & 1) != 0 ? 1 : -1, length = period[order[place]];
        r[place] += side * periods[order[place]] * length;
        density *= side / length;
      }
      if (axes == 1) {
        // The ray towards -x is the inverse of one towards +x, and inversion leaves the tensor as it is.
        ordered.add(abs(density), ray_integral(copysign(1.0, density) * r));
      } else {
        ordered.add(-density, axes == 2 ? sheet_integral(r) : solid_integral(r));
      }
    }
    for (int place = 0; place < 3; ++place) {
      total.diagonal[order[place]] = ordered.diagonal[place];
      total.across[order[place]] = ordered.across[place];
    }
    return total;
  }
};

struct SampleTensor {
  /// Past this, an image of a cell is a point.
  static constexpr double point_reach = 100;

  Block block;
  Vector<double> cell;
  Images images;
  double exact_reach, scale;
  Quadrature fine, coarse;
  double* octant;
  int components;

  /// 4 pi / V times the tensor. A sum over images needs fewer digits than an open box.
  KARPOS_INLINE Tensor<double> pair_tensor(const Vector<double>& offset) const {
    const bool is_image = images.periodic_axes > 0;
    const double squared = dot(offset, offset), fine_reach = is_image ? 16 : 40,
                 volume = cell.x * cell.y * cell.z;
    if (is_image && squared > point_reach * point_reach) return dipole_tensor(offset);
    if (squared >= exact_reach * exact_reach)
      return (squared < fine_reach * fine_reach ? fine : coarse).average(offset);
    Tensor<double> exact;
    exact.add(1 / (volume * volume), newell_tensor(offset, cell));
    return exact;
  }

  /// Over the images along the short axes. From afar they merge into a line or a sheet.
  KARPOS_INLINE Tensor<double> inner_sum(const Vector<double>& offset) const {
    Vector<double> across = offset;
    double reach = point_reach;
    for (int place = 0; place < images.short_axes; ++place) {
      across[images.order[place]] = 0;
      reach = max(reach, 4 * images.period[images.order[place]]);
    }
    const bool is_far = images.short_axes > 0 && dot(across, across) > reach * reach;
    if (is_far && images.short_axes == 2) return {};
    const Vector<double> periods = images.inner.as<double>() + Vector<double>{0.5, 0.5, 0.5};
    Tensor<double> sum = images.tail(offset, images.short_axes, is_far ? Vector<double>{} : periods);
    if (!is_far)
      sum.add(1, images.sum(images.inner, [&](const Vector<double>& shift)
                                              KARPOS_INLINED { return pair_tensor(offset + shift); }));
    return sum;
  }

  KARPOS_INLINE void operator()(int i, int j, int k) const {
    const auto nearest = [](const Axis& axis, int local) KARPOS_INLINED {
      const int index = axis.begin + local;
      return axis.edge == Edge::periodic && 2 * index > axis.points ? index - axis.points : index;
    };
    const Vector<double> offset =
        Vector<int>{nearest(block.x, i), nearest(block.y, j), nearest(block.z, k)}.as<double>() * cell;
    Vector<double> periods = images.outer.as<double>() + Vector<double>{0.5, 0.5, 0.5};
    for (int place = 0; place < images.short_axes; ++place)
      periods[images.order[place]] = 1e15;  // summed to the end
    Tensor<double> sum = images.tail(offset, images.periodic_axes, periods);
    sum.add(1, images.sum(images.outer, [&](const Vector<double>& shift)
                                            KARPOS_INLINED { return inner_sum(offset + shift); }));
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
  const Vector<double> cell = 1 / std::ranges::max(mesh.spacing) * to_vector(block.stored(mesh.spacing));
  const double cell_volume = cell.x * cell.y * cell.z;
  auto octant = allocate<double>("demag::tensor", tensor_components(block) * volume(block.extent()));
  // Flat cells lose more digits in the exact formula, and so leave it sooner.
  const SampleTensor kernel{.block = block,
                            .cell = cell,
                            .images = Images::of(block, cell),
                            .exact_reach = std::clamp(5.4 * std::pow(cell_volume, 0.125), 2.0, 5.0),
                            .scale = scale * cell_volume / (4 * std::numbers::pi),
                            .fine = Quadrature::of(fine_rule(), cell),
                            .coarse = Quadrature::of(coarse_rule(), cell),
                            .octant = octant.data(),
                            .components = tensor_components(block)};
  for_each_point("demag::tensor", block.extent(), kernel);
  if (kernel.images.periodic_axes == 3) remove_mean(octant, block, ranks);
  Kokkos::fence();
  return octant;
}

}  // namespace karpos::micromagnetics::cells
