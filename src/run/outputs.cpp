#include "run/outputs.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/yaml.hpp"
#include "io/csv.hpp"
#include "io/json.hpp"
#include "io/log.hpp"

namespace karpos {
namespace {

const std::vector<std::string> clock_columns{"step", "time", "stage"};

}  // namespace

Outputs::Outputs(Folder folder, const Input& input, Simulation& simulation, OutputMarks marks,
                 const Communicator& ranks)
    : folder_(std::move(folder)),
      input_yaml_(to_yaml(input.settings)),
      step_extensions_(input.module->step_files),
      simulation_(simulation),
      ranks_(ranks),
      snapshots_(Cadence::of(input.settings["output.fields"])),
      frames_(input.settings.has("output.trajectory") ? Cadence::of(input.settings["output.trajectory"])
                                                      : Cadence{}),
      marks_(std::move(marks)),
      trajectories_(folder_, frames_.enabled ? simulation.trajectories() : std::vector<Trajectory>{},
                    marks_.trajectories, ranks),
      snapshots_synced_(marks_.snapshots.size()) {
  Table series{.name = "series", .rows = [&simulation] { return simulation.measure(); }};
  for (const Column& column : simulation.columns()) series.columns.push_back(column.name);
  auto tables = simulation.tables();
  tables.insert(tables.begin(), series);
  for (Table& table : tables) {
    const Cadence cadence = Cadence::of(input.settings["output"][table.name]);
    tables_.push_back({std::move(table), cadence, {}});
  }

  ranks_.on_root([&] {
    for (const auto& [table, cadence, pending] : tables_) {
      const Path file = folder_.table(table.name);
      auto& mark = marks_.tables[table.name];
      if (cut_back(file, mark.bytes)) continue;
      mark.bytes = mark.checksum = 0;
      if (!cadence.enabled) continue;
      auto header = clock_columns;
      header.insert(header.end(), table.columns.begin(), table.columns.end());
      std::filesystem::remove(file);
      append(table.name, csv_line(header));
    }
    const std::int64_t last_kept = marks_.snapshots.empty() ? -1 : marks_.snapshots.back().first;
    for (const auto& snapshot : folder_.list_snapshots()) {
      if (snapshot.number <= last_kept) continue;
      for (const Path& file : snapshot_files(snapshot.number)) std::filesystem::remove(file);
    }
    if (marks_.snapshots.empty()) std::filesystem::remove(folder_.snapshot_index());
  });
}

void Outputs::require_unchanged(const Folder& folder, const OutputMarks& marks) {
  for (const auto& [name, mark] : marks.tables) {
    const Path file = folder.table(name);
    if (exists(file) && file_checksum(file, mark.bytes) != mark.checksum) throw changed_output(file);
  }
  Trajectories::require_unchanged(folder, marks.trajectories);
}

void Outputs::append(const std::string& table, const std::string& lines) {
  append_to_file(folder_.table(table), lines);
  auto& mark = marks_.tables[table];
  mark.bytes += lines.size();
  mark.checksum = text_checksum(lines, mark.checksum);
}

void Outputs::add_rows(OpenTable& open, const Clock& clock, std::span<const double> values) {
  auto& mark = marks_.tables[open.table.name];
  mark.last_step = clock.step;
  mark.last_stage = clock.stage;
  if (!ranks_.is_root()) return;
  if (&open == &tables_.front()) {
    if (const std::string line = simulation_.row_for_log(clock, values); !line.empty()) log::info(line);
  }
  const std::size_t width = open.table.columns.size();
  for (; !values.empty(); values = values.subspan(width)) {
    open.pending.insert(open.pending.end(),
                        {static_cast<double>(clock.step), clock.time, static_cast<double>(clock.stage)});
    open.pending.insert(open.pending.end(), values.begin(),
                        values.begin() + static_cast<std::ptrdiff_t>(width));
  }
}

void Outputs::add_series_row(const Clock& clock, std::span<const double> measurements) {
  add_rows(tables_.front(), clock, measurements);
}

void Outputs::write_rows(OpenTable& open, const Clock& clock) {
  const auto& mark = marks_.tables[open.table.name];
  if (!open.cadence.enabled || (mark.last_step == clock.step && mark.last_stage == clock.stage)) return;
  add_rows(open, clock, open.table.rows());
}

std::vector<Path> Outputs::snapshot_files(std::int64_t step) const {
  std::vector<Path> files;
  for (const std::string& extension : step_extensions_) files.push_back(folder_.step_stem(step) += extension);
  files.push_back(folder_.snapshot(step));
  return files;
}

void Outputs::write_snapshot(const Clock& clock) {
  if (!snapshots_.enabled || (!marks_.snapshots.empty() && marks_.snapshots.back().first == clock.step))
    return;
  const auto snapshot = simulation_.snapshot();
  const auto particles = simulation_.particles();
  if (!snapshot && !particles) return;
  Hdf5File::create(folder_.snapshot(clock.step), ranks_, false, [&](Hdf5File& file) {
    snapshot ? write_vtkhdf(file, *snapshot) : write_vtkhdf(file, *particles, ranks_);
    file.add_group("/karpos");
    file.set_attribute("/karpos", "step", std::array{clock.step});
    file.set_attribute("/karpos", "time", std::array{clock.time});
    file.set_attribute("/karpos", "input", input_yaml_);
  });
  simulation_.write_beside_snapshot(folder_.step_stem(clock.step));
  marks_.snapshots.emplace_back(clock.step, clock.time);
}

std::int64_t Outputs::next_step(const Clock& now) const {
  std::int64_t next = std::min(snapshots_.next_step(now), frames_.next_step(now));
  for (const OpenTable& open : std::span(tables_).subspan(1))
    next = std::min(next, open.cadence.next_step(now));
  return next;
}

double Outputs::next_time(const Clock& now) const {
  double next = std::min(snapshots_.next_time(now), frames_.next_time(now));
  for (const OpenTable& open : std::span(tables_).subspan(1))
    next = std::min(next, open.cadence.next_time(now));
  return next;
}

void Outputs::write_first(const Clock& clock) {
  for (OpenTable& open : tables_) {
    if (&open == &tables_.front() ? simulation_.has_first_row() : open.cadence.is_periodic())
      write_rows(open, clock);
  }
  if (snapshots_.is_periodic()) write_snapshot(clock);
  if (frames_.is_periodic() && simulation_.passes_time()) trajectories_.write(clock);
}

void Outputs::write_due(const Clock& before, const Clock& now) {
  for (OpenTable& open : std::span(tables_).subspan(1)) {
    if (open.cadence.falls_between(before, now)) write_rows(open, now);
  }
  if (snapshots_.falls_between(before, now)) write_snapshot(now);
  if (frames_.falls_between(before, now) && simulation_.passes_time()) trajectories_.write(now);
  ranks_.on_root([&] {
    write_pending();
    // The index is written whole, so not after each of many quick snapshots.
    if (since_index_.seconds() > 1) write_snapshot_index();
  });
}

void Outputs::write_last_snapshot(const Clock& clock) { write_snapshot(clock); }

void Outputs::write_last_rows(const Clock& clock) {
  for (OpenTable& open : tables_) write_rows(open, clock);
  // Readers take the frames to be evenly spaced.
  if (!frames_.is_periodic()) trajectories_.write(clock);
}

void Outputs::write_pending() {
  for (auto& [table, cadence, pending] : tables_) {
    if (pending.empty()) continue;
    const std::string lines = csv_lines(pending, clock_columns.size() + table.columns.size());
    pending.clear();
    append(table.name, lines);
  }
}

void Outputs::write_snapshot_index() {
  if (snapshots_indexed_ == marks_.snapshots.size()) return;
  Json index{{"file-series-version", "1.0"}};
  for (const auto& [step, time] : marks_.snapshots) {
    index["files"].push_back({{"name", folder_.snapshot(step).filename().string()}, {"time", time}});
  }
  write_atomically(folder_.snapshot_index(), json_text(index));
  snapshots_indexed_ = marks_.snapshots.size();
  since_index_.lap();
}

void Outputs::flush(bool durable) {
  ranks_.on_root([&] {
    write_pending();
    write_snapshot_index();
    if (!durable) return;
    trajectories_.sync();
    for (const auto& [name, mark] : marks_.tables) {
      if (mark.bytes > 0) sync_to_disk(folder_.table(name));
    }
    for (; snapshots_synced_ < marks_.snapshots.size(); ++snapshots_synced_) {
      // Users may move snapshots away while the run goes on.
      for (const Path& file : snapshot_files(marks_.snapshots[snapshots_synced_].first)) {
        if (std::filesystem::exists(file)) sync_to_disk(file);
      }
    }
  });
}

}  // namespace karpos
