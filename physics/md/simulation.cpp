#include "md/simulation.hpp"

#include "base/text.hpp"
#include "io/log.hpp"
#include "md/module.hpp"
#include "md/motion/minimiser.hpp"
#include "md/recorder.hpp"
#include "md/structure.hpp"
#include "md/thermodynamics.hpp"

namespace karpos::md {
namespace {

double largest_force(const Atoms& atoms, const Communicator& ranks) {
  const Vec* const forces = atoms.force.data();
  std::array squared{0.0};
  Kokkos::parallel_reduce(
      "md::largest_force", Indices(0, atoms.own),
      KOKKOS_LAMBDA(int atom, double& largest) {
        const double own = dot(forces[atom], forces[atom]);
        largest = max(largest, is_finite(own) ? own : HUGE_VAL);
      },
      Kokkos::Max<double>(squared[0]));
  ranks.maximum(squared);
  return std::sqrt(squared[0]);
}

class AtomSimulation final : public Simulation {
 public:
  AtomSimulation(const Node& input, const Communicator& ranks)
      : ranks_(ranks),
        model_(Model::take(input)),
        matter_(input, model_, ranks),
        dynamics_(matter_, model_, input["seed"].integer(), ranks),
        minimiser_(matter_, model_, input["seed"].integer()),
        thermodynamics_(model_),
        structure_(input["analysis"], model_, matter_, ranks),
        recorder_(input, model_, matter_, ranks),
        sample_steps_(input["analysis.every"].integer()) {}

  std::vector<std::string> describe() const override {
    return model_.describe(to_array(matter_.atoms().lengths));
  }

  void initialise() override { matter_.initialise(); }

  State state() override {
    State state = matter_.state();
    state.numbers.insert(state.numbers.end(), {{"baths", &dynamics_.baths().numbers()},
                                               {"minimiser", &minimiser_.numbers()},
                                               {"structure", &structure_.numbers()}});
    for (const auto& numbers : thermodynamics_.numbers()) state.numbers.push_back(numbers);
    return state;
  }

  void begin_stage(const Node& stage, const Clock& clock) override {
    is_minimising_ = stage.key == "minimize";
    forget();
    matter_.begin(clock.steps_in_stage() > 0);
    if (clock.steps_in_stage() == 0) {
      thermodynamics_.clear();
      structure_.clear();
    }
    if (is_minimising_) {
      dynamics_.baths().configure(nullptr);
      minimiser_.begin(stage, clock);
      step_limit_ = stage["steps"].integer();
    } else {
      dynamics_.begin(stage, clock);
      average_from_ = stage["average_from"].integer();
    }
  }

  void advance(Leg& leg) override { is_minimising_ ? minimise(leg) : run(leg); }

  std::vector<Column> columns() const override { return thermodynamics_.columns(); }
  std::vector<double> measure() override { return thermodynamics_.row(observe()); }
  double work_per_step() const override { return model_.system.size(); }

  Results results() override {
    Results results = thermodynamics_.results(observe());
    results.push_back({"list_builds", matter_.builds()});
    return results;
  }

  std::vector<Trajectory> trajectories() override { return recorder_.trajectories(); }
  bool passes_time() const override { return !is_minimising_; }
  std::optional<ParticleSnapshot> particles() override { return recorder_.snapshot(); }

  void write_files(const std::filesystem::path& folder) override {
    recorder_.write_data_file(folder / data_name);
    const auto plots = structure_.plots();
    ranks_.on_root([&] {
      write_atomically(folder / profiles_name, csv_of(plots[0], "z"));
      write_atomically(folder / rdf_name, csv_of(plots[1], "r"));
    });
  }

  Figures figures() override {
    constexpr std::size_t most_curves = 10;
    auto [profiles, distribution] = structure_.plots();
    profiles.curves.resize(std::min(profiles.curves.size(), most_curves));
    return {{profiles, distribution}, {recorder_.side_view()}};
  }

 private:
  void forget() {
    seen_.reset();
    recorder_.forget();
  }

  const Observation& observe() {
    if (seen_) return *seen_;
    const auto sums = matter_.measure(nullptr), motion = dynamics_.measure_motion();
    const Vec lengths = matter_.atoms().lengths;
    Observation& seen = seen_.emplace();
    std::copy_n(&sums[vdw_energy], seen.energies.size(), seen.energies.begin());
    std::copy_n(&sums[virial_sum], seen.virial.size(), seen.virial.begin());
    std::copy_n(&motion[kinetic_sum], seen.motion.size(), seen.motion.begin());
    seen.lengths = to_array(lengths);
    seen.bath_energy = dynamics_.baths().energy(volume(lengths));
    seen.largest_force = largest_force(matter_.atoms(), ranks_);
    return seen;
  }

  void run(Leg& leg) {
    const Clock& clock = leg.clock();
    while (leg.is_open()) {
      forget();
      dynamics_.step(clock);
      const std::int64_t steps = clock.steps_in_stage() + 1;
      const bool wants_row =
          leg.count_step(clock.stage_start_time + static_cast<double>(steps) * dynamics_.dt());
      const bool wants_sample = steps >= average_from_ && steps % sample_steps_ == 0;
      if (wants_row || wants_sample || !leg.is_open()) dynamics_.finish_step(clock.step);
      if (wants_row) leg.record(measure());
      if (!wants_sample) continue;
      thermodynamics_.sample(observe());
      structure_.sample();
    }
  }

  void minimise(Leg& leg) {
    while (leg.is_open() && !minimiser_.has_converged()) {
      forget();
      minimiser_.step(leg.clock());
      if (leg.count_step(leg.clock().time)) leg.record(measure());
    }
    if (minimiser_.has_converged()) {
      leg.end_stage();
    } else if (leg.clock().steps_in_stage() == step_limit_) {
      log::warning(text("the minimiser has used its ", counted(step_limit_, "step"),
                        "; the largest force is still ", rounded_digits(observe().largest_force)));
    }
  }

  Communicator ranks_;
  Model model_;
  Matter matter_;
  Dynamics dynamics_;
  Minimiser minimiser_;
  Thermodynamics thermodynamics_;
  Structure structure_;
  Recorder recorder_;
  std::int64_t sample_steps_, average_from_ = 0, step_limit_ = 0;
  bool is_minimising_ = false;
  std::optional<Observation> seen_;
};

}  // namespace

std::unique_ptr<Simulation> create_simulation(const Node& input, const Communicator& ranks) {
  return std::make_unique<AtomSimulation>(input, ranks);
}

}  // namespace karpos::md
