#include "micromagnetics/cells/simulation.hpp"

#include "io/log.hpp"
#include "micromagnetics/average.hpp"
#include "micromagnetics/cells/hysteresis.hpp"
#include "micromagnetics/cells/initial.hpp"
#include "micromagnetics/cells/integrator.hpp"
#include "micromagnetics/cells/keys.hpp"
#include "micromagnetics/cells/minimiser.hpp"
#include "micromagnetics/cells/observer.hpp"
#include "micromagnetics/settings.hpp"

namespace karpos::micromagnetics::cells {
namespace {

template <class Real>
class CellSimulation final : public Simulation {
 public:
  CellSimulation(Node input, const Communicator& ranks)
      : input_(std::move(input)), ranks_(ranks), magnet_(input_, ranks), observer_(input_, magnet_, ranks) {}

  std::vector<std::string> describe() const override {
    for (const std::string& warning : magnet_.warnings()) log::warning(warning);
    const Grid& grid = magnet_.grid();
    return {text(join(grid.cells, " x "), " cells of ", join(grid.spacing, " x "), " m, ",
                 input_["precision"].text, " precision, ", input_["demag"].flag() ? "with" : "without",
                 " the demagnetising field")};
  }

  void initialise() override {
    ranks_.together([&] {
      const auto directions = initial_directions(input_, Body(input_, magnet_.grid()), magnet_.grid());
      const Array array = as_array("m", magnet_.m(), magnet_.mesh().block);
      const Triple* next = directions.data();
      for (const Box& piece : array.owned.pieces()) {
        array.set(piece, {next->data(), static_cast<std::size_t>(piece.size())});
        next += piece.size() / 3;
      }
    });
  }

  State state() override {
    State state{.arrays = {as_array("m", magnet_.m(), magnet_.mesh().block)},
                .numbers = {{"progress", &progress_}, {"loop", &loop_}, {"region_order", &region_order_}}};
    average_.add_to(state);
    return state;
  }

  void begin_stage(const Node& stage, const Clock& clock) override {
    if (!drive_) take_up_state();
    const bool is_fresh = progress_[stage_number] != clock.stage;
    if (is_fresh) {
      progress_ = {static_cast<double>(clock.stage), 0, 0};
      average_ = {};
    }
    integrator_.reset();
    minimiser_.reset();
    path_.reset();
    drive_.reset();
    time_ = clock.time;
    drive_.emplace(input_, stage, magnet_, ranks_, time_);
    magnet_.set_damping(stage.has("alpha") ? std::optional(stage["alpha"].real()) : std::nullopt);
    average_from_ = stage.has("average_from") ? stage["average_from"].integer() : no_step_limit;
    if (stage.key == "run") {
      integrator_.emplace(stage, magnet_, *drive_, progress_[step_length]);
    } else {
      begin_descent(stage, clock, is_fresh);
    }
    evaluations_each_ = !integrator_ ? 1 : integrator_->has_fixed_dt() ? 2 : 6;
    found_.reset();
    if (is_fresh) add_to_average(clock);
  }

  void advance(Leg& leg) override {
    const std::int64_t first_step = leg.clock().step;
    integrator_ ? integrate(leg) : path_ ? follow_path(leg) : minimise(leg);
    if (leg.clock().step == first_step) return;
    evaluations_each_ = static_cast<double>(magnet_.evaluations() -
                                            std::exchange(evaluations_counted_, magnet_.evaluations())) /
                        static_cast<double>(leg.clock().step - first_step);
  }

  std::string shortfall() const override { return shortfall_; }
  bool passes_time() const override { return integrator_.has_value(); }
  bool has_first_row() const override { return !path_; }

  double work_per_step() const override { return evaluations_each_ * magnet_.grid().cell_count(); }

  std::vector<Column> columns() const override { return observer_.columns(); }
  std::vector<double> measure() override { return observer_.row(measurements()); }

  Results results() override {
    Results results = observer_.results(measurements());
    if (average_.samples() > 1) average_.add_to(results);
    if (!loop_.empty()) std::ranges::copy(loop_results(loop_), std::back_inserter(results));
    return results;
  }

  std::optional<GridSnapshot> snapshot() override {
    drive_->set_time(time_);
    return observer_.snapshot();
  }

  void write_beside_snapshot(const Path& stem) override { observer_.write_ovf(Path(stem) += ".ovf", time_); }

  void write_files(const Path& folder) override { observer_.write_ovf(folder / final_state_file, time_); }

  Figures figures() override {
    Figures figures{.pictures = {observer_.picture()}};
    if (!loop_.empty()) figures.plots.push_back(loop_plot(loop_));
    return figures;
  }

 private:
  /// The places in `progress_`: the stage that the others are for, its next dt or descent, and its
  /// iterations.
  enum Place : std::size_t { stage_number, step_length, iterations };

  /// Once m has come from the input or from a checkpoint.
  void take_up_state() {
    if (!magnet_.settle()) {
      refuse(input_[input_.has("geometry") ? "geometry" : "material.Ms"].location, "no cell is magnetic",
             "a cell is vacuum where it lies outside 'geometry', where Ms is 0, and where the initial file "
             "has no m");
    }
    const std::vector<double> order{1.0 * text_checksum(join(observer_.region_names(), " "))};
    if (!region_order_.empty() && region_order_ != order)
      throw input_error("cannot resume: the order of 'regions' has changed");
    region_order_ = order;
  }

  void begin_descent(const Node& stage, const Clock& clock, bool is_fresh) {
    minimiser_.emplace(stage, magnet_, progress_[step_length], progress_[iterations]);
    if (const double least = Minimiser<Real>::least_torque(magnet_); least > stage["torque"].real()) {
      const std::string floor = text(rounded_digits(least, 3), " A/m, the least that ",
                                     input_["precision"].text, " precision resolves in the stiffest cell");
      if (least > 1e-3 * magnet_.largest_saturation())
        refuse(stage.key_location, "this stage could stop at a torque of " + floor,
               "use 'precision: double', or an Ms of 0 for cells that are all but empty");
      log::warning(text("stage ", clock.stage, " may stop at a torque of up to ", floor));
    }
    if (stage.key != "hysteresis") return;
    path_.emplace(stage);
    if (is_fresh) loop_.clear();
    set_path_field(std::max<std::int64_t>(clock.steps_in_stage() - 1, 0));
  }

  void set_path_field(std::int64_t point) {
    magnet_.forces().sweep = (1 / mu0 * to_vector(path_->field(point))).template as<Real>();
  }

  void count_step(Leg& leg, double time) {
    time_ = time;
    found_.reset();
    if (leg.count_step(time) || (path_ && Cadence::of(input_["output.series"]).enabled))
      leg.record(measure());
  }

  void integrate(Leg& leg) {
    while (leg.is_open()) {
      count_step(leg, integrator_->step(leg.clock(), leg.landing_time()));
      add_to_average(leg.clock());
    }
    if (integrator_->has_fixed_dt())
      measurements();  // Heun's steps are only queued, and do not show whether m is still finite
  }

  void minimise(Leg& leg) {
    while (leg.is_open() && !minimiser_->is_over()) {
      minimiser_->iterate();
      count_step(leg, time_);
    }
    if (!minimiser_->is_over()) return;
    shortfall_ = minimiser_->shortfall();
    leg.end_stage();
  }

  /// A field is one step. A leg that has worked long on one ends without it, so that signals are heard.
  void follow_path(Leg& leg) {
    auto allowed = std::max<std::int64_t>(
        10, (on_gpu ? 1'000'000'000 : 10'000'000) / (volume(magnet_.grid().cells) + 1000));
    while (leg.is_open()) {
      const std::int64_t point = leg.clock().steps_in_stage();
      set_path_field(point);
      found_.reset();
      minimiser_->nudge();
      for (; !minimiser_->is_over(); minimiser_->iterate()) {
        if (--allowed < 0) return;
      }
      shortfall_ = minimiser_->shortfall();
      count_step(leg, time_);
      path_->add_point(point, measurements().m, loop_);
      if (point + 1 == path_->points() || !shortfall_.empty()) return leg.end_stage();
      minimiser_->restart();
    }
  }

  const Measurements& measurements() {
    if (found_) return *found_;
    drive_->set_time(time_);
    found_ = magnet_.measure();
    if (!std::isfinite(length(found_->m) + found_->energies[total])) {
      throw numerical_error(text("micromagnetics: m or its energy is not finite by t = ", time_,
                                 " s\n  try a smaller dt, and see that no temperature is negative"));
    }
    return *found_;
  }

  void add_to_average(const Clock& clock) {
    if (clock.steps_in_stage() >= average_from_) average_.add(measurements().m);
  }

  Node input_;
  Communicator ranks_;
  Magnet<Real> magnet_;
  Observer<Real> observer_;

  std::vector<double> progress_{-1, 0, 0}, loop_, region_order_;
  AverageM average_;

  std::optional<Drive<Real>> drive_;
  std::optional<Integrator<Real>> integrator_;
  std::optional<Minimiser<Real>> minimiser_;
  std::optional<FieldPath> path_;
  std::optional<Measurements> found_;
  std::string shortfall_;
  double time_ = 0, evaluations_each_ = 1;
  std::int64_t average_from_ = no_step_limit, evaluations_counted_ = 0;
};

template <class Real>
double bytes_of(const Node& input) {
  int spares = 0, scalars = 0;
  for (const Node& item : input["stages"].children) {
    const Node& stage = item.children.front();
    spares = std::max(spares, stage.key == "run" ? Integrator<Real>::spares(stage) : Minimiser<Real>::spares);
    int fields = 0;
    for (const char* name : drive_names) {
      if (const Node* drive = drive_of(input, stage, name))
        for_each_expression(*drive,
                            [&](const Node& value) { fields += Signal<Real>::fields(value.expression()); });
    }
    scalars = std::max(scalars, fields);
  }
  if (const Node* terms = input.find("output.terms")) spares += static_cast<int>(terms->children.size());
  return Magnet<Real>::bytes(input, spares, scalars);
}

}  // namespace

std::unique_ptr<Simulation> create_simulation(const Node& input, const Communicator& ranks) {
  if (is_single(input)) return std::make_unique<CellSimulation<float>>(input, ranks);
  return std::make_unique<CellSimulation<double>>(input, ranks);
}

double memory(const Node& input) {
  return is_single(input) ? bytes_of<float>(input) : bytes_of<double>(input);
}

}  // namespace karpos::micromagnetics::cells
