#include "grid/transfer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.hpp"
#include "parallel/indexed.hpp"

namespace karpos {
namespace {

/// Pairs each point of a box of a field with a place in a flat buffer, and copies one way or the other.
/// A buffer stride of zero repeats a value along that axis.
template <class Real, class Value>
struct BufferCopy {
  Field<Real> field;
  Value* buffer;
  Vector<int> first, step;
  Vector<std::int64_t> stride;
  int first_component, components;

  KARPOS_INLINE void operator()(int i, int j, int k) const {
    Real* stored =
        field.at(first.x + i * step.x, first.y + j * step.y, first.z + k * step.z, first_component);
    Value* flat = buffer + i * stride.x + j * stride.y + k * stride.z;
    for (int component = 0; component < components; ++component, stored += field.pitch) {
      if constexpr (std::is_const_v<Value>) {
        *stored = static_cast<Real>(flat[component]);
      } else {
        flat[component] = static_cast<double>(*stored);
      }
    }
  }
};

/// Points of a block, by local index in the input's order, and how a buffer holds them.
struct Selection {
  Extent first, count, step{1, 1, 1};
  std::array<std::int64_t, 3> stride;
  int first_component = 0, components = 1;
};

/// Copies into the field if the values are constant, and out of it if not. On a GPU they pass through
/// `staging`.
template <class Real, class Value>
void copy(const Field<Real>& field, const Block& block, const Selection& selection, std::span<Value> values,
          Buffer<double>& staging) {
  Value* buffer = values.data();
  if constexpr (on_gpu) {
    make_room(staging, "grid::staging", values.size());
    buffer = staging.data();
    if (std::is_const_v<Value>) copy_bytes(staging.data(), values.data(), values.size_bytes());
  }
  const auto& [first, count, step, stride, first_component, components] = selection;
  const auto stored = [&](const auto& given) { return to_vector(block.stored(given)); };
  for_each_point("grid::transfer", block.stored(count),
                 BufferCopy<Real, Value>{field, buffer, stored(first), stored(step), stored(stride),
                                         first_component, components});
  if constexpr (on_gpu && !std::is_const_v<Value>) copy_bytes(values.data(), buffer, values.size_bytes());
  Kokkos::fence();
}

Box owned_box(const Block& block) {
  const Block own = block.as_given();
  return {{own.z.begin, own.y.begin, own.x.begin}, {own.z.count, own.y.count, own.x.count}};
}

Selection select_piece(const Box& piece, const Block& block, const Interval& components) {
  Selection selection{.first_component = components.begin, .components = components.size()};
  std::int64_t stride = components.size();
  for (int axis = 0; axis < 3; ++axis) {
    selection.first[axis] = static_cast<int>(piece.first[2 - axis]) - block[block.stored_axis(axis)].begin;
    selection.count[axis] = static_cast<int>(piece.count[2 - axis]);
    selection.stride[axis] = stride;
    stride *= selection.count[axis];
  }
  return selection;
}

Point point_in(const Box& piece, std::int64_t place, const Mesh& mesh, double time) {
  Point point{.spacing = mesh.spacing, .time = time};
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t index = piece.first[2 - axis] + place % piece.count[2 - axis];
    place /= piece.count[2 - axis];
    point.index[axis] = static_cast<double>(index);
    point.position[axis] = mesh.position(axis, index);
  }
  return point;
}

/// Evaluates on all host threads, each with its own copy of the expression.
std::vector<double> evaluate(const std::vector<Expression>& copies, const Box& piece, const Mesh& mesh,
                             double time, double scale) {
  std::vector<double> values(piece.size());
  constexpr int least_share = 4096;
  const int count = static_cast<int>(values.size()),
            threads = std::min<int>(std::ssize(copies), divide_up(count, least_share));
  for_each_task(threads, [&](int thread) {
    const auto share = Interval::share(count, threads, thread);
    for (int place = share.begin; place < share.end;) {
      Point point = point_in(piece, place, mesh, time);
      for (std::int64_t i = place % piece.count[2]; i < piece.count[2] && place < share.end; ++i, ++place) {
        point.index[0] = static_cast<double>(piece.first[2] + i);
        point.position[0] = mesh.position(0, piece.first[2] + i);
        values[place] = scale * copies[thread](point);
      }
    }
  });
  return values;
}

/// Every so many points of one component, x fastest, on all ranks. Along a cut axis only the middle one is
/// taken.
struct Thinned {
  std::vector<double> values;
  Extent count, step;
};

template <class Real>
Thinned thin(const Field<Real>& field, int component, const Mesh& mesh, const std::array<bool, 3>& is_cut,
             int most_pixels, const Communicator& ranks) {
  const Extent points = mesh.block.as_given().global_extent();
  Selection selection{.first_component = component};
  Extent pixels{};
  std::int64_t stride = 1, offset = 0;
  for (int axis = 0; axis < 3; ++axis) {
    // The picture shows the points start, start + step, ... of each axis.
    const int start = is_cut[axis] ? points[axis] / 2 : 0;
    const int step = is_cut[axis] ? points[axis] : divide_up(points[axis], most_pixels);
    const auto shown_below = [&](int index) { return divide_up(std::max(index - start, 0), step); };
    const Axis& own = mesh.block[mesh.block.stored_axis(axis)];
    pixels[axis] = shown_below(points[axis]);
    selection.first[axis] = start + shown_below(own.begin) * step - own.begin;
    selection.count[axis] = shown_below(own.begin + own.count) - shown_below(own.begin);
    selection.step[axis] = step;
    selection.stride[axis] = stride;
    offset += shown_below(own.begin) * stride;
    stride *= pixels[axis];
  }
  std::vector<double> values(stride);
  Buffer<double> staging;
  if (on_gpu) staging = Buffer<double>("grid::staging", stride);  // what other ranks show stays zero
  if (volume(selection.count) > 0)
    copy(field, mesh.block, selection, std::span(values).subspan(offset), staging);
  ranks.sum(values);

  return {values, pixels, selection.step};
}

}  // namespace

Block distinct_points(Block block, const Expression& expression) {
  const std::array axes{&block.x, &block.y, &block.z};
  for (int axis = 0; axis < 3; ++axis) {
    if (!expression.varies_along(block.order[axis])) axes[axis]->count = std::min(axes[axis]->count, 1);
  }
  return block;
}

template <class Real>
Array as_array(const std::string& name, const Field<Real>& field, const Block& block,
               const Interval& components) {
  const auto copy_piece = [=, staging = std::make_shared<Buffer<double>>()](const Box& piece, auto values) {
    copy(field, block, select_piece(piece, block, components), values, *staging);
  };
  const Extent points = block.as_given().global_extent();
  Array array{.name = name,
              .shape = {points[2], points[1], points[0]},
              .owned = owned_box(block),
              .is_single_precision = std::is_same_v<Real, float>,
              .get = copy_piece,
              .set = copy_piece};
  if (components.size() > 1) {
    array.shape.push_back(components.size());
    array.owned.first.push_back(0);
    array.owned.count.push_back(components.size());
  }
  return array;
}

template <class Real>
void sample(const Node& expression, double time, double scale, const Mesh& mesh, const Field<Real>& field,
            int component) {
  if (volume(mesh.block.extent()) == 0) return;
  const std::vector copies(Backend::threads(), expression.expression());
  Buffer<double> staging;
  for (const Box& piece : owned_box(distinct_points(mesh.block, copies.front())).pieces()) {
    const auto values = evaluate(copies, piece, mesh, time, scale);
    const auto bad = std::find_if_not(values.begin(), values.end(), [](double value) {
      return std::abs(value) <= static_cast<double>(std::numeric_limits<Real>::max());
    });
    if (bad != values.end()) {
      const Point point = point_in(piece, bad - values.begin(), mesh, time);
      refuse(expression.location, text(quote(expression.text), " is not finite at (i, j, k) = (",
                                       join(point.index, ", "), "), t = ", time));
    }
    Selection selection = select_piece(piece, mesh.block, {component, component + 1});
    for (int axis = 0; axis < 3; ++axis) {
      if (copies.front().varies_along(axis)) continue;
      selection.count[axis] = mesh.block[mesh.block.stored_axis(axis)].count;
      selection.stride[axis] = 0;
    }
    copy(field, mesh.block, selection, std::span(values), staging);
  }
}

template <class Real>
Picture middle_plane(const std::string& name, const Field<Real>& field, int component, const Mesh& mesh,
                     const Communicator& ranks) {
  const Extent points = mesh.block.as_given().global_extent();
  const int normal = points[2] <= std::min(points[0], points[1]) ? 2 : points[1] <= points[0] ? 1 : 0;
  const int across = normal == 0 ? 1 : 0, up = normal == 2 ? 1 : 2;

  const auto [values, pixels, step] =
      thin(field, component, mesh, {normal == 0, normal == 1, normal == 2}, 1000, ranks);
  const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
  const std::string_view axes = "xyz";
  return {.title = text(name,
                        points[normal] == 1
                            ? ""
                            : text(" at ", axes[normal], " = ", mesh.position(normal, points[normal] / 2)),
                        "; ", axes[across], " across, ", axes[up], " up"),
          .width = pixels[across],
          .height = pixels[up],
          .values = values,
          .aspect = points[across] * mesh.spacing[across] / (points[up] * mesh.spacing[up]),
          .lowest = *lowest,
          .highest = *highest};
}

template <class Real>
Curve middle_line(const std::string& name, const Field<Real>& field, int component, const Mesh& mesh,
                  const Communicator& ranks) {
  const auto [values, count, step] = thin(field, component, mesh, {false, true, true}, 4000, ranks);
  Curve curve{.name = name, .y = values};
  for (std::int64_t point = 0; point < count[0]; ++point)
    curve.x.push_back(mesh.position(0, point * step[0]));
  return curve;
}

template Curve middle_line(const std::string&, const Field<double>&, int, const Mesh&, const Communicator&);
template Array as_array(const std::string&, const Field<float>&, const Block&, const Interval&);
template Array as_array(const std::string&, const Field<double>&, const Block&, const Interval&);
template void sample(const Node&, double, double, const Mesh&, const Field<float>&, int);
template void sample(const Node&, double, double, const Mesh&, const Field<double>&, int);
template Picture middle_plane(const std::string&, const Field<float>&, int, const Mesh&, const Communicator&);
template Picture middle_plane(const std::string&, const Field<double>&, int, const Mesh&,
                              const Communicator&);

}  // namespace karpos
