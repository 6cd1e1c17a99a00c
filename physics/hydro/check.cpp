#include "hydro/check.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "grid/axis_order.hpp"
#include "hydro/cloverleaf/states.hpp"

namespace karpos::hydro {
namespace {

/// Every list of numbers in the input is a vector of the mesh's space.
void check_lengths(const Node& node, const std::string& path, std::size_t dimensions,
                   Diagnostics& diagnostics) {
  const bool is_vector = node.is_list() && node.children.front().is_scalar() &&
                         !std::holds_alternative<std::monostate>(node.children.front().value);
  if (is_vector && node.children.size() != dimensions) {
    diagnostics.error(node.location,
                      text("'", path, "' needs ", counted(static_cast<std::int64_t>(dimensions), "value"),
                           ", as 'mesh.cells' has"));
  }
  for (std::size_t position = 0; position < node.children.size(); ++position) {
    const Node& child = node.children[position];
    check_lengths(child, child_path(path, node.is_list() ? text(position) : child.key), dimensions,
                  diagnostics);
  }
}

void check_boundary_axes(const Node& boundaries, std::size_t dimensions, Diagnostics& diagnostics) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Node* sides = boundaries.find(axis_names[axis]);
    if (sides == nullptr && axis < dimensions) {
      diagnostics.error(boundaries.key_location, text("missing key 'boundaries.", axis_names[axis], "'"),
                        "choose wall, outflow, periodic or an inflow");
    } else if (sides != nullptr && axis >= dimensions) {
      diagnostics.error(sides->key_location, text("the mesh has no ", axis_names[axis], " axis"));
    } else if (sides != nullptr && sides->is_list() &&
               (sides->children[0].text == "periodic") != (sides->children[1].text == "periodic")) {
      diagnostics.error(sides->location, "if one side is periodic, so is the other");
    }
  }
}

void check_scheme_keys(const Node& input, Diagnostics& diagnostics) {
  const bool is_cloverleaf = input["scheme"].text == "cloverleaf";
  const std::vector<std::string> godunov{"gravity", "tracers", "initial.deposit", "time_step.cfl"};
  const std::vector<std::string> cloverleaf{"initial.states", "test_problem",         "time_step.sound",
                                            "time_step.flow", "time_step.divergence", "time_step.initial",
                                            "time_step.rise"};
  for (const std::string& key : is_cloverleaf ? godunov : cloverleaf) {
    if (input.has(key))
      diagnostics.error(input[key].key_location,
                        text("'", key, "' needs 'scheme: ", is_cloverleaf ? "godunov" : "cloverleaf", "'"));
  }
  const Node& initial = input["initial"];
  if (!initial.has("states") && !initial.has("checkpoint") &&
      !(initial.has("density") && (initial.has("pressure") || initial.has("energy")))) {
    diagnostics.error(initial.key_location, "'initial' needs a density, and a pressure or an energy");
  }
}

/// Tracers and gauges name columns and arrays.
void check_names(const Node& input, Diagnostics& diagnostics) {
  const std::set<std::string> taken{"density",    "pressure",   "energy",    "velocity",
                                    "velocity_x", "velocity_y", "velocity_z"};
  for (const char* section : {"tracers", "gauges"}) {
    if (!input.has(section)) continue;
    for (const Node& entry : input[section].children) {
      if (!is_plain_name(entry.key) || taken.contains(entry.key)) {
        diagnostics.error(entry.key_location, quote(entry.key) + " cannot be used as a name",
                          "use letters, digits and '_', and not the name of a field");
      }
    }
  }
  for (const Node& sides : input["boundaries"].children) {
    for (const Node& side : sides.is_list() ? sides.children : std::vector{sides}) {
      if (!side.has("inflow.tracers")) continue;
      for (const Node& share : side["inflow.tracers"].children) {
        if (!input.has("tracers." + share.key))
          diagnostics.error(share.key_location, "there is no tracer " + quote(share.key));
      }
    }
  }
}

void check_inside(const Node& position, const Problem& problem, Diagnostics& diagnostics) {
  for (int axis = 0; axis < problem.dimensions; ++axis) {
    const double cells = (position.triple()[axis] - problem.origin[axis]) / problem.spacing[axis];
    if (cells < -1e-6 || cells > problem.cells[axis] + 1e-6)
      diagnostics.error(position.location, "this position lies outside the mesh");
  }
}

void check_cloverleaf(const Node& input, const Problem& problem, Diagnostics& diagnostics) {
  const Node& cells = input["mesh.cells"];
  const int fewest = input.has("initial.density") ? 3 : 2;
  if (problem.dimensions == 1 ||
      *std::min_element(problem.cells.begin(), problem.cells.begin() + problem.dimensions) < fewest) {
    diagnostics.error(cells.location,
                      text("the CloverLeaf scheme needs 2 or 3 axes of ", fewest, " cells or more"));
    return;
  }
  for (int axis = 0; axis < problem.dimensions; ++axis) {
    for (const Boundary& side : problem.boundaries[axis]) {
      if (side.kind != Boundary::Kind::wall)
        diagnostics.error(input["boundaries"][axis_names[axis]].location,
                          "the CloverLeaf scheme has walls only");
    }
  }
  if (const Node* states = input.find("initial.states"))
    cloverleaf::check_states(*states, problem, diagnostics);
  if (const Node* test = input.find("test_problem");
      test != nullptr && !cloverleaf::expected_kinetic_energy(test->integer(), problem.dimensions)) {
    diagnostics.error(test->location, "there is no such test problem", "there are 1 to 5 in 2D, and 1 in 3D");
  }
}

}  // namespace

void check_input(const Node& input, Diagnostics& diagnostics) {
  const auto errors_before = diagnostics.error_count();
  const std::size_t dimensions = input["mesh.cells"].children.size();
  check_lengths(input, "", dimensions, diagnostics);
  check_boundary_axes(input["boundaries"], dimensions, diagnostics);
  check_scheme_keys(input, diagnostics);
  check_names(input, diagnostics);
  for (const Node& stage : input["stages"].children) {
    if (stage["run"].children.empty())
      diagnostics.error(stage.location, "a stage needs 'steps' or 'time', or both");
  }
  if (diagnostics.error_count() > errors_before) return;

  const Problem problem = Problem::of(input);
  // Places within a layer are counted in 32 bits.
  const auto stored = in_order(problem.cells, problem.axis_order());
  const double in_layer = (stored[0] + 32.0) * (dimensions == 3 ? stored[1] + 16 : 1) *
                          (problem.tracers.empty() ? 5 : std::max(8.0, 5.0 + std::ssize(problem.tracers)));
  if (in_layer > 2e9 || problem.cell_count() > 1e14)
    diagnostics.error(input["mesh.cells"].location,
                      "the mesh is too large: a plane may hold about 4e8 cells");
  if (problem.is_cloverleaf) check_cloverleaf(input, problem, diagnostics);
  if (const Node* centre = input.find("initial.deposit.center")) check_inside(*centre, problem, diagnostics);
  if (const Node* gauges = input.find("gauges")) {
    for (const Node& gauge : gauges->children) check_inside(gauge, problem, diagnostics);
  }
}

}  // namespace karpos::hydro
