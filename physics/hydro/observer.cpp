#include "hydro/observer.hpp"

#include "base/text.hpp"
#include "grid/transfer.hpp"
#include "parallel/sum.hpp"

namespace karpos::hydro {
namespace {

/// How far one component lies from another: as a term of a sum for single cells, and as a rate for packs.
struct Distance {
  Slab found, exact;

  KARPOS_INLINE Kokkos::Array<double, 1> operator()(int i, int j, int k) const {
    const Cursor<3, double> cell{{i, j, k}};
    return {abs(cell[found] - cell[exact])};
  }

  KARPOS_INLINE CellLimit operator()(const Cursor<3>& cell) const {
    return {abs(cell[found] - cell[exact]), Lanes(0)};
  }
};

/// An array with `components` values at each point, made by `formula(from, to)` from those of another.
/// Its pieces share one buffer, so they must be taken in turn.
template <class Formula>
Array mapped(const std::string& name, const Array& source, int components, Formula formula) {
  const std::int64_t given = source.shape.back();
  Array made{.name = name, .shape = source.shape, .owned = source.owned};
  made.shape.back() = made.owned.count.back() = components;
  if (components == 1) {
    for (Shape* shape : {&made.shape, &made.owned.first, &made.owned.count}) shape->pop_back();
  }
  made.get = [=, from = std::vector<double>()](const Box& piece, std::span<double> values) mutable {
    const Box whole{{piece.first[0], piece.first[1], piece.first[2], 0},
                    {piece.count[0], piece.count[1], piece.count[2], given}};
    from.resize(whole.size());
    source.get(whole, from);
    for (std::int64_t point = 0, points = whole.size() / given; point < points; ++point)
      formula(&from[point * given], &values[point * components]);
  };
  return made;
}

/// ParaView takes only three components for a vector.
Array with_three_components(const Array& vectors) {
  if (vectors.shape.back() == 3) return vectors;
  return mapped(vectors.name, vectors, 3, [](const double* from, double* to) {
    std::copy_n(from, 2, to);
    to[2] = 0;
  });
}

}  // namespace

std::vector<std::string> Observer::variable_names() const {
  std::vector<std::string> names{"density"};
  for (int axis = 0; axis < problem_.dimensions; ++axis) names.push_back("velocity_" + axis_names[axis]);
  names.emplace_back("pressure");
  names.insert(names.end(), problem_.tracers.begin(), problem_.tracers.end());
  return names;
}

Extent Observer::indices_of(std::int64_t cell) const {
  const auto& cells = problem_.cells;
  return {static_cast<int>(cell % cells[0]), static_cast<int>(cell / cells[0] % cells[1]),
          static_cast<int>(cell / cells[0] / cells[1])};
}

std::vector<double> Observer::read_cell(const Extent& cell) const {
  const Block& block = scheme_.cells().block;
  Region one{};
  for (int axis = 0; axis < 3; ++axis) {
    const int local = cell[block.order[axis]] - block[axis].begin;
    one[axis] = {local, local + 1};
  }
  one = one & Region::of(block);
  const Field<double>& field = scheme_.primitives(one);
  std::vector<double> values(field.components);
  if (volume(one.extent()) > 0)
    as_array("", field, block).get({{cell[2], cell[1], cell[0], 0}, {1, 1, 1, field.components}}, values);
  ranks_.sum(values);
  values.erase(values.begin() + 1 + problem_.dimensions, values.begin() + pressure_component());
  return values;
}

std::string Observer::describe_cell(std::int64_t index) const {
  const Extent cell = indices_of(index);
  const auto values = read_cell(cell);
  auto parts = variable_names();
  for (std::size_t variable = 0; variable < parts.size(); ++variable)
    parts[variable] += text(' ', values[variable]);
  return text("cell (", join(std::span(cell).first(problem_.dimensions), ", "), "), which has ",
              join(parts, ", "));
}

std::array<double, 2> Observer::error(const Node& exact, double time) const {
  const Field<double>& field = all_primitives();
  const Block& block = scheme_.cells().block;
  constexpr int borrowed = 1;  // a velocity's place
  ranks_.together([&] { sample(exact, time, 1, scheme_.cells(), field, borrowed); });
  const Distance distance{Slab::of<3>(field, exact.key == "density" ? 0 : pressure_component()),
                          Slab::of<3>(field, borrowed)};
  return {sum_over_box<1>("hydro::error", block.extent(), ranks_, distance)[0] / problem_.cell_count(),
          LimitSearch(block, ranks_).find<3>({"hydro::error", 2, 2}, Region::of(block), distance).rate};
}

GridSnapshot Observer::snapshot() const {
  const Field<double>& field = all_primitives();
  const auto array = [&](const std::string& name, int first, int count = 1) {
    return as_array(name, field, scheme_.cells().block, {first, first + count});
  };
  const int pressure = pressure_component();
  const auto specific_energy = [pressure, gamma = problem_.gamma](const double* gas, double* energy) {
    *energy = gas[pressure] / ((gamma - 1) * gas[0]);
  };
  GridSnapshot snapshot =
      problem_.snapshot({array("density", 0), array("pressure", pressure),
                         mapped("energy", array("", 0, pressure + 1), 1, specific_energy)});
  const auto on_nodes = scheme_.node_velocity();
  (on_nodes ? snapshot.point_data : snapshot.cell_data)
      .push_back(with_three_components(on_nodes.value_or(array("velocity", 1, pressure - 1))));
  for (int tracer = 0; tracer < std::ssize(problem_.tracers); ++tracer)
    snapshot.cell_data.push_back(array(problem_.tracers[tracer], pressure + 1 + tracer));
  return snapshot;
}

Figures Observer::figures(const Node* exact, double time) const {
  const Field<double>& field = all_primitives();
  const Mesh& mesh = scheme_.cells();
  Figures figures;
  if (problem_.dimensions > 1) {
    figures.pictures = {middle_plane("Final density", field, 0, mesh, ranks_),
                        middle_plane("Final pressure", field, pressure_component(), mesh, ranks_)};
    for (int tracer = 0; tracer < std::ssize(problem_.tracers); ++tracer) {
      figures.pictures.push_back(middle_plane("Final " + problem_.tracers[tracer], field,
                                              pressure_component() + 1 + tracer, mesh, ranks_));
    }
  }
  Plot line{.title = "Final density along x, through the middle",
            .x_label = "x",
            .curves = {middle_line("density", field, 0, mesh, ranks_)}};
  if (exact != nullptr) {
    ranks_.together([&] { sample(*exact, time, 1, mesh, field, 0); });
    line.curves.push_back(middle_line("exact", field, 0, mesh, ranks_));
  }
  figures.plots = {line};
  return figures;
}

}  // namespace karpos::hydro
