#include "run/report.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "config/yaml.hpp"
#include "io/csv.hpp"
#include "io/html.hpp"

namespace karpos {

std::vector<Plot> series_plots(const Folder& folder, const std::vector<Column>& columns,
                               const std::string& time_unit) {
  if (!std::filesystem::exists(folder.table("series"))) return {};
  constexpr std::size_t most_points = 6000;
  const auto values = read_csv_columns(folder.table("series"), most_points);
  const auto &steps = values.at(0), &times = values.at(1);
  if (steps.size() < 2) return {};
  const bool by_time = times.front() != times.back();
  const std::string time_label = time_unit.empty() ? "time" : text("time (", time_unit, ')');

  std::vector<Plot> plots;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const Column& column = columns[index];
    if (column.plot.empty()) continue;
    auto plot =
        std::find_if(plots.begin(), plots.end(), [&](const Plot& each) { return each.title == column.plot; });
    if (plot == plots.end())
      plot = plots.insert(plot, {.title = column.plot, .x_label = by_time ? time_label : "step"});
    plot->curves.push_back({.name = column.name,
                            .x = by_time ? times : steps,
                            .y = values.at(values.size() - columns.size() + index)});
    if (!column.is_logarithmic) continue;
    plot->y_label = "log10";
    for (double& value : plot->curves.back().y) value = std::log10(value);
  }
  return plots;
}

void write_report(const Folder& folder, const std::string& title, const Summary& summary,
                  const Figures& figures, const Node& input, const std::string& extra) {
  std::string body;
  if (!summary.error.empty()) body += html::preformatted(summary.error);
  for (const std::string& warning : summary.warnings) body += html::preformatted("warning: " + warning);
  if (!summary.results.empty()) body += html::heading("Results") + html::table(summary.result_rows());
  body += html::figures(figures) + extra;
  body += html::heading("Timings") + html::table(summary.timing_rows());
  if (!summary.kernels.empty()) body += html::table(summary.kernel_rows());
  body += html::heading("Input") + html::preformatted(to_yaml(input));
  const std::string subtitle =
      text(summary.module->name, ", ", summary.status, " after ", counted(summary.steps, "step"), ". Karpos ",
           KARPOS_VERSION, " on ", summary.machine(), '.');
  write_atomically(folder.report(), html::page(title, subtitle, body));
}

}  // namespace karpos
