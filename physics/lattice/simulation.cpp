#include "lattice/simulation.hpp"

#include <climits>

#include "base/text.hpp"
#include "io/log.hpp"
#include "lattice/ensemble.hpp"
#include "lattice/gauge/files.hpp"
#include "lattice/quarks/mesons.hpp"
#include "lattice/quarks/propagator.hpp"

namespace karpos::lattice {
namespace {

/// A step reads a file or updates the field, and then measures if that is due.
class LatticeRun final : public Simulation {
 public:
  LatticeRun(const Node& input, const Communicator& ranks)
      : input_(input),
        files_(gauge_files(input)),
        field_({ranks, extents_of(input), coordinates_at(input, "ranks")}),
        ensemble_(input, layout().extents[3]) {
    if (!input.has("quark")) return;
    ranks.together([&] {
      if (field_.sites() > INT_MAX / 144)
        throw resource_error(
            text("a rank may hold quarks on at most ", INT_MAX / 144, " sites; use more ranks"));
    });
    solver_.emplace(input["solver"], sites_.emplace(layout()), input["seed"].integer());
  }

  std::vector<std::string> describe() const override {
    return {text("a lattice of ", join(layout().extents, " x "), "; ",
                 files_.empty() ? text(total_steps(), " steps of the heat bath")
                                : counted(std::ssize(files_), "file"))};
  }

  void initialise() override {}

  State state() override {
    State state{{}, ensemble_.numbers()};
    state.numbers.insert(state.numbers.end(), {{"latest", &latest_}, {"files", &files_so_far_}});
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
    double seen = 0;
    for (const Path& file : std::span(files_).first(std::min<std::size_t>(clock.step, files_.size())))
      seen = with_file(seen, file);
    if (seen != files_so_far_[0])
      throw input_error("cannot resume: 'gauge.files' no longer starts with the files that were measured");
    if (is_in_reals_) field_.set_reals(reals_);
  }

  void advance(Leg& leg) override {
    is_in_reals_ = false;
    reals_ = std::vector<double>();
    while (leg.is_open() && leg.clock().step < total_steps()) {
      const std::int64_t step = leg.clock().step;
      files_.empty() ? generate(step) : take_file(step);
      if (!files_.empty()) files_so_far_[0] = with_file(files_so_far_[0], files_[step]);
      if (leg.count_step(0)) leg.record(measure());
    }
    if (leg.clock().step < total_steps()) return;
    if (ensemble_.size() == 0) throw input_error("none of the files could be used");
    leg.end_stage();
  }

  std::vector<Column> columns() const override {
    return {{"plaquette", "Plaquette"}, {"link_trace"}, {"iterations"}, {"residual"}};
  }
  std::vector<double> measure() override {
    const bool has_field = files_.empty() || ensemble_.size() > 0;
    return has_field ? latest_ : std::vector<double>(latest_.size(), NAN);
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

  void write_files(const std::filesystem::path& folder) override {
    const Node* wanted = input_.find("output.gauge");
    if (wanted == nullptr) return;
    const std::string& format = (*wanted)["format"].text;
    const auto [mean_plaquette, mean_link] = field_.traces();
    write_links(folder / ("final." + format),
                {.format = format == "ildg" ? GaugeHeader::ildg : GaugeHeader::nersc,
                 .extents = layout().extents,
                 .real_bytes = (*wanted)["precision"].text == "double" ? 8 : 4,
                 .rows = format == "ildg" ? 3 : static_cast<int>((*wanted)["rows"].integer()),
                 .plaquette = mean_plaquette,
                 .link_trace = mean_link},
                field_.reals(), layout());
  }

 private:
  enum Latest { plaquette, link_trace, iterations, residual };

  const Layout& layout() const { return field_.layout(); }
  std::int64_t bath(const std::string& key) const { return input_["gauge.heatbath"][key].integer(); }
  std::int64_t total_steps() const {
    return files_.empty() ? bath("thermalization") + (bath("configurations") - 1) * bath("separation")
                          : std::ssize(files_);
  }

  /// More files may be added, but those that were measured must stay the first. A file's own checksum tells
  /// it best.
  double with_file(double so_far, const Path& file) const {
    std::string mark = file.filename().string();
    try {
      const GaugeHeader header = read_gauge_header(file, layout().extents);
      mark += header.checksums ? join(*header.checksums, " ")
                               : text(file_checksum(file, header.data_start + (1 << 16)));
    } catch (const Error& error) {
      if (error.status() != Exit::bad_input) throw;
    }
    return text_checksum(mark, static_cast<std::uint32_t>(so_far));
  }

  void note_traces() {
    const auto traces = field_.traces();
    latest_[plaquette] = traces.plaquette;
    latest_[link_trace] = traces.link;
  }

  void generate(std::int64_t step) {
    update(field_, input_["gauge.heatbath.beta"].real(), static_cast<int>(bath("overrelaxation")),
           input_["seed"].integer(), step);
    note_traces();
    const std::int64_t since = step + 1 - bath("thermalization");
    if (since >= 0 && since % bath("separation") == 0) measure_mesons(since / bath("separation"));
  }

  void load(const Path& file) {
    GaugeHeader header;
    layout().ranks.together([&] { header = read_gauge_header(file, layout().extents); });
    if (!header.checksums) log::warning(text("'", file.string(), "' has no checksum"));
    field_.set_reals(read_links(file, header, layout()));
    note_traces();
    for (const auto& [name, stated, found] : {std::tuple("plaquette", header.plaquette, latest_[plaquette]),
                                              {"link trace", header.link_trace, latest_[link_trace]}}) {
      if (stated && !(std::abs(*stated - found) <= 1e-6))
        throw bad_gauge_file(file, text("its ", name, " is given as ", exact_digits(*stated),
                                        ", but its links have ", exact_digits(found)));
    }
  }

  void take_file(std::int64_t step) {
    const bool may_skip = input_["gauge.skip_bad"].flag();
    const auto kept = may_skip ? field_.reals() : std::vector<double>();
    try {
      load(files_[step]);
    } catch (const Error& error) {
      if (!may_skip || error.status() != Exit::bad_input) throw;
      log::warning(error.cause() + "; it is skipped");
      field_.set_reals(kept);
      return note_traces();
    }
    log::info(text("configuration ", step, " is '", files_[step].string(), "'"));
    measure_mesons(step);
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

  void measure_mesons(std::int64_t configuration) {
    std::vector<Correlator> correlators;
    if (!solver_) return ensemble_.add(configuration, correlators);
    const Node& source = input_["measure.source"];
    const Coordinates point = *coordinates_at(source, "point");
    const auto b =
        make_sources(*sites_, field_, point,
                     source.has("smearing") ? static_cast<int>(source["smearing.steps"].integer()) : 0,
                     source.has("smearing") ? source["smearing.weight"].real() : 0);
    const auto x = allocate<Wide>("lattice::propagator", b.size());
    solver_->forget();
    latest_[iterations] = latest_[residual] = 0;
    for (const Quark& quark : quarks()) {
      const SolveReport report = solver_->solve(field_, quark, b, x);
      log::info(text("configuration ", configuration, ", kappa ", quark.kappa, ": ",
                     counted(report.iterations, "iteration"), ", ending with ", report.method,
                     " at a residual of ", rounded_digits(report.residual, 2)));
      latest_[iterations] += report.iterations;
      latest_[residual] = std::max(latest_[residual], report.residual);
      const double scale =
          input_["quark.normalization"].text == "kappa" ? 1 / (4 * quark.kappa * quark.kappa) : 1;
      for (const Node& meson : input_["measure.mesons"].children) {
        for (double& value : correlators.emplace_back(correlator(meson.text, *sites_, x, point[3])))
          value *= scale;
      }
    }
    ensemble_.add(configuration, correlators);
  }

  Node input_;
  std::vector<Path> files_;
  GaugeField field_;
  Ensemble ensemble_;
  std::optional<Sites> sites_;
  std::optional<PropagatorSolver> solver_;
  std::vector<double> latest_{1, 1, 0, 0}, files_so_far_{0};

  /// The links on their way to or from a checkpoint.
  std::vector<double> reals_;
  bool is_in_reals_ = false;
};

}  // namespace

std::unique_ptr<Simulation> create_simulation(const Node& input, const Communicator& ranks) {
  return std::make_unique<LatticeRun>(input, ranks);
}

}  // namespace karpos::lattice
