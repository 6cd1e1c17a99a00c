#include "lattice/simulation.hpp"

#include <climits>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "io/log.hpp"
#include "lattice/ensemble.hpp"
#include "lattice/gauge/files.hpp"
#include "lattice/memory.hpp"
#include "lattice/quarks/mesons.hpp"
#include "lattice/quarks/propagator.hpp"
#include "lattice/quarks/sources.hpp"

namespace karpos::lattice {
namespace {

/// Unwinds a solve when a signal has arrived.
struct Interruption {};

/// A step reads a file or updates the field, and then measures if that is due.
class LatticeSimulation final : public Simulation {
 public:
  LatticeSimulation(const Node& input, const Communicator& ranks)
      : input_(input),
        files_(gauge_files(input)),
        batch_(choose_batch(input, ranks)),
        field_({ranks, extents_of(input), coordinates_at(input, "ranks")}),
        ensemble_(input, layout().extents[3]) {
    if (!input.has("quark")) return;
    ranks.together([&] {
      if (field_.sites() > INT_MAX / 144)
        throw resource_error(
            text("a rank may hold quarks on at most ", INT_MAX / 144, " sites; use more ranks"));
    });
    solver_.emplace(input["solver"], sites_.emplace(layout()), batch_, input["seed"].integer());
  }

  std::vector<std::string> describe() const override {
    return {text(
        "a lattice of ", join(layout().extents, " x "), "; ",
        files_.empty() ? text(total_steps(), " steps of the heat bath") : counted(std::ssize(files_), "file"),
        solver_ && batch_ < all_sources ? text("; sources in batches of ", batch_) : "")};
  }

  void initialise() override {}

  State state() override {
    State state{{}, ensemble_.numbers()};
    state.numbers.insert(state.numbers.end(), {{"latest", &latest_}, {"files", &marks_}});
    if (!is_in_reals_) reals_ = field_.reals();
    // A piece is a run of consecutive values of the rank's box.
    const auto start = [this](const Box& piece) {
      const auto at = [&](int axis) { return static_cast<int>(piece.first[axis]); };
      return reals_.begin() + 72 * std::int64_t{layout().local_number({at(3), at(2), at(1), at(0)})} +
             piece.first[4];
    };
    const auto shape_of = [](const Coordinates& values, int last) {
      return Shape{values[3], values[2], values[1], values[0], last};
    };
    state.arrays.push_back(
        {.name = "links",
         .shape = shape_of(layout().extents, 72),
         .owned = {shape_of(layout().low, 0), shape_of(layout().size, 72)},
         .get = [=](const Box& piece,
                    std::span<double> values) { std::copy_n(start(piece), values.size(), values.begin()); },
         .set = [=](const Box& piece,
                    std::span<const double> values) { std::ranges::copy(values, start(piece)); }});
    is_in_reals_ = true;
    return state;
  }

  void begin_stage(const Node& /*stage*/, const Clock& clock) override {
    if (clock.step > total_steps() && files_.empty())
      refuse(input_["gauge.heatbath.configurations"].location,
             "cannot resume: the run has made more configurations than this");
    marks_.resize(std::max<std::size_t>(marks_.size(), skipped_steps));
    double seen = 0;
    for (std::int64_t step = 0; step < std::min(clock.step, std::ssize(files_)); ++step) {
      seen = with_file(seen, step);
      if (was_skipped(step)) log::warning(text("'", files_[step].string(), "' was skipped, and stays out"));
    }
    if (seen != marks_[files_so_far])
      throw input_error("cannot resume: 'gauge.files' no longer starts with the files that were measured");
    has_field_ = files_.empty() || clock.step > std::ssize(marks_) - skipped_steps;
    if (is_in_reals_) field_.set_reals(reals_);
  }

  void advance(Leg& leg) override {
    is_in_reals_ = false;
    reals_ = std::vector<double>();
    while (leg.is_open() && leg.clock().step < total_steps()) {
      const std::int64_t step = leg.clock().step;
      try {
        const auto configuration = files_.empty() ? generate(step) : take_file(step);
        if (configuration) take_configuration(*configuration, leg);
        awaits_saving_ = configuration && input_.has("output.gauge") && input_["output.gauge.each"].flag();
      } catch (const Interruption&) {
        return;
      } catch (const Error& error) {
        can_repeat_ = error.status() != Exit::resource_failure;
        throw;
      }
      if (!files_.empty()) marks_[files_so_far] = with_file(marks_[files_so_far], step);
      marks_[is_updated] = 0;
      if (leg.count_step(0)) leg.record(measure());
      if (awaits_saving_) break;
    }
    if (leg.clock().step < total_steps()) return;
    if (!has_field_) throw input_error("none of the files could be used");
    leg.end_stage();
  }

  std::string shortfall() const override {
    return ensemble_.size() == 0 ? "lattice: no configuration could be solved" : "";
  }
  bool can_repeat_step() const override { return can_repeat_; }

  std::vector<Column> columns() const override {
    return {{"plaquette", "Plaquette"}, {"link_trace"}, {"iterations"}, {"residual"}};
  }
  std::vector<double> measure() override {
    return has_field_ ? latest_ : std::vector<double>(latest_.size(), NAN);
  }
  double work_per_step() const override { return static_cast<double>(volume_of(layout().extents)); }
  std::vector<Table> tables() override { return {ensemble_.table()}; }
  Figures figures() override { return ensemble_.figures(); }

  Results results() override {
    Results results{{"plaquette", latest_[plaquette]}, {"link_trace", latest_[link_trace]}};
    if (solver_)
      results.insert(results.end(), {{"iterations", static_cast<std::int64_t>(latest_[iterations])},
                                     {"relative_residual", latest_[residual]}});
    std::ranges::copy(ensemble_.results(), std::back_inserter(results));
    return results;
  }

  void write_files(const Path& folder) override { save_field(folder / "final"); }
  void write_step_file(const Path& stem) override {
    if (std::exchange(awaits_saving_, false)) save_field(stem);
  }

 private:
  enum Latest { plaquette, link_trace, iterations, residual };

  /// A checksum of the files that are done; 1 if the step that was left unfinished has updated the field; and
  /// then the steps whose files were skipped.
  enum Mark { files_so_far, is_updated, skipped_steps };

  bool was_skipped(std::int64_t step) const {
    return std::binary_search(marks_.begin() + skipped_steps, marks_.end(), static_cast<double>(step));
  }

  void save_field(const Path& stem) const {
    const Node* wanted = input_.find("output.gauge");
    if (wanted == nullptr) return;
    const std::string& format = (*wanted)["format"].text;
    const auto traces = field_.traces();
    write_links(text(stem.string(), '.', format),
                {.format = format == "ildg" ? GaugeHeader::ildg : GaugeHeader::nersc,
                 .extents = layout().extents,
                 .real_bytes = (*wanted)["precision"].text == "double" ? 8 : 4,
                 .rows = format == "ildg" ? 3 : static_cast<int>((*wanted)["rows"].integer()),
                 .plaquette = traces.plaquette,
                 .link_trace = traces.link},
                field_.reals(), layout());
  }

  const Layout& layout() const { return field_.layout(); }
  std::int64_t bath(const std::string& key) const { return input_["gauge.heatbath"][key].integer(); }
  std::int64_t total_steps() const {
    return files_.empty() ? bath("thermalization") + (bath("configurations") - 1) * bath("separation")
                          : std::ssize(files_);
  }

  /// More files may be added, but those that were measured must stay the first. A file's own checksum tells
  /// it best.
  double with_file(double so_far, std::int64_t step) const {
    const Path& file = files_[step];
    std::string mark = file.filename().string();
    if (was_skipped(step)) return text_checksum(mark, static_cast<std::uint32_t>(so_far));
    try {
      const GaugeHeader header = read_gauge_header(file, layout().extents);
      mark += header.checksums ? join(*header.checksums, " ")
                               : text(file_checksum(file, header.data_start + (1 << 16)));
    } catch (const Error& error) {
      if (error.status() != Exit::bad_input) throw;
    }
    return text_checksum(mark, static_cast<std::uint32_t>(so_far));
  }

  void note(const GaugeField::Traces& traces) {
    latest_[plaquette] = traces.plaquette;
    latest_[link_trace] = traces.link;
  }

  /// Returns the number of the configuration, if the field now is one.
  std::optional<std::int64_t> generate(std::int64_t step) {
    if (std::exchange(marks_[is_updated], 1) == 0) {
      update(field_, input_["gauge.heatbath.beta"].real(), static_cast<int>(bath("overrelaxation")),
             input_["seed"].integer(), step);
    }
    note(field_.traces());
    const std::int64_t since = step + 1 - bath("thermalization");
    return since >= 0 && since % bath("separation") == 0 ? std::optional(since / bath("separation"))
                                                         : std::nullopt;
  }

  /// A bad file leaves the field as it was.
  void load(const Path& file) {
    GaugeHeader header;
    layout().ranks.together([&] { header = read_gauge_header(file, layout().extents); });
    if (!header.checksums) log::warning(text("'", file.string(), "' has no checksum"));
    GaugeField loaded = field_.with_reals(read_links(file, header, layout()), header.rows);
    const auto traces = loaded.traces();
    // This also guards a file that has no checksum.
    if (!traces.is_unitary) throw bad_gauge_file(file, "its links are not unitary");
    for (const auto& [name, stated, found] : {std::tuple("plaquette", header.plaquette, traces.plaquette),
                                              {"link trace", header.link_trace, traces.link}}) {
      if (stated && !(std::abs(*stated - found) <= 1e-6))
        throw bad_gauge_file(file, text("its ", name, " is given as ", exact_digits(*stated),
                                        ", but its links have ", exact_digits(found)));
    }
    field_ = std::move(loaded);
    has_field_ = true;
    note(traces);
  }

  std::optional<std::int64_t> take_file(std::int64_t step) {
    try {
      load(files_[step]);
    } catch (const Error& error) {
      if (!input_["gauge.skip_bad"].flag() || error.status() != Exit::bad_input) throw;
      log::warning(error.cause() + "; it is skipped");
      marks_.push_back(static_cast<double>(step));
      return std::nullopt;
    }
    log::info(text("configuration ", step, " is '", files_[step].string(), "'"));
    return step;
  }

  void take_configuration(std::int64_t configuration, const Leg& leg) {
    try {
      ensemble_.add(configuration, solver_ ? measure_mesons(configuration, leg) : std::vector<Correlator>());
    } catch (const Error& error) {
      if (!input_["solver.skip_unsolved"].flag() || error.status() != Exit::numerical_failure) throw;
      log::warning(text(error.cause(), "; configuration ", configuration, " is left out"));
      latest_[iterations] = latest_[residual] = 0;
    }
  }

  std::vector<Quark> quarks() const {
    const Node& given = input_["quark"];
    Quark lightest{given["kappa"].real(), given["csw"].real(), {}};
    for (int axis = 0; axis < 4; ++axis)
      lightest.phases[axis] = Wide(phase_of(given["boundary_phases"].children[axis]));
    std::vector all{lightest};
    for (const Node& kappa : given["heavier"].children)
      all.push_back({kappa.real(), lightest.clover, lightest.phases});
    return all;
  }

  std::vector<Correlator> measure_mesons(std::int64_t configuration, const Leg& leg) {
    const Witness witness = [&](const std::string& activity) {
      if (!leg.report(text("configuration ", configuration, ", ", activity))) throw Interruption();
    };
    std::vector<Correlator> correlators;
    solver_->forget();
    const Node& source = input_["measure.source"];
    SourceShape shape{*coordinates_at(source, "point"),
                      source.has("gaussian") ? source["gaussian"].real() : 0};
    if (source.has("smearing")) {
      shape.steps = static_cast<int>(source["smearing.steps"].integer());
      shape.weight = source["smearing.weight"].real();
    }
    const auto b = make_sources(*sites_, field_, shape);
    const auto x = allocate<Wide>("lattice::propagator", b.size() * 12 * all_sources);
    latest_[iterations] = latest_[residual] = 0;
    for (const Quark& quark : quarks()) {
      const Stopwatch watch;
      const SolveReport report = solver_->solve(field_, quark, b, x, witness);
      log::info(text("configuration ", configuration, ", kappa ", quark.kappa, ": ",
                     counted(report.iterations, "iteration"), ", ending with ", report.method,
                     " at a residual of ", rounded_digits(report.residual, 2), ", in ",
                     readable_duration(watch.seconds())));
      latest_[iterations] += report.iterations;
      latest_[residual] = std::max(latest_[residual], report.residual);
      const double scale =
          input_["quark.normalization"].text == "kappa" ? 1 / (4 * quark.kappa * quark.kappa) : 1;
      for (const Node& meson : input_["measure.mesons"].children) {
        for (double& value : correlators.emplace_back(correlator(meson.text, *sites_, x, shape.point[3])))
          value *= scale;
      }
    }
    return correlators;
  }

  Node input_;
  std::vector<Path> files_;
  int batch_;
  GaugeField field_;
  Ensemble ensemble_;
  std::optional<Sites> sites_;
  std::optional<PropagatorSolver> solver_;
  std::vector<double> latest_{1, 1, 0, 0}, marks_{0, 0};
  bool has_field_ = false, can_repeat_ = false, awaits_saving_ = false;

  /// The links on their way to or from a checkpoint.
  std::vector<double> reals_;
  bool is_in_reals_ = false;
};

}  // namespace

std::unique_ptr<Simulation> create_simulation(const Node& input, const Communicator& ranks) {
  return std::make_unique<LatticeSimulation>(input, ranks);
}

}  // namespace karpos::lattice
