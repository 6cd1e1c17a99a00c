// A program with one module of its own: heat conduction in an insulated box, dT/dt = D laplacian(T).
#include "app/program.hpp"
#include "grid/transfer.hpp"
#include "solvers/krylov/grid_cg.hpp"

namespace {

using namespace karpos;

constexpr std::array walls{Edge::open, Edge::open, Edge::open};

/// A step of backward Euler solves (1 - dt D laplacian) T' = T. This is the left side at one cell.
struct Conduction {
  Block block;
  Vector<double> rates;  ///< dt D / spacing^2

  KARPOS_INLINE double operator()(const Field<double>& field, int i, int j, int k) const {
    const double here = *field.at(i, j, k);
    double sum = here;
    for (int side = -1; side <= 1; side += 2) {  // no heat crosses a wall
      if (block.x.is_on_grid(i + side)) sum += rates.x * (here - *field.at(i + side, j, k));
      if (block.y.is_on_grid(j + side)) sum += rates.y * (here - *field.at(i, j + side, k));
      if (block.z.is_on_grid(k + side)) sum += rates.z * (here - *field.at(i, j, k + side));
    }
    return sum;
  }
};

struct Moments {
  Field<double> field;

  KARPOS_INLINE Kokkos::Array<double, 2> operator()(int i, int j, int k) const {
    return {*field.at(i, j, k), *field.at(i, j, k) * *field.at(i, j, k)};
  }
};

class Heat final : public Simulation {
 public:
  Heat(const Node& input, const Communicator& ranks)
      : input_(input),
        ranks_(ranks),
        box_(CellBox::of(input["mesh"])),
        mesh_(Mesh::of_centres(box_, Block::of(box_.cells, walls, ranks.rank(), ranks.size()))),
        temperature_("heat::temperature", Layout::of<double>(mesh_.block.extent(), 1)),
        solver_(mesh_.block, ranks) {}

  void initialise() override {
    ranks_.together([&] { sample(input_["initial.temperature"], 0, 1, mesh_, temperature_, 0); });
  }

  State state() override { return {{as_array("temperature", temperature_, mesh_.block)}}; }
  void begin_stage(const Node& stage, const Clock& /*clock*/) override { dt_ = stage["dt"].real(); }

  void advance(Leg& leg) override {
    const Vector<double> spacing = to_vector(box_.spacing), ones{1, 1, 1};
    const Conduction left{mesh_.block, dt_ * input_["diffusivity"].real() * ones / (spacing * spacing)};
    while (leg.is_open()) {
      solver_.solve(left, temperature_, temperature_, {.rtol = 1e-12});
      if (leg.count_step(leg.clock().time + dt_)) leg.record(measure());
    }
  }

  std::vector<Column> columns() const override { return {{"mean", "Temperature"}, {"rms", "Temperature"}}; }

  std::vector<double> measure() override {
    const auto sums = sum_over_box<2>("heat::moments", mesh_.block.extent(), ranks_, Moments{temperature_});
    return {sums[0] / box_.cell_count(), std::sqrt(sums[1] / box_.cell_count())};
  }

  double work_per_step() const override { return box_.cell_count(); }
  std::optional<GridSnapshot> snapshot() override { return box_.snapshot(state().arrays); }
  Figures figures() override { return {.pictures = {middle_plane("T", temperature_, 0, mesh_, ranks_)}}; }

 private:
  Node input_;
  Communicator ranks_;
  CellBox box_;
  Mesh mesh_;
  Field<double> temperature_;
  solvers::GridCg<Conduction> solver_;
  double dt_ = 0;
};

}  // namespace

int main(int argument_count, char** arguments) {
  const Key initial =
      Key::section("initial", "the start", {Key::expression("temperature", "T").in("K").required()});
  const Module heat{
      .name = "heat",
      .help = "heat conduction in an insulated box",
      .work_unit = "cell-steps",
      .time_unit = "s",
      .keys = {CellBox::key().required(), Key::real("diffusivity", "D").in("m^2/s").above(0).required(),
               initial.required()},
      .stages = {timed_stage("run", "implicit steps", "s",
                             {Key::real("dt", "time step").in("s").above(0).required()})},
      .memory = [](const Node& input) { return 80 * CellBox::of(input["mesh"]).cell_count(); },
      .create = [](const Node& input,
                   const Communicator& ranks) { return std::make_unique<Heat>(input, ranks); }};
  return run_program(argument_count, arguments, {heat}, {});
}
