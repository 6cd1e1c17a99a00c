#include "run/sweep.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/yaml.hpp"
#include "io/csv.hpp"
#include "io/html.hpp"
#include "io/log.hpp"
#include "run/report.hpp"
#include "run/resume.hpp"

namespace karpos {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string cell_text(const Node& value) { return value.is_scalar() ? value.text : to_inline_yaml(value); }

class Sweep {
 public:
  Sweep(const Job& job, const Folder& folder, const Session& session)
      : job_(job),
        folder_(folder),
        session_(session),
        summary_{.module = &job.module(),
                 .ranks = session.ranks.size(),
                 .seconds = {.setup = session.reading_seconds}} {}

  /// Looks at every point before anything is written. Returns whether the sweep is already finished.
  bool check_resumable() const {
    const Communicator& ranks = session_.ranks;
    ranks.on_root([&] {
      const auto points = folder_.list_points();
      if (!points.empty() && points.back().number >= static_cast<std::int64_t>(job_.runs())) {
        throw input_error(text("cannot resume '", folder_.path.string(), "': it holds a sweep of more than ",
                               counted(static_cast<std::int64_t>(job_.runs()), "point")));
      }
    });
    const auto stored = StoredSummary::read(folder_, ranks);
    bool is_finished = stored && stored->status == "done";
    for (std::size_t run = 0; run < job_.runs(); ++run) {
      const Resumption point(folder_.point(run),
                             Fingerprint(job_.input(run).settings, job_.module().revisable), ranks);
      is_finished = is_finished && point.is_finished();
    }
    return is_finished;
  }

  Exit run() {
    const Communicator& ranks = session_.ranks;
    // Earlier results go only once the sweep is known to start.
    require_memory(job_.required_memory(), ranks);
    if (!session_.resume && StoredSummary::read(folder_, ranks)) {
      const Input first = job_.input(0);
      set_initial_state(*create_simulation(first, ranks), first, ranks);
    }
    summary_.warnings = job_.warnings();
    ranks.on_root([&] {
      if (!session_.resume) folder_.clear(job_.module());
      summary_.write(folder_);
      write_atomically(folder_.input(), to_yaml(job_.resolved()));
    });
    std::optional<log::File> log_file;
    ranks.together([&] { log_file.emplace(folder_.log()); });
    log::info(text("karpos ", KARPOS_VERSION, " on ", summary_.machine()));
    for (const std::string& warning : job_.warnings()) log::warning(warning);

    for (std::size_t run = 0; run < job_.runs(); ++run)
      points_.push_back({job_.swept_values(run), {.status = "waiting"}});
    bool is_stopped = false;
    Stopwatch since_table;
    for (std::size_t run = 0; run < job_.runs() && !is_stopped; ++run) {
      is_stopped = !run_point(run) || (run + 1 < job_.runs() && must_stop());
      ranks.on_root([&] {
        if (since_table.seconds() < 2) return;
        write_table();
        since_table.lap();
      });
    }
    finish(is_stopped ? "stopped" : failures_.empty() ? "done" : "failed");
    if (is_stopped) return Exit::stopped_early;
    if (!failures_.empty()) throw Error(first_failure_, summary_.error);
    return Exit::done;
  }

 private:
  struct Point {
    std::vector<Node> settings;
    StoredSummary outcome;
  };

  /// Returns false if the point stopped early.
  bool run_point(std::size_t run) {
    Point& point = points_[run];
    std::vector<std::string> settings;
    for (const Node& value : point.settings) settings.push_back(text(value.key, " = ", cell_text(value)));
    const Stopwatch watch;
    Driver driver(job_.input(run), folder_.point(run), session_);
    try {
      const log::Hush hush;
      driver.run();
      point.outcome = StoredSummary::read(folder_.point(run), session_.ranks).value_or(StoredSummary{});
    } catch (const std::exception& exception) {
      const Error error = as_error(exception);
      if (!session_.ranks.all_have_failed()) session_.ranks.abort(error);
      if (failures_.empty()) first_failure_ = error.status();
      failures_.push_back(text("point ", run, " (", join(settings, ", "), "): ", error.cause()));
      point.outcome.status = "failed";
      // A point that fell short of its goal still has results.
      if (error.status() == Exit::numerical_failure) {
        if (const auto stored = StoredSummary::read(folder_.point(run), session_.ranks))
          point.outcome.results = stored->results;
      }
    }
    summary_.steps += point.outcome.steps;
    summary_.time += point.outcome.time;
    summary_.add_effort(driver.summary());
    log::info(text("point ", run, " (", run + 1, '/', job_.runs(), "), ", join(settings, ", "), ": ",
                   point.outcome.status, " after ", readable_duration(watch.seconds())));
    return point.outcome.status != "stopped";
  }

  bool must_stop() const {
    std::array pressing{StopConditions::signal() != 0 || session_.stop.lacks_time_for(0) ? 1.0 : 0.0};
    session_.ranks.maximum(pressing);
    // Finished points are passed over in no time, and a chain of jobs must get somewhere.
    return pressing[0] > 0 && summary_.work > 0;
  }

  Rows table() const {
    std::vector<std::string> results;
    for (const Point& point : points_) {
      for (const auto& [name, value] : point.outcome.results) {
        if (std::count(results.begin(), results.end(), name) == 0) results.push_back(name);
      }
    }
    Rows rows{{"point"}};
    for (const Node& value : points_.front().settings) rows[0].push_back(value.key);
    rows[0].emplace_back("status");
    rows[0].insert(rows[0].end(), results.begin(), results.end());
    for (const auto& [settings, outcome] : points_) {
      std::vector<std::string> row{text(rows.size() - 1)};
      for (const Node& value : settings) row.push_back(cell_text(value));
      row.push_back(outcome.status);
      std::map<std::string, std::string> values(outcome.results.begin(), outcome.results.end());
      for (const std::string& name : results) row.push_back(outcome.status == "stopped" ? "" : values[name]);
      rows.push_back(row);
    }
    return rows;
  }

  void write_table() const {
    std::string lines;
    for (const auto& row : table()) lines += csv_line(row);
    write_atomically(folder_.table("sweep"), lines);
  }

  /// The table for the report: fewer digits, and a link to each point's own.
  std::string html_table() const {
    Rows rows = table();
    std::vector<std::string> links;
    for (auto& row : std::span(rows).subspan(1)) {
      links.push_back((folder_.point(links.size()).path.filename() / folder_.report().filename()).string());
      for (std::string& cell : std::span(row).subspan(2 + points_.front().settings.size())) {
        if (const auto number = parse_real(cell)) cell = rounded_digits(*number);
      }
    }
    return html::heading("Points") + html::table(rows, links);
  }

  SweepAnalysis analyse() const {
    std::vector<SweepPoint> finished;
    for (std::size_t run = 0; run < points_.size(); ++run) {
      const auto& [settings, outcome] = points_[run];
      if (outcome.status != "done") continue;
      finished.push_back({job_.input(run).settings, settings, {}});
      for (const auto& [name, value] : outcome.results) {
        if (const auto number = parse_real(value)) finished.back().results[name] = *number;
      }
    }
    return job_.module().analyse_sweep && !finished.empty() ? job_.module().analyse_sweep(finished)
                                                            : SweepAnalysis{};
  }

  void finish(const std::string& status) {
    const SweepAnalysis analysis = analyse();
    for (const std::string& warning : analysis.warnings) log::warning(warning);
    summary_.warnings.insert(summary_.warnings.end(), analysis.warnings.begin(), analysis.warnings.end());
    summary_.status = status;
    summary_.results = analysis.results;
    if (!failures_.empty()) {
      summary_.error = text("error: ", failures_.size(), " of ", job_.runs(), " points failed\n  ",
                            join(failures_, "\n  "));
    }
    session_.ranks.on_root([&] {
      write_table();
      write_report(folder_, job_.title(), summary_, analysis.figures, job_.resolved(), html_table());
      summary_.write(folder_);
    });
    summary_.announce(folder_);
  }

  const Job& job_;
  const Folder& folder_;
  const Session& session_;
  Summary summary_;
  std::vector<Point> points_;
  std::vector<std::string> failures_;
  Exit first_failure_ = Exit::done;
};

}  // namespace

Exit run_sweep(const Job& job, const Folder& folder, const Session& session) {
  Sweep sweep(job, folder, session);
  if (session.resume && sweep.check_resumable()) {
    log::info(text("'", folder.path.string(), "' holds this sweep, finished; nothing to do"));
    return Exit::done;
  }
  return sweep.run();
}

}  // namespace karpos
