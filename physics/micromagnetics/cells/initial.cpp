#include "micromagnetics/cells/initial.hpp"

#include <numbers>

#include "base/hash.hpp"
#include "micromagnetics/ovf/reader.hpp"

namespace karpos::micromagnetics::cells {
namespace {

using Pattern = std::function<Triple(const Point&)>;

double real_or(const Node& section, const std::string& key, double fallback) {
  return section.has(key) ? section[key].real() : fallback;
}

Pattern from_expressions(const Node& list) {
  return [x = list["0"].expression(), y = list["1"].expression(),
          z = list["2"].expression()](const Point& cell) {
    return Triple{x(cell), y(cell), z(cell)};
  };
}

/// m has the polar angle `tilt(r)` from `pole` times z, and the azimuth `turn` from outwards.
Pattern about_z(const Node& settings, const Grid& grid, double pole, double turn,
                const std::function<double(double)>& tilt) {
  const double x0 = real_or(settings, "center.0", grid.middle(0)),
               y0 = real_or(settings, "center.1", grid.middle(1));
  return [=](const Point& cell) {
    const double x = cell.position[0] - x0, y = cell.position[1] - y0;
    const double polar = tilt(std::hypot(x, y)), azimuth = std::atan2(y, x) + turn;
    return Triple{std::sin(polar) * std::cos(azimuth), std::sin(polar) * std::sin(azimuth),
                  pole * std::cos(polar)};
  };
}

/// From 0 to pi, across a wall of unit width at 0.
double wall_angle(double distance) { return 2 * std::atan(std::exp(distance)); }

Pattern pattern_of(const Node& start, const Grid& grid, std::uint64_t seed) {
  const auto sign = [&](const char* key) { return static_cast<double>(start[key].integer()); };
  if (start.key == "m") return from_expressions(start);
  if (start.key == "vortex") {
    const double radius = real_or(start, "radius", 2 * std::max(grid.spacing[0], grid.spacing[1]));
    return about_z(start, grid, sign("polarity"), sign("circulation") * std::numbers::pi / 2,
                   [=](double r) { return std::acos(std::exp(-r * r / (radius * radius))); });
  }
  if (start.key == "skyrmion") {
    const double radius = start["radius"].real(), width = real_or(start, "width", radius / 4);
    return about_z(start, grid, -sign("polarity"), start["helicity"].real(),
                   [=](double r) { return wall_angle((radius - r) / width); });
  }
  if (start.key == "wall") {
    const int axis = axis_of(start["axis"]);
    const double position = real_or(start, "position", grid.middle(axis)), width = start["width"].real();
    const Triple from = direction(start["from"].triple()), given = start["through"].triple();
    const Triple through = direction(blend(1, given, -inner(given, from), from));
    return [=](const Point& cell) {
      const double angle = wall_angle((cell.position[axis] - position) / width);
      return blend(std::cos(angle), from, std::sin(angle), through);
    };
  }
  return [=](const Point& cell) {
    const auto index = static_cast<std::uint64_t>(
        cell.index[0] + grid.cells[0] * (cell.index[1] + grid.cells[1] * cell.index[2]));
    const std::uint64_t bits = hash_at(index, seed);
    const double z = (static_cast<double>(bits >> 32) + 0.5) * 0x1p-31 - 1, radius = std::sqrt(1 - z * z);
    const double azimuth = static_cast<double>(bits & UINT32_MAX) * 0x1p-31 * std::numbers::pi;
    return Triple{radius * std::cos(azimuth), radius * std::sin(azimuth), z};
  };
}

/// Each cell takes the value of the file's cell that its centre would lie in.
void read_into(const Node& start, const Grid& own, std::vector<Triple>& values) {
  ovf::Reader reader(start.file(), own.cells);
  if (start.key == "file" && reader.cells() != own.cells) {
    refuse(
        start.location,
        text("the file has ", join(reader.cells(), " x "), " cells, and the mesh ", join(own.cells, " x ")),
        "'stretched_file' in place of 'file' stretches it over the mesh");
  }
  std::array<std::vector<int>, 3> sources;
  for (int axis = 0; axis < 3; ++axis) {
    for (int index = own.first[axis]; index < own.first[axis] + own.count[axis]; ++index)
      sources[axis].push_back(static_cast<int>((index + 0.5) * reader.cells()[axis] / own.cells[axis]));
  }
  reader.read([&](const Grid::Counts& source, const Triple& value) {
    const auto takers = [&](int axis) {
      const auto [first, end] = std::equal_range(sources[axis].begin(), sources[axis].end(), source[axis]);
      return std::pair(first - sources[axis].begin(), end - sources[axis].begin());
    };
    for (auto [k, k_end] = takers(2); k < k_end; ++k) {
      for (auto [j, j_end] = takers(1); j < j_end; ++j) {
        for (auto [i, i_end] = takers(0); i < i_end; ++i)
          values[k * own.stride(2) + j * own.stride(1) + i] = direction(value);
      }
    }
  });
}

}  // namespace

std::vector<Triple> initial_directions(const Node& input, const Body& body, const Grid& own) {
  std::vector<Triple> values(own.size());
  const Node& start = input["initial"].children.front();
  const bool is_file = start.key.ends_with("file");
  if (is_file) read_into(start, own, values);

  std::vector patterns{is_file ? Pattern() : pattern_of(start, own, input["seed"].integer())};
  std::vector<const Node*> settings{&start};
  if (const Node* regions = input.find("regions")) {
    for (const Node& region : regions->children) {
      settings.push_back(region.find("m"));
      patterns.push_back(settings.back() != nullptr ? from_expressions(region["m"]) : Pattern());
    }
  }
  own.for_each_cell([&, patterns](std::int64_t place, const Point& cell) {
    const double region = body.regions()[body.box().place_of(cell)];
    if (region == Body::outside) return;
    const std::size_t which =
        patterns[static_cast<std::size_t>(region)] ? static_cast<std::size_t>(region) : 0;
    if (!patterns[which]) return;
    values[place] = direction(patterns[which](cell));
    if (!(inner(values[place], values[place]) > 0.5)) {
      refuse(settings[which]->location, "m has no direction" + in_cell(cell),
             "it is zero or not finite there; 'geometry' makes vacuum");
    }
  });
  return values;
}

}  // namespace karpos::micromagnetics::cells
