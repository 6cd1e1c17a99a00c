#include "hydro/godunov/scheme.hpp"

#include <climits>

#include "grid/transfer.hpp"
#include "hydro/controls.hpp"
#include "hydro/godunov/boundaries.hpp"
#include "hydro/godunov/cells.hpp"
#include "hydro/godunov/plan.hpp"
#include "parallel/halo.hpp"
#include "parallel/sum.hpp"

namespace karpos::hydro::godunov {
namespace {

Block block_of(const Problem& problem, int rank, int ranks) {
  const auto edge = [&](int axis) {
    return problem.boundaries[axis][0].kind == Boundary::Kind::periodic ? Edge::periodic : Edge::open;
  };
  return Block::of(problem.cells, {edge(0), edge(1), edge(2)}, rank, ranks, problem.axis_order());
}

/// A problem in 1D runs as one row of a 2D mesh, with nothing crossing y. The row is its own neighbour.
int kernel_dimensions(const Problem& problem) { return std::max(problem.dimensions, 2); }

Layout layout_of(const Block& block, const Problem& problem, int components) {
  Layout layout =
      padded_layout(block, components, {2, problem.dimensions > 1 ? 2 : 0, problem.dimensions > 2 ? 2 : 0});
  if (problem.dimensions == 1) layout.row_stride = 0;
  return layout;
}

int state_components(const Problem& problem) {
  return kernel_dimensions(problem) + 2 + static_cast<int>(problem.tracers.size());
}

/// On a GPU, tracers need the gas half a step on and the mass fluxes.
int carrier_components(const Problem& problem) {
  return on_gpu && !problem.tracers.empty() ? 2 * kernel_dimensions(problem) + 2 : 0;
}

/// The layers that a CPU keeps of each value. Fluxes across the march need only one.
struct RingDepths {
  int primitives = 4, halfway = 2, slopes = 2, last_fluxes = 2;

  static RingDepths of(const Problem& problem) {
    if (problem.dimensions == 1) return {1, 1, 1, 1};
    return {.halfway = problem.tracers.empty() ? 2 : 4};
  }

  int total(int axes) const { return primitives + halfway + axes * slopes + axes - 1 + last_fluxes; }
};

/// The components of the fields keep the input's order, and kernels see the momenta in that of memory.
template <int D>
class Godunov final : public Scheme {
 public:
  Godunov(const Node& input, const Problem& problem, const Communicator& ranks)
      : input_(input),
        problem_(problem),
        ranks_(ranks),
        gas_{problem.gamma},
        cfl_(Controls::of(input, problem).cfl),
        cells_(Mesh::of_centres(problem, block_of(problem, ranks.rank(), ranks.size()))),
        own_(Region::of(cells_.block)),
        fields_{field("hydro::state", state_components(problem)),
                field("hydro::state", state_components(problem))},
        repairs_(field("hydro::repairs", 1)),
        halo_(cells_.block, fields_[0], ranks),
        repairs_halo_(cells_.block, repairs_, ranks),
        search_(cells_.block, ranks),
        depths_(RingDepths::of(problem)),
        pipeline_(cells_.block, {.rings = (2 + 2 * D) * (D + 2),
                                 .layers = depths_.total(D) * (D + 2),
                                 .cache_bytes = 700'000,
                                 .rim = 2,
                                 .values = 2 * state_components(problem)}) {
    if (carrier_components(problem) > 0) carrier_ = field("hydro::carrier", carrier_components(problem));
    for (int which = 0; which < 2; ++which)
      ghosts_[which] = {ghosts_of(fields_[which], true), ghosts_of(fields_[which], false)};
  }

  const Mesh& cells() const override { return cells_; }

  void initialise() override {
    const Node& initial = input_["initial"];
    const Field<double>& state = fields_[now_];
    const bool from_energy = initial.has("energy");
    ranks_.together([&] {
      sample(initial["density"], 0, 1, cells_, state, 0);
      for (int axis = 0; axis < problem_.dimensions && initial.has("velocity"); ++axis) {
        sample(initial["velocity"].children[axis], 0, 1, cells_, state, 1 + axis);
      }
      sample(initial[from_energy ? "energy" : "pressure"], 0, 1, cells_, state, D + 1);
      for (int tracer = 0; tracer < tracers(); ++tracer)
        sample(input_["tracers"].children[tracer], 0, 1, cells_, state, D + 2 + tracer);
    });
    for_each_cell<D>(
        "hydro::conserved", own_,
        ChangeVariables<D, true>{slabs(state), slabs(state), tracers(), state.pitch, gas_, from_energy});
    if (const Node* ball = initial.find("deposit")) deposit(*ball);
  }

  std::vector<Array> state() override { return {as_array("conserved", fields_[now_], cells_.block)}; }

  Limit examine() override {
    halo_.exchange(fields_[now_]);
    for (Ghosts<D>& ghosts : ghosts_[now_]) ghosts.fill();
    return limit_of(fields_[now_], false, false);
  }

  /// Where a cell would turn negative the step is taken again, with the safe flux on that cell's faces.
  /// Both neighbours of a face see the same flux, so all is still conserved.
  Limit step(std::int64_t /*number*/, double dt) override {
    const Field<double>& next = fields_[1 - now_];
    Limit limit = attempt(dt, false);
    if (limit.cause() == Cause::needs_repair) Kokkos::deep_copy(repairs_.storage, 0);
    while (limit.cause() == Cause::needs_repair) {
      for_each_cell<D>("hydro::mark", own_,
                       MarkForRepair<D>{slabs(next, cells_.block.order), Slab::of<D>(repairs_, 0)});
      repairs_halo_.exchange(repairs_);
      limit = attempt(dt, true);
    }
    now_ = 1 - now_;
    for (Ghosts<D>& ghosts : ghosts_[now_]) ghosts.fill();
    return limit;
  }

  GasTotals totals() override {
    const double volume = problem_.cell_volume();
    const auto sums = sum<D + 3>("hydro::totals", CellTotals<D>{slabs(fields_[now_])});
    GasTotals totals{volume * sums[0], volume * sums[D + 1], volume * sums[D + 2]};
    for (int axis = 0; axis < problem_.dimensions; ++axis) totals.momentum.push_back(volume * sums[1 + axis]);
    for (int tracer = 0; tracer < tracers(); ++tracer) {
      totals.tracers.push_back(
          volume * sum<1>("hydro::totals", CellValue<D>{Slab::of<D>(fields_[now_], D + 2 + tracer)})[0]);
    }
    return totals;
  }

  const Field<double>& primitives(const Region& region) override {
    const Field<double>& spare = fields_[1 - now_];
    for_each_cell<D>(
        "hydro::primitives", region,
        ChangeVariables<D, false>{slabs(fields_[now_]), slabs(spare), tracers(), spare.pitch, gas_, false});
    return spare;
  }

  int velocity_components() const override { return D; }

 private:
  Field<double> field(const std::string& label, int components) const {
    return {label, layout_of(cells_.block, problem_, components)};
  }
  int tracers() const { return static_cast<int>(problem_.tracers.size()); }
  double inverse_spacing(int axis) const {
    return axis < problem_.dimensions ? 1 / problem_.spacing[cells_.block.order[axis]] : 0;
  }

  static Slabs<D> slabs(const Field<double>& state, const AxisOrder& order = given_order) {
    Slabs<D> all;
    for (int component = 0; component < D + 2; ++component) {
      const bool is_momentum = component > 0 && component <= D;
      all.slabs[component] = Slab::of<D>(state, is_momentum ? 1 + order[component - 1] : component);
    }
    return all;
  }

  /// Of the inflows, or of all other sides.
  Ghosts<D> ghosts_of(const Field<double>& state, bool of_inflows) const {
    Ghosts<D> ghosts(stored_region(cells_.block, state), cells_.block);
    for (int axis = 0; axis < D; ++axis) {
      const int given = cells_.block.order[axis];
      for (int component = 0; component < state.components; ++component) {
        const auto rule = [&](const Boundary& side) {
          return (side.kind == Boundary::Kind::inflow) == of_inflows
                     ? state_rule<D>(side, given, component, gas_)
                     : GhostRule::Side{};
        };
        ghosts.add(Slab::of<D>(state, component), axis,
                   {problem_.cells[given], rule(problem_.boundaries[given][0]),
                    rule(problem_.boundaries[given][1])});
      }
    }
    return ghosts;
  }

  template <int count, class Kernel>
  std::array<double, count> sum(const std::string& label, const Kernel& kernel) const {
    return sum_over_box<count>(label, own_.extent(), ranks_, InRegion<D, double, Kernel>(own_, kernel));
  }

  Slab repair_slab(bool repairs) const { return repairs ? Slab::of<D>(repairs_, 0) : Slab{}; }

  Limit limit_of(const Field<double>& state, bool may_repair, bool was_repaired) {
    return search_.find<D>(
        {"hydro::limit", D + 2, D == 2 ? 50 : 57}, own_,
        CourantLimit<D>{slabs(state, cells_.block.order),
                        repair_slab(was_repaired),
                        may_repair,
                        gas_,
                        {inverse_spacing(0) / cfl_, inverse_spacing(1) / cfl_, inverse_spacing(2) / cfl_}});
  }

  Limit attempt(double dt, bool repairs) {
    auto& plans = plans_[now_][repairs ? 1 : 0];
    if (plans.empty()) {
      plans = pipeline_.plan([&](const Region& tile, auto rings) {
        return plan_step<D>(tile, step_data(rings, repairs), problem_, cells_.block, fields_[0].pitch);
      });
    }
    pipeline_.run("hydro::step", plans, dt);
    Limit limit;
    halo_.exchange(fields_[1 - now_], [&] { limit = limit_of(fields_[1 - now_], true, repairs); });
    return limit;
  }

  RingStep<D> step_data(typename Pipeline<D>::Rings& rings, bool repairs) const {
    const Block& block = cells_.block;
    RingStep<D> step{{.before = slabs(fields_[now_], block.order),
                      .after = slabs(fields_[1 - now_], block.order),
                      .repairs = repair_slab(repairs),
                      .gas = gas_}};
    const auto take_rings = [&](Slabs<D>& variables, int layers) {
      for (Slab& slab : variables.slabs) slab = rings.take(layers);
    };
    take_rings(step.primitives, depths_.primitives);
    take_rings(step.halfway, depths_.halfway);
    if (carrier_.is_allocated()) step.halfway = slabs(carrier_);
    for (int axis = 0; axis < D; ++axis) {
      take_rings(step.slopes[axis], depths_.slopes);
      take_rings(step.fluxes[axis], axis == D - 1 ? depths_.last_fluxes : 1);
      if (carrier_.is_allocated()) step.fluxes[axis].slabs[0] = Slab::of<D>(carrier_, D + 2 + axis);
      step.inverse_spacing[axis] = inverse_spacing(axis);
      step.gravity[axis] = problem_.gravity[block.order[axis]];
      for (int side = 0; side < 2; ++side) {
        const bool is_wall = problem_.boundaries[block.order[axis]][side].kind == Boundary::Kind::wall;
        step.behind_wall[axis][side] =
            is_wall ? (side == 0 ? -1 : block[axis].points) - block[axis].begin : INT_MIN;
      }
    }
    return step;
  }

  /// A ball too small to hold any cell's centre takes the nearest cells.
  void deposit(const Node& ball) {
    const Triple centre = ball["center"].triple();
    Deposit<D> kernel{.energy = Slab::of<D>(fields_[now_], D + 1)};
    double nearest_squared = 0;
    for (int axis = 0; axis < problem_.dimensions; ++axis) {
      const Axis& stored = cells_.block[axis];
      const int given = cells_.block.order[axis];
      kernel.spacing[axis] = problem_.spacing[given];
      kernel.period[axis] = stored.edge == Edge::periodic ? stored.points : 0;
      kernel.first_centre[axis] =
          stored.begin + 0.5 - (centre[given] - problem_.origin[given]) / problem_.spacing[given];
      nearest_squared +=
          std::pow(problem_.centre(given, problem_.cell_at(given, centre[given])) - centre[given], 2);
    }
    // The margin keeps rounding from telling mirror images apart.
    const double margin = 1e-9 * problem_.spacing[0];
    kernel.radius_squared = std::pow(std::max(ball["radius"].real(), std::sqrt(nearest_squared)) + margin, 2);
    // With no amount yet, the first pass only counts the cells.
    const double heated_cells = sum<1>("hydro::deposit", kernel)[0];
    kernel.amount = ball["energy"].real() / (problem_.cell_volume() * heated_cells);
    sum<1>("hydro::deposit", kernel);
  }

  Node input_;
  Problem problem_;
  Communicator ranks_;
  IdealGas gas_;
  double cfl_;
  Mesh cells_;
  Region own_;
  std::array<Field<double>, 2> fields_;
  int now_ = 0;
  Field<double> repairs_, carrier_;
  Halo<double> halo_, repairs_halo_;
  std::vector<Ghosts<D>> ghosts_[2];  ///< Inflows come first, so that a wall mirrors them in a corner.
  LimitSearch search_;
  RingDepths depths_;
  Pipeline<D> pipeline_;
  typename Pipeline<D>::Plans
      plans_[2][2];  ///< By the field that holds the state, and whether cells are repaired.
};

}  // namespace

std::unique_ptr<Scheme> create_scheme(const Node& input, const Problem& problem, const Communicator& ranks) {
  if (problem.dimensions == 3) return std::make_unique<Godunov<3>>(input, problem, ranks);
  return std::make_unique<Godunov<2>>(input, problem, ranks);
}

double memory(const Problem& problem) {
  const int arrays = 2 * state_components(problem) + 1 + carrier_components(problem);
  return static_cast<double>(layout_of(block_of(problem, 0, 1), problem, 1).size) * arrays * sizeof(double);
}

}  // namespace karpos::hydro::godunov
