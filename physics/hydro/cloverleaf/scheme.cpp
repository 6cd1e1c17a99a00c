#include "hydro/cloverleaf/scheme.hpp"

#include "grid/transfer.hpp"
#include "hydro/cloverleaf/cells.hpp"
#include "hydro/cloverleaf/plan.hpp"
#include "hydro/controls.hpp"
#include "parallel/halo.hpp"
#include "parallel/sum.hpp"

namespace karpos::hydro::cloverleaf {
namespace {

/// The ranks share out the nodes. A cell goes with the node at its lower corner.
Block node_block(const Problem& problem, int rank, int ranks) {
  const auto& cells = problem.cells;
  return Block::of({cells[0] + 1, cells[1] + 1, problem.dimensions == 3 ? cells[2] + 1 : 1},
                   {Edge::open, Edge::open, Edge::open}, rank, ranks, problem.axis_order());
}

Block cell_block(const Block& nodes, const Problem& problem) {
  const auto clipped = [&](int axis) {
    Axis cells = nodes[axis];
    cells.points = problem.cells[nodes.order[axis]];
    cells.begin = std::min(cells.begin, cells.points);
    cells.count = std::min(cells.count, cells.points - cells.begin);
    return cells;
  };
  return {clipped(0), clipped(1), clipped(2), nodes.order};
}

Layout layout_of(const Block& nodes, int dimensions, int components) {
  const auto ghosts = [&](int axis) {
    return axis >= dimensions ? 0 : nodes[axis].parts > 1 ? step_reach : 2;
  };
  return padded_layout(nodes, components, {ghosts(0), ghosts(1), ghosts(2)});
}

/// q, and on a GPU the swept volumes too.
int work_components(int dimensions) { return on_gpu ? 1 + dimensions : 1; }

template <int D>
class Staggered final : public Scheme {
 public:
  Staggered(const Node& input, const Problem& problem, const Communicator& ranks)
      : input_(input),
        problem_(problem),
        ranks_(ranks),
        nodes_(node_block(problem, ranks.rank(), ranks.size())),
        cells_(Mesh::of_centres(problem, cell_block(nodes_, problem))),
        fields_{Field<double>("hydro::state", layout_of(nodes_, D, D + 2)),
                Field<double>("hydro::state", layout_of(nodes_, D, D + 2))},
        work_("hydro::work", layout_of(nodes_, D, work_components(D))),
        halo_(nodes_, fields_[0], ranks),
        search_(cells_.block, ranks),
        pipeline_(nodes_, {.rings = rings,
                           .layers = rings * ring_layers,
                           .cache_bytes = D == 2 ? 1'200'000 : 12'000'000,
                           .rim = step_reach,
                           .values = 2 * (D + 2) + 1}) {
    const Controls controls = Controls::of(input, problem);
    viscosity_ =
        Viscosity<D>{.viscosity = Slab::of<D>(work_, 0),
                     .gas = {problem.gamma},
                     .inverse_safety = {1 / controls.sound, 1 / controls.flow, 1 / controls.divergence}};
    const Triple spacing = nodes_.stored(problem.spacing);
    for (int axis = 0; axis < D; ++axis) {
      viscosity_.spacing[axis] = spacing[axis];
      viscosity_.inverse_spacing[axis] = 1 / spacing[axis];
      viscosity_.inverse_shortest = std::max(viscosity_.inverse_shortest, 1 / spacing[axis]);
    }
    const Walls<D> walls{cells_.block.global_extent()};
    for (int which = 0; which < 2; ++which) {
      Ghosts<D>& ghosts = ghosts_.emplace_back(stored_region(nodes_, work_), nodes_);
      walls.reflect_thermodynamics(ghosts, flow(which));
      walls.reflect_velocity(ghosts, flow(which));
    }
  }

  const Mesh& cells() const override { return cells_; }

  void initialise() override {
    if (const Node* states = input_.find("initial.states")) {
      const auto& [x, y, z] = problem_.origin;
      const auto& [dx, dy, dz] = problem_.spacing;
      for_each_cell<D>("hydro::paint", Region::of(nodes_),
                       Paint<D>{flow(now_, given_order),
                                to_device("hydro::states", painted_states(*states, problem_)),
                                nodes_,
                                {x, y, z},
                                {dx, dy, dz}});
      return;
    }
    const Node& initial = input_["initial"];
    const bool by_pressure = initial.has("pressure");
    ranks_.together([&] {
      sample(initial["density"], 0, 1, cells_, fields_[now_], 0);
      sample(initial[by_pressure ? "pressure" : "energy"], 0, 1, cells_, fields_[now_], 1);
      for (int axis = 0; axis < D && initial.has("velocity"); ++axis) {
        sample(initial["velocity"].children[axis], 0, 1, {nodes_, problem_.origin, problem_.spacing},
               fields_[now_], 2 + axis);
      }
    });
    if (by_pressure)
      for_each_cell<D>("hydro::energy", Region::of(cells_.block),
                       EnergyFromPressure<D>{flow(now_), viscosity_.gas});
  }

  std::vector<Array> state() override {
    return {as_array("density_and_energy", fields_[now_], cells_.block, {0, 2}), *node_velocity()};
  }

  std::optional<Array> node_velocity() override {
    return as_array("velocity", fields_[now_], nodes_, {2, D + 2});
  }

  Limit examine() override {
    halo_.exchange(fields_[now_]);
    ghosts_[now_].fill();
    viscosity_.flow = flow(now_);
    // q is found around the block too, which saves exchanging it.
    Region around = Region::of(nodes_);
    if (volume(nodes_.extent()) > 0) around = around.grown<D>(step_reach - 1, step_reach - 1);
    Region domain = domain_of(nodes_).template grown<D>(0, -1);
    return search_.find<D>({"hydro::viscosity", D + 3, D == 2 ? 121 : 205}, around & domain, viscosity_);
  }

  Limit step(std::int64_t number, double dt) override {
    const bool ascending = number % 2 == 1;
    // A GPU's passes go back and forth between the two fields, and in 3D end where they began.
    const int end = on_gpu && D == 3 ? now_ : 1 - now_;
    auto& plans = plans_[now_][ascending ? 1 : 0];
    if (plans.empty()) {
      const auto& inverse = viscosity_.inverse_spacing;
      const StepConstants constants{nodes_, viscosity_.gas, {inverse[0], inverse[1], inverse[2]}};
      plans = pipeline_.plan([&](const Region& tile, auto own_rings) {
        return plan_step<D>(tile, workspace(end, own_rings), constants, ascending);
      });
    }
    pipeline_.run("hydro::step", plans, dt);
    now_ = end;
    return examine();
  }

  GasTotals totals() override {
    const Region own = Region::of(cells_.block);
    const auto sums = sum_over_box<3>("hydro::totals", own.extent(), ranks_,
                                      InRegion<D, double, CellTotals<D>>(own, {flow(now_)}));
    const double volume = problem_.cell_volume();
    return {volume * sums[0], volume * sums[1], volume * sums[2]};
  }

  const Field<double>& primitives(const Region& region) override {
    const Field<double>& spare = fields_[1 - now_];
    Primitives<D> kernel{.flow = flow(now_, given_order), .gas = viscosity_.gas};
    for (int component = 0; component < D + 2; ++component)
      kernel.result[component] = Slab::of<D>(spare, component);
    for_each_cell<D>("hydro::primitives", region, kernel);
    return spare;
  }

  int velocity_components() const override { return D; }

 private:
  /// The stress, the swept volumes and mass fluxes, and each stage but the last one's velocity.
  static constexpr int rings = 1 + 2 * D + (D + 1) * (D + 2) - D, ring_layers = 8;

  /// The fields keep the velocities in the input's order, and a step sees them in that of memory.
  Flow<D> flow(int which) const { return flow(which, nodes_.order); }

  Flow<D> flow(int which, const AxisOrder& order) const {
    Flow<D> slabs{Slab::of<D>(fields_[which], 0), Slab::of<D>(fields_[which], 1)};
    for (int axis = 0; axis < D; ++axis) slabs.velocity[axis] = Slab::of<D>(fields_[which], 2 + order[axis]);
    return slabs;
  }

  Workspace<D> workspace(int end, typename Pipeline<D>::Rings& own_rings) const {
    Workspace<D> space{.start = flow(now_), .end = flow(end), .viscosity = viscosity_.viscosity};
    // On a GPU q, the stress and each mass flux take turns in one array.
    space.stress = on_gpu ? space.viscosity : own_rings.take(ring_layers);
    for (int axis = 0; axis < D; ++axis) {
      space.swept[axis] = on_gpu ? Slab::of<D>(work_, 1 + axis) : own_rings.take(ring_layers);
      space.mass_flux[axis] = on_gpu ? space.viscosity : own_rings.take(ring_layers);
    }
    for (int stage = 0; stage <= D; ++stage) {
      Flow<D>& slabs = space.stages[stage];
      slabs = on_gpu ? flow((now_ + 1 + stage) % 2) : space.end;
      if (on_gpu) continue;
      slabs.density = own_rings.take(ring_layers);
      slabs.energy = own_rings.take(ring_layers);
      for (int axis = 0; axis < D && stage < D; ++axis) slabs.velocity[axis] = own_rings.take(ring_layers);
    }
    return space;
  }

  Node input_;
  Problem problem_;
  Communicator ranks_;
  Block nodes_;
  Mesh cells_;
  std::array<Field<double>, 2> fields_;
  int now_ = 0;
  Field<double> work_;
  Halo<double> halo_;
  std::vector<Ghosts<D>> ghosts_;
  Viscosity<D> viscosity_{};
  LimitSearch search_;
  Pipeline<D> pipeline_;
  typename Pipeline<D>::Plans plans_[2]
                                    [2];  ///< By the field that holds the state, and the order of the sweeps.
};

}  // namespace

std::unique_ptr<Scheme> create_scheme(const Node& input, const Problem& problem, const Communicator& ranks) {
  if (problem.dimensions == 3) return std::make_unique<Staggered<3>>(input, problem, ranks);
  return std::make_unique<Staggered<2>>(input, problem, ranks);
}

double memory(const Problem& problem) {
  const int dimensions = problem.dimensions, arrays = 2 * (dimensions + 2) + work_components(dimensions);
  return static_cast<double>(layout_of(node_block(problem, 0, 1), dimensions, 1).size) * arrays *
         sizeof(double);
}

}  // namespace karpos::hydro::cloverleaf
