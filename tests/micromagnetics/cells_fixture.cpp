#include "micromagnetics/cells_fixture.hpp"

#include "run/job.hpp"
#include "run/stage.hpp"

namespace karpos::test {

const std::string small_magnet = R"(module: micromagnetics
mesh: {cells: [8, 6, 4], spacing: [2e-9, 2.5e-9, 3e-9]}
material: {Ms: 8e5, A: 1.3e-11, alpha: 0.1}
stages: [{run: {steps: 0}}]
)";

const std::string twisted_start = [] {
  const std::string polar = "(0.4 + 0.11e9*x + 0.05e9*y - 0.03e9*z)",
                    turn = "(0.2 + 0.07e9*x - 0.13e9*y + 0.09e9*z)";
  return text("initial.m=[sin", polar, "*cos", turn, ", sin", polar, "*sin", turn, ", cos", polar, ']');
}();

Settings operator+(Settings some, const Settings& more) {
  some.insert(some.end(), more.begin(), more.end());
  return some;
}

std::string magnet_example(const std::string& name) {
  return read_file("config/micromagnetics/" + name + ".yaml");
}

std::string magnet_errors(const Settings& set) {
  return failure_of([&] { Inspection{set}; }).what();
}

Triple triple_of(const Node& list) { return {number(list["0"]), number(list["1"]), number(list["2"])}; }

Inspection::Inspection(const Settings& set, const std::string& yaml) {
  const Input input =
      job_of(micromagnetics::module(), yaml,
             set + Settings{"output.terms=[exchange, uniaxial, cubic, zeeman, dmi, demag, total]"})
          .input(0);
  const auto simulation = input.module->create(input.settings, ranks());
  simulation->initialise();
  simulation->begin_stage(Stage::settings_of(input.settings, {}), {});
  const auto values = simulation->measure();
  for (const Column& each : simulation->columns()) row.emplace(each.name, values[row.size()]);
  const GridSnapshot snapshot = simulation->snapshot().value_or(GridSnapshot{});
  for (const Array& array : snapshot.cell_data) {
    const Shape& shape = array.shape;
    if (shape.size() < 4) continue;
    auto& whole = fields[array.name] = std::vector<double>(Box{{}, shape}.size());
    for (const Box& piece : array.owned.pieces(3 * array.owned.count[2]))
      array.get(piece, std::span(whole).subspan(
                           ((piece.first[0] * shape[1] + piece.first[1]) * shape[2] + piece.first[2]) * 3,
                           piece.size()));
    ranks().sum(whole);
  }
}

void expect_same_field(const std::vector<double>& found, const std::vector<double>& expected,
                       double fraction) {
  double largest = 0, worst = found.size() == expected.size() ? 0 : HUGE_VAL;
  for (std::size_t at = 0; at < std::min(found.size(), expected.size()); ++at) {
    largest = std::max(largest, std::abs(expected[at]));
    worst = std::max(worst, std::isnan(found[at]) ? HUGE_VAL : std::abs(found[at] - expected[at]));
  }
  EXPECT_GT(largest, 0);
  EXPECT_LE(worst, fraction * largest) << "relative error " << worst / largest;
}

Node MagnetTest::simulate(const Settings& set, const std::string& yaml) const {
  run(micromagnetics::module(), yaml, scratch / "a", {.set = set, .overwrite = true});
  return read_summary(scratch / "a")["results"];
}

std::vector<double> MagnetTest::column(const std::string& name) const {
  const auto names = split(split(read_file(scratch / "a/series.csv"), '\n').front(), ',');
  std::vector<double> values;
  for (const auto& row : read_rows(scratch / "a/series.csv"))
    values.push_back(row.at(std::ranges::find(names, name) - names.begin()));
  return values;
}

}  // namespace karpos::test
