#include "micromagnetics/module.hpp"

#include <cmath>

#include "base/text.hpp"
#include "micromagnetics/cells/check.hpp"
#include "micromagnetics/cells/keys.hpp"
#include "micromagnetics/cells/simulation.hpp"
#include "micromagnetics/llg3d/module.hpp"

namespace karpos::micromagnetics {
namespace {

/// Permalloy in cells of 4 nm that turns towards a field, as in mumax3's benchmark.
std::vector<Benchmark> demag_benchmarks() {
  struct Size {
    std::vector<int> cells;
    int steps;
  };
  std::vector<Benchmark> all;
  for (const auto& [cells, steps] : {Size{{128, 32, 1}, 1000}, Size{{256, 256, 4}, 10},
                                     Size{{128, 128, 128}, 1}, Size{{2048, 2048, 1}, 1}}) {
    for (const std::string precision : {"single", "double"}) {
      all.push_back(
          {.name = text("demag ", join(cells, "x"), ' ', precision),
           .input = text(
               "{module: micromagnetics, precision: ", precision, ", mesh: {cells: [", join(cells, ", "),
               "], spacing: 4e-9}, material: {Ms: 8e5, A: 1.3e-11, alpha: 0.01}, ",
               "field: {B: [0, 0.01, 0]}, output: {series: off}, stages: [{run: {dt: 2e-14, steps: ", steps,
               "}}]}"),
           // Four passes over the 6 reals of the spectrum, one over the tensor, and 16.5 reals of fields.
           .bytes_per_work = (precision == "single" ? 4 : 8) * (cells[2] == 1 ? 44.5 : 46.5),
           .check = "my",
           // Transforms of about 4.5 log2(n) operations a value, the product, and the local terms.
           .flops_per_work =
               4.5 * (6 * std::log2(cells[0]) + 12 * std::log2(cells[1]) + 24 * std::log2(cells[2])) +
               (cells[2] == 1 ? 130 : 230)});
    }
  }
  all.insert(all.end(), {all[1].as_whole_run({"output.series={steps: 10}"}),
                         all[3].as_whole_run({"output.series={steps: 10}", "stages.0.run.steps=100"})});
  return all;
}

}  // namespace

Module module() {
  return {.name = "micromagnetics",
          .help = "magnets on a mesh of cells, by the Landau-Lifshitz-Gilbert equation",
          .work_unit = "cell-evaluations",
          .time_unit = "s",
          .precisions = {"double", "single"},
          .keys = cells::top_keys(),
          .stages = cells::stage_keys(),
          .output_options = cells::output_keys(),
          .files = {cells::final_state_file},
          .step_files = {".ovf"},
          .check = cells::check_input,
          .memory = cells::memory,
          .create = cells::create_simulation,
          .benchmarks = demag_benchmarks(),
          .model = "cells",
          .other_models = {llg3d::model()}};
}

}  // namespace karpos::micromagnetics
