#include "micromagnetics/llg3d/simulation.hpp"

#include <algorithm>

#include "micromagnetics/average.hpp"
#include "micromagnetics/llg3d/forcing.hpp"
#include "micromagnetics/settings.hpp"
#include "micromagnetics/walls.hpp"

namespace karpos::micromagnetics::llg3d {
namespace {

const std::array<std::string, 3> component_names{"mx", "my", "mz"};

Mesh mesh_of(const Node& section, int rank, int ranks) {
  std::array<Edge, 3> edges{};
  for (int axis = 0; axis < 3; ++axis)
    edges[axis] = section["periodic"].children[axis].flag() ? Edge::periodic : Edge::mirror;
  const double spacing = section["spacing"].real();
  const Extent nodes = section["nodes"].counts();
  return {Block::of(nodes, edges, rank, ranks, long_axes_first(nodes)),
          section["origin"].triple(),
          {spacing, spacing, spacing}};
}

template <class Real>
class MagnetSimulation final : public Simulation {
 public:
  MagnetSimulation(const Node& input, const Communicator& ranks)
      : input_(input),
        ranks_(ranks),
        mesh_(mesh_of(input["mesh"], ranks.rank(), ranks.size())),
        given_(mesh_.block.as_given()),
        material_(Material::of(input["material"])),
        magnet_(mesh_, input["seed"].integer(), ranks) {}

  std::vector<std::string> describe() const override {
    const double spacing = mesh_.spacing[0];
    return {text("llg3d model, ", join(given_.global_extent(), " x "), " nodes ", spacing, " m apart, ",
                 input_["precision"].text, " precision, CFL ",
                 rounded_digits(material_.exchange_rate() * dt_ / (spacing * spacing), 3)),
            text("Ms = ", material_.saturation, " A/m, A = ", material_.stiffness,
                 " J/m, alpha = ", material_.damping, ", Ku = ", material_.uniaxial,
                 " J/m^3, K1 = ", material_.cubic_first, " J/m^3")};
  }

  void initialise() override {
    const Node& initial = input_["initial"].children.front();
    const double length = mesh_.spacing[0] * (given_.x.points - 1);
    const auto components =
        initial.key == "m" ? initial.children : wall_expressions(initial, length, material_.wall_width());
    ranks_.together([&] {
      for (int axis = 0; axis < 3; ++axis) sample(components[axis], 0, 1, mesh_, magnet_.m(), axis);
    });
    if (const std::int64_t bad = magnet_.normalise(); bad != no_index) {
      refuse(initial.location, "'initial.m' has no direction at node " + mesh_.block.describe(bad),
             "its length there is zero, or too large or small for this precision");
    }
  }

  State state() override {
    State state{.arrays = {as_array("m", magnet_.m(), mesh_.block)}, .numbers = {{"mean", &mean_}}};
    average_.add_to(state);
    return state;
  }

  void begin_stage(const Node& stage, const Clock& clock) override {
    dt_ = stage["dt"].real();
    average_from_ = stage["average_from"].integer();
    forcing_.emplace(material_, Drive::of(input_, stage), dt_, mesh_, magnet_.m(), ranks_);
    forcing_->prepare(time_after(clock, 0), time_after(clock, 1));
    if (clock.step == 0) mean_ = mean_of_profile();
    if (clock.steps_in_stage() == 0) {
      average_ = {};
      add_to_average(clock);
    }
  }

  void advance(Leg& leg) override {
    const Clock& clock = leg.clock();
    while (leg.is_open()) {
      const auto steps = std::min<std::int64_t>(leg.steps_of(dt_), Magnet<Real>::longest_queue);
      for (std::int64_t ahead = 0; ahead < steps; ++ahead) {
        forcing_->prepare(time_after(clock, ahead), time_after(clock, ahead + 1));
        magnet_.queue_step(clock.step + ahead, forcing_->rates(), forcing_->local_field());
      }
      for (const auto& [mean, first_bad] : magnet_.collect()) {
        if (first_bad != no_index) {
          throw numerical_error(text(
              "micromagnetics: m is not finite at node ", mesh_.block.describe(first_bad), " in step ",
              clock.step + 1, ", t = ", time_after(clock, 1), " s\n  try a smaller dt (now ", dt_, " s)"));
        }
        mean_.assign(mean.begin(), mean.end());
        if (leg.count_step(time_after(clock, 1))) leg.record(mean_);
        add_to_average(clock);
      }
    }
  }

  std::vector<Column> columns() const override {
    const std::string plot = "Mean magnetisation";
    return {{component_names[0], plot}, {component_names[1], plot}, {component_names[2], plot}};
  }

  std::vector<double> measure() override { return mean_; }

  Results results() override {
    Results results{{"m", mean_}};
    average_.add_to(results);
    if (const auto wall = fit_wall(profile_curves()[0])) {
      results.insert(results.end(), {{"wall.position", wall->position, "m"},
                                     {"wall.width", wall->width, "m"},
                                     {"wall.amplitude", wall->amplitude}});
    }
    return results;
  }

  double work_per_step() const override { return static_cast<double>(volume(given_.global_extent())); }

  std::vector<Table> tables() override {
    const auto rows = [this] {
      std::vector<double> values;
      for (const Triple& mean : magnet_.profile()) {
        values.insert(values.end(), {mesh_.position(0, std::ssize(values) / 4), mean[0], mean[1], mean[2]});
      }
      return values;
    };
    return {{"profiles", {"x", component_names[0], component_names[1], component_names[2]}, rows}};
  }

  std::optional<GridSnapshot> snapshot() override {
    const Extent nodes = given_.global_extent();
    return GridSnapshot{.cells = {nodes[0] - 1, nodes[1] - 1, nodes[2] - 1},
                        .origin = mesh_.origin,
                        .spacing = mesh_.spacing,
                        .point_data = state().arrays};
  }

  Figures figures() override {
    Plot profile{.title = "Final m, averaged over y and z", .x_label = "x (m)", .curves = profile_curves()};
    if (const auto wall = fit_wall(profile.curves[0]))
      profile.curves.push_back(wall->curve(profile.curves[0].x));
    Figures figures{.plots = {profile}};
    for (int axis = 0; axis < 3; ++axis) {
      figures.pictures.push_back(
          middle_plane("Final " + component_names[axis], magnet_.m(), axis, mesh_, ranks_));
      figures.pictures.back().lowest = -1;
      figures.pictures.back().highest = 1;
    }
    return figures;
  }

 private:
  /// A product, not a running sum, so that rounding does not pile up.
  double time_after(const Clock& clock, std::int64_t steps) const {
    return clock.stage_start_time + static_cast<double>(clock.steps_in_stage() + steps) * dt_;
  }

  void add_to_average(const Clock& clock) {
    if (clock.steps_in_stage() >= average_from_) average_.add(mean_);
  }

  std::vector<double> mean_of_profile() const {
    const auto profile = magnet_.profile();
    std::vector<double> mean(3);
    for (int axis = 0; axis < 3; ++axis) {
      for (int i = 0; i < given_.x.points; ++i)
        mean[axis] += static_cast<double>(trapezoid_weight(given_.x, i)) * profile[i][axis];
      mean[axis] /= trapezoid_total(given_.x);
    }
    return mean;
  }

  std::vector<Curve> profile_curves() const {
    std::vector<Curve> curves{{component_names[0]}, {component_names[1]}, {component_names[2]}};
    for (const Triple& mean : magnet_.profile()) {
      for (int axis = 0; axis < 3; ++axis) {
        curves[axis].x.push_back(mesh_.position(0, std::ssize(curves[axis].x)));
        curves[axis].y.push_back(mean[axis]);
      }
    }
    return curves;
  }

  Node input_;
  Communicator ranks_;
  Mesh mesh_;
  Block given_;  ///< With the input's axes.
  Material material_;
  Magnet<Real> magnet_;
  std::vector<double> mean_;
  AverageM average_;

  double dt_ = 0;
  std::int64_t average_from_ = 0;
  std::optional<Forcing<Real>> forcing_;
};

}  // namespace

std::unique_ptr<Simulation> create_simulation(const Node& input, const Communicator& ranks) {
  if (is_single(input)) return std::make_unique<MagnetSimulation<float>>(input, ranks);
  return std::make_unique<MagnetSimulation<double>>(input, ranks);
}

double memory(const Node& input) {
  int applied_fields = 0;
  for (const Node& stage : input["stages"].children) {
    const Drive drive = Drive::of(input, stage["run"]);
    if (drive.field_varies_in_space())
      applied_fields = std::max(applied_fields, drive.field_varies_in_time() ? 2 : 1);
  }
  const Block whole = mesh_of(input["mesh"], 0, 1).block;
  return (2 + applied_fields) *
         (is_single(input) ? Magnet<float>::field_bytes(whole) : Magnet<double>::field_bytes(whole));
}

}  // namespace karpos::micromagnetics::llg3d
