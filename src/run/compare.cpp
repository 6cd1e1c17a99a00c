#include "run/compare.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "io/html.hpp"

namespace karpos {
namespace {

constexpr std::string_view legend =
    "Each rate is followed by its share of the limit of memory or arithmetic, and by its ratio to the "
    "first.\n"
    "The spread is the widest among the repeats of any report; a ratio within it may be noise.\n"
    "Portability is Pennycook's: the harmonic mean of the shares, each taken as at most 100%.";

std::string readable_flops(double rate) {
  if (!(rate > 0)) return {};
  return rate < 1e12 ? text(std::lround(rate / 1e9), " GFLOP/s")
                     : text(rounded_digits(rate / 1e12, 3), " TFLOP/s");
}

}  // namespace

Comparison::Comparison(const std::vector<std::string>& files) {
  for (const std::string& file : files) {
    const auto has_this_stem = [&](const Path& other) { return other.stem() == Path(file).stem(); };
    names_.push_back(std::ranges::count_if(files, has_this_stem) > 1 ? file : Path(file).stem().string());
    reports_.push_back(BenchReport::read(file));
  }
  std::map<std::string, std::size_t> places;
  for (std::size_t report = 0; report < reports_.size(); ++report) {
    for (const auto& timed : reports_[report].cases) {
      const auto [place, is_new] = places.emplace(timed.title() + '\n' + timed.unit, lines_.size());
      if (is_new) lines_.push_back({timed.title(), timed.module, timed.unit, {reports_.size(), nullptr}});
      lines_[place->second].cases[report] = &timed;
    }
  }
  std::ranges::stable_sort(lines_, {}, &Line::module);
}

std::optional<bool> Comparison::Line::agrees() const {
  std::optional<bool> verdict;
  for (auto one = cases.begin(); one != cases.end(); ++one) {
    for (auto other = one + 1; other != cases.end(); ++other) {
      const BenchReport::Case *a = *one, *b = *other;
      if (a == nullptr || b == nullptr || !a->check || !b->check) continue;
      if (a->check_steps != b->check_steps || a->check_steps < 0) continue;
      verdict =
          verdict.value_or(true) && std::abs(*a->check - *b->check) <= std::min(a->tolerance, b->tolerance);
    }
  }
  return verdict;
}

std::string Comparison::Line::verdict() const {
  if (const auto agreement = agrees()) return *agreement ? "agree" : "DISAGREE";
  const bool is_alone = std::ranges::count(cases, nullptr) + 1 == std::ssize(cases);
  return is_alone ? "" : "not comparable";
}

std::vector<std::string> Comparison::disagreements() const {
  std::vector<std::string> found;
  for (const Line& line : lines_) {
    if (line.agrees() != false) continue;
    std::vector<std::string> values;
    for (std::size_t report = 0; report < reports_.size(); ++report) {
      if (const auto* timed = line.cases[report]; timed != nullptr && timed->check)
        values.push_back(text(rounded_digits(*timed->check, 12), " in ", names_[report]));
    }
    found.push_back(text("the check values of '", line.title, "' disagree: ", join(values, ", ")));
  }
  return found;
}

double Comparison::portability(const Line& line) const {
  double sum = 0;
  for (std::size_t report = 0; report < reports_.size(); ++report) {
    const double share =
        line.cases[report] == nullptr ? 0 : reports_[report].share_of_limit(*line.cases[report]);
    if (!(share > 0)) return 0;
    sum += 1 / std::min(share, 1.0);  // a case that fits the caches can outrun the copy
  }
  return reports_.size() > 1 ? static_cast<double>(reports_.size()) / sum : 0;
}

Comparison::Rows Comparison::machine_rows() const {
  Rows rows{{"report", "version", "back end", "ranks x threads", "copy", "single", "double", "device"}};
  for (std::size_t at = 0; at < reports_.size(); ++at) {
    const BenchReport& report = reports_[at];
    rows.push_back({names_[at], report.version, report.backend, text(report.ranks, " x ", report.threads),
                    readable_bytes(report.copy_bandwidth) + "/s", readable_flops(report.single_peak),
                    readable_flops(report.double_peak), report.device});
  }
  return rows;
}

Comparison::Rows Comparison::case_rows() const {
  Rows rows{{"case", "unit"}};
  for (const std::string& name : names_) rows[0].push_back(name);
  rows[0].insert(rows[0].end(), {"spread", "portability", "checks"});
  for (const Line& line : lines_) {
    auto& row = rows.emplace_back(std::vector{line.title, line.unit});
    double spread = 0;
    for (std::size_t report = 0; report < reports_.size(); ++report) {
      const auto *timed = line.cases[report], *first = line.cases[0];
      std::string& cell = row.emplace_back(timed == nullptr ? "-" : rounded_digits(timed->rate, 3));
      if (timed == nullptr) continue;
      spread = std::max(spread, timed->spread);
      if (const double share = reports_[report].share_of_limit(*timed); share > 0)
        cell += ' ' + percent(share);
      if (report > 0 && first != nullptr) cell += " x" + rounded_digits(timed->rate / first->rate, 3);
    }
    row.insert(row.end(), {percent(spread), percent(portability(line)), line.verdict()});
  }
  return rows;
}

std::string Comparison::as_text() const {
  return text(aligned(machine_rows()), '\n', legend, "\n\n", aligned(case_rows()));
}

std::string Comparison::bars(const Line& line) const {
  std::vector<html::Bar> bars;
  for (std::size_t report = 0; report < reports_.size(); ++report) {
    const double rate = line.cases[report] == nullptr ? 0 : line.cases[report]->rate;
    bars.push_back(
        {names_[report], rate, rate > 0 ? text(rounded_digits(rate, 3), ' ', line.unit) : "not run"});
  }
  return html::bars(line.title, bars);
}

std::string Comparison::roofline(std::size_t report) const {
  const BenchReport& machine = reports_[report];
  if (!(machine.single_peak > 0 && machine.double_peak > 0)) return {};
  Plot plot{names_[report], "log10 of operations for each byte", "log10 of FLOP/s"};
  double lowest = -1, highest = 2;
  for (const auto& timed : machine.cases) {
    if (!(timed.flops_per_work > 0 && timed.bytes_per_work > 0)) continue;
    auto curve = std::ranges::find(plot.curves, timed.module, &Curve::name);
    if (curve == plot.curves.end())
      curve = plot.curves.insert(curve, {.name = timed.module, .as_points = true});
    curve->x.push_back(std::log10(timed.flops_per_work / timed.bytes_per_work));
    curve->y.push_back(std::log10(timed.flops_per_work * timed.rate));
    lowest = std::min(lowest, curve->x.back() - 0.2);
    highest = std::max(highest, curve->x.back() + 0.2);
  }
  const double copy = std::log10(machine.copy_bandwidth);
  for (const bool is_double : {false, true}) {
    const double peak = std::log10(is_double ? machine.double_peak : machine.single_peak);
    plot.curves.push_back({.name = is_double ? "limit in double" : "limit in single",
                           .x = {lowest, peak - copy, std::max(highest, peak - copy)},
                           .y = {copy + lowest, peak, peak}});
  }
  return html::plot(plot);
}

std::string Comparison::as_html() const {
  std::string body;
  for (const std::string& warning : disagreements()) body += html::preformatted("warning: " + warning);
  body += html::heading("Machines") + html::table(machine_rows());
  body += html::heading("Rates") + html::table(case_rows());
  std::string rooflines;
  for (std::size_t report = 0; report < reports_.size(); ++report) rooflines += roofline(report);
  if (!rooflines.empty()) body += html::heading("Roofline") + rooflines;
  for (auto line = lines_.begin(); line != lines_.end(); ++line) {
    if (line == lines_.begin() || line[-1].module != line->module) body += html::heading(line->module);
    body += bars(*line);
  }
  return html::page("Karpos benchmarks", std::string(legend), body);
}

}  // namespace karpos
