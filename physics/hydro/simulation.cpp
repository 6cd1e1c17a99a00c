#include "hydro/simulation.hpp"

#include <iomanip>

#include "base/text.hpp"
#include "hydro/cloverleaf/scheme.hpp"
#include "hydro/cloverleaf/states.hpp"
#include "hydro/godunov/scheme.hpp"
#include "hydro/observer.hpp"
#include "hydro/pacing.hpp"

namespace karpos::hydro {
namespace {

class GasSimulation final : public Simulation {
 public:
  GasSimulation(const Node& input, const Communicator& ranks)
      : input_(input),
        problem_(Problem::of(input)),
        pacing_(Controls::of(input, problem_), problem_),
        scheme_(problem_.is_cloverleaf ? cloverleaf::create_scheme(input, problem_, ranks)
                                       : godunov::create_scheme(input, problem_, ranks)),
        observer_(*scheme_, problem_, ranks) {}

  std::vector<std::string> describe() const override {
    return {text(input_["scheme"].text, " scheme, ",
                 join(std::span(problem_.cells).first(problem_.dimensions), " x "),
                 " cells, gamma = ", problem_.gamma)};
  }

  void initialise() override { scheme_->initialise(); }

  State state() override { return {scheme_->state(), {{"last_step", &last_step_}}}; }

  void begin_stage(const Node& stage, const Clock& clock) override {
    stage_end_ = stage.has("time") ? clock.stage_start_time + stage["time"].real() : 0;
    limit_ = scheme_->examine();
    if (limit_.cause() == Cause::unphysical) {
      refuse(input_["initial"].key_location,
             "the gas at the start is not physical in " + observer_.describe_cell(limit_.cell()),
             "the density must be above 0, and the pressure 0 or more");
    }
  }

  double closing_time(const Clock& clock, double end) const override {
    return pacing_.closing_time(clock.stage_start_time, end);
  }

  void advance(Leg& leg) override {
    const Clock& clock = leg.clock();
    while (leg.is_open()) {
      const StepTaken step = pacing_.next(limit_, last_step(), clock.time, leg.landing_time());
      require_usable(step, clock);
      limit_ = scheme_->step(clock.step + 1, pacing_.length(step, clock.time));
      if (limit_.cause() == Cause::unphysical) {
        throw numerical_error(text("hydro: after step ", clock.step + 1, ", t = ", step.time,
                                   ", the gas is negative or not finite in ",
                                   observer_.describe_cell(limit_.cell()),
                                   "\n  try a shorter step ('time_step'; now dt = ", step.dt, ')'));
      }
      last_step_ = {step.time, step.dt, static_cast<double>(step.cause), static_cast<double>(step.cell)};
      if (leg.count_step(step.time)) leg.record(measure());
    }
  }

  std::vector<Column> columns() const override {
    std::vector<Column> all{{"dt", "Time step"}, {"dt_cause"}};
    for (int axis = 0; axis < problem_.dimensions; ++axis) all.push_back({text("dt_", "ijk"[axis])});
    all.insert(all.end(), {{"mass"},
                           {"pressure"},
                           {"internal_energy", "Energy"},
                           {"kinetic_energy", "Energy"},
                           {"total_energy", "Energy"}});
    for (int axis = 0; axis < problem_.dimensions && !problem_.is_cloverleaf; ++axis)
      all.push_back({"momentum_" + axis_names[axis]});
    for (const std::string& tracer : problem_.tracers) all.push_back({"mass_of_" + tracer});
    for (const Node& gauge : gauges()) {
      for (const std::string& name : observer_.variable_names())
        all.push_back({text(gauge.key, '_', name), name == "pressure" ? "Pressure at the gauges" : ""});
    }
    return all;
  }

  std::vector<double> measure() override {
    const StepTaken step = last_step();
    const GasTotals totals = scheme_->totals();
    std::vector row{step.dt, static_cast<double>(step.cause)};
    const Extent cell = step.cell < 0 ? Extent{-1, -1, -1} : observer_.indices_of(step.cell);
    row.insert(row.end(), cell.begin(), cell.begin() + problem_.dimensions);
    row.insert(row.end(), {totals.mass, mean_pressure(totals), totals.internal_energy, totals.kinetic_energy,
                           totals.internal_energy + totals.kinetic_energy});
    row.insert(row.end(), totals.momentum.begin(), totals.momentum.end());
    row.insert(row.end(), totals.tracers.begin(), totals.tracers.end());
    for (const Node& gauge : gauges()) {
      const Triple at = gauge.triple();
      const auto values = observer_.read_cell(
          {problem_.cell_at(0, at[0]), problem_.cell_at(1, at[1]), problem_.cell_at(2, at[2])});
      row.insert(row.end(), values.begin(), values.end());
    }
    return row;
  }

  /// The field summary, as CloverLeaf's users know it.
  std::string row_for_log(const Clock& clock, std::span<const double> row) const override {
    if (!problem_.is_cloverleaf) return {};
    const auto all = columns();
    const auto value_of = [&](const std::string& name) {
      return row[std::find_if(all.begin(), all.end(),
                              [&](const Column& column) { return column.name == name; }) -
                 all.begin()];
    };
    std::ostringstream table;
    if (clock.step == 0) {
      table << std::setw(7) << "step";
      for (const char* name : {"time", "volume", "mass", "density", "pressure", "internal energy",
                               "kinetic energy", "total energy"}) {
        table << std::setw(16) << name;
      }
      table << '\n';
    }
    table << std::setw(7) << clock.step << std::scientific << std::setprecision(8);
    for (const double value :
         {clock.time, volume(), value_of("mass"), value_of("mass") / volume(), value_of("pressure"),
          value_of("internal_energy"), value_of("kinetic_energy"), value_of("total_energy")}) {
      table << std::setw(16) << value;
    }
    return table.str();
  }

  Results results() override {
    const GasTotals totals = scheme_->totals();
    Results results{{"volume", volume()},
                    {"mass", totals.mass},
                    {"density", totals.mass / volume()},
                    {"pressure", mean_pressure(totals)},
                    {"internal_energy", totals.internal_energy},
                    {"kinetic_energy", totals.kinetic_energy},
                    {"total_energy", totals.internal_energy + totals.kinetic_energy}};
    if (!totals.momentum.empty()) results.push_back({"momentum", totals.momentum});
    for (std::size_t tracer = 0; tracer < totals.tracers.size(); ++tracer)
      results.push_back({"tracers." + problem_.tracers[tracer], totals.tracers[tracer]});
    for (const std::string variable : {"density", "pressure"}) {
      const Node* exact = input_.find("exact." + variable);
      if (exact == nullptr) continue;
      const auto norms = observer_.error(*exact, last_step().time);
      const std::string prefix = variable == "density" ? "error." : "error.pressure.";
      results.insert(results.end(), {{prefix + "l1", norms[0]}, {prefix + "linf", norms[1]}});
    }
    if (const Node* number = input_.find("test_problem")) {
      const double expected =
          cloverleaf::expected_kinetic_energy(number->integer(), problem_.dimensions).value_or(NAN);
      const double difference = std::abs(totals.kinetic_energy / expected - 1);
      results.insert(results.end(),
                     {{"test_problem.expected", expected},
                      {"test_problem.relative_difference", difference},
                      {"test_problem.verdict", std::string(difference < 1e-5 ? "PASSED" : "NOT PASSED")}});
    }
    return results;
  }

  double work_per_step() const override { return problem_.cell_count(); }
  std::optional<GridSnapshot> snapshot() override { return observer_.snapshot(); }
  Figures figures() override { return observer_.figures(input_.find("exact.density"), last_step().time); }

 private:
  StepTaken last_step() const {
    return {last_step_[0], last_step_[1], static_cast<Cause>(last_step_[2]),
            static_cast<std::int64_t>(last_step_[3])};
  }

  double volume() const { return problem_.cell_volume() * problem_.cell_count(); }
  double mean_pressure(const GasTotals& totals) const {
    return (problem_.gamma - 1) * totals.internal_energy / volume();
  }
  std::span<const Node> gauges() const {
    return input_.has("gauges") ? std::span(input_["gauges"].children) : std::span<const Node>();
  }

  void require_usable(const StepTaken& step, const Clock& clock) const {
    if (std::isinf(step.dt)) {
      throw numerical_error(
          "hydro: the gas is cold and at rest, so nothing limits the step; give the stage a 'time', or set "
          "'time_step.maximum'");
    }
    const double minimum = pacing_.minimum(std::max(stage_end_, clock.time));
    if (step.dt >= minimum) return;
    throw numerical_error(text("hydro: step ", clock.step + 1, " at t = ", clock.time, " would be ", step.dt,
                               " long, below the minimum of ", minimum, "\n  it is set by ",
                               cause_name(step.cause),
                               step.cell < 0 ? "" : " in " + observer_.describe_cell(step.cell)));
  }

  Node input_;
  Problem problem_;
  Pacing pacing_;
  std::unique_ptr<Scheme> scheme_;
  Observer observer_;
  std::vector<double> last_step_{0, 0, 0, -1};  ///< A `StepTaken`, as a checkpoint holds it.
  Limit limit_;
  double stage_end_ = 0;
};

}  // namespace

std::unique_ptr<Simulation> create_simulation(const Node& input, const Communicator& ranks) {
  return std::make_unique<GasSimulation>(input, ranks);
}

double memory(const Node& input) {
  const Problem problem = Problem::of(input);
  return problem.is_cloverleaf ? cloverleaf::memory(problem) : godunov::memory(problem);
}

}  // namespace karpos::hydro
