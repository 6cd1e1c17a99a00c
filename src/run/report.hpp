#pragma once

#include <string>
#include <vector>

#include "run/summary.hpp"

namespace karpos {

/// Plots of series.csv against time, or against the step where no time passes.
std::vector<Plot> series_plots(const Folder& folder, const std::vector<Column>& columns,
                               const std::string& time_unit);

/// Writes report.html. `extra` is further HTML to go after the figures.
void write_report(const Folder& folder, const std::string& title, const Summary& summary,
                  const Figures& figures, const Node& input, const std::string& extra = {});

}  // namespace karpos
