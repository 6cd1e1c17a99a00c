#include "hydro/cloverleaf/plan.hpp"

#include "hydro/cloverleaf/remap.hpp"
#include "hydro/scheme.hpp"

namespace karpos::hydro::cloverleaf {
namespace {

/// Where each pass's results are wanted, worked back from the tile. They are one wider on each side than
/// a kernel reads wherever a wall's mirror needs that.
template <int D>
struct Needs {
  Region cells[D], nodes[D], correct;

  Needs(Region tile, const Region& domain, const std::array<int, D>& axes) {
    // The ghosts of a tile that holds only the last node come from further in.
    for (int axis = 0; axis < D; ++axis) tile[axis].begin = std::min(tile[axis].begin, domain[axis].end - 2);
    Region for_cells = tile, for_nodes = tile;
    correct = tile;
    for (int sweep = D - 1; sweep >= 0; --sweep) {
      const int axis = axes[sweep];
      nodes[sweep] = for_nodes;
      cells[sweep] = for_cells | for_nodes.template grown<D>(1, 1).grown(axis, 1, 1);
      for_nodes = for_nodes.grown(axis, 2, 2);
      for_cells = cells[sweep].grown(axis, 2, 2);
      correct = correct | for_cells | cells[sweep].template grown<D>(0, 1);
    }
  }
};

/// The last sweep finds the cells around a tile too; only those inside it go into the new state.
template <int D>
struct KeepCells {
  Flow<D> from, to;
  double dt;

  KARPOS_INLINE void operator()(const Cursor<D>& cell) const {
    cell.set(to.density, cell[from.density]);
    cell.set(to.energy, cell[from.energy]);
  }
};

/// Calls `body` with the `Sweep` of these arguments.
template <int D, int kind = 0, class Body>
void with_sweep(int axis, int to_come, const Body& body) {
  constexpr int own = kind % D, others = kind / D;
  if constexpr ((others >> own & 1) == 0) {
    if (axis == own && to_come == others) return body(Sweep<D, own, others>{});
  }
  if constexpr (kind + 1 < D << D) with_sweep<D, kind + 1>(axis, to_come, body);
}

}  // namespace

template <int D>
Plan<D> plan_step(const Region& tile, const Workspace<D>& space, const StepConstants& constants,
                  bool ascending) {
  const Block& nodes = constants.nodes;
  std::array<int, D> axes{};
  for (int sweep = 0; sweep < D; ++sweep) axes[sweep] = nodes.stored_axis(ascending ? sweep : D - 1 - sweep);
  const Region domain = domain_of(nodes);
  const Walls<D> walls{{nodes.x.points - 1, nodes.y.points - 1, nodes.z.points - 1}};
  const Needs<D> needs(tile, domain, axes);
  const Region accelerated = needs.correct.template grown<D>(0, 1);
  const Flow<D>& moved = space.stages[0];
  const auto with_grid = [&](auto kernel) {
    std::copy_n(constants.inverse_spacing, 3, kernel.inverse_spacing);
    return kernel;
  };
  const auto with_swept = [&](auto kernel) {
    std::copy_n(space.swept, D, kernel.swept);
    return kernel;
  };

  Plan<D> plan(tile, domain.grown<D>(2, 2), nodes);
  walls.reflect_cells(
      plan.add({"hydro::predict", D + 4, D == 2 ? 41 : 63}, accelerated.grown<D>(1, 0), domain,
               with_grid(Predict<D>{space.start, space.viscosity, space.stress, constants.gas})),
      space.stress);
  walls.reflect_velocity(plan.add({"hydro::accelerate", 2 * D + 2, D == 2 ? 35 : 57}, accelerated, domain,
                                  with_grid(Accelerate<D>{space.start, moved, space.stress})),
                         moved);
  auto correct = with_swept(with_grid(Correct<D>{space.start, moved, space.stress}));
  correct.skew[nodes.stored_axis(2)] = nodes.order[(nodes.stored_axis(2) + 1) % 3] == 0 ? 1 : -1;
  Ghosts<D>& corrected =
      plan.add({"hydro::correct", 3 * D + 5, D == 2 ? 64 : 110}, needs.correct, domain, correct);
  walls.reflect_thermodynamics(corrected, moved);
  for (int axis = 0; axis < D; ++axis) walls.reflect_flux(corrected, space.swept[axis], axis);

  for (int sweep = 0, to_come = (1 << D) - 1; sweep < D; ++sweep) {
    to_come -= 1 << axes[sweep];
    const bool is_last = to_come == 0;
    const Region for_cells = needs.cells[sweep], for_nodes = is_last ? tile : needs.nodes[sweep];
    with_sweep<D>(axes[sweep], to_come, [&]<int axis, int others>(Sweep<D, axis, others> data) {
      data = with_swept(decltype(data){.before = space.stages[sweep],
                                       .after = space.stages[sweep + 1],
                                       .mass_flux = space.mass_flux[sweep]});
      Ghosts<D>& remapped = plan.add({"hydro::remap_cells", 5.0 + D - sweep, D == 2 ? 125 : 136}, for_cells,
                                     domain, RemapCells<D, axis, others>{data});
      walls.reflect_cells(remapped, data.after.density);
      walls.reflect_flux(remapped, data.mass_flux, axis);
      if (!is_last) walls.reflect_cells(remapped, data.after.energy);
      Ghosts<D>& moving = plan.add({"hydro::remap_nodes", 3.0 * D + 1 - sweep, D == 2 ? 142 : 221}, for_nodes,
                                   domain, RemapNodes<D, axis, others>{data});
      if (!is_last) walls.reflect_velocity(moving, data.after);
    });
  }
  if constexpr (!on_gpu)
    plan.add({"hydro::keep", 4, 0}, tile, domain, KeepCells<D>{space.stages[D], space.end});
  return plan;
}

template Plan<2> plan_step(const Region&, const Workspace<2>&, const StepConstants&, bool);
template Plan<3> plan_step(const Region&, const Workspace<3>&, const StepConstants&, bool);

}  // namespace karpos::hydro::cloverleaf
