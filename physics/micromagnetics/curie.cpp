#include "micromagnetics/curie.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "base/text.hpp"
#include "config/yaml.hpp"
#include "micromagnetics/llg3d/model.hpp"
#include "micromagnetics/spline.hpp"

namespace karpos::micromagnetics {
namespace {

/// The points of one curve, by temperature.
struct Family {
  std::string label;
  std::multimap<double, const SweepPoint*> points;
};

/// The temperature at which the time average was taken, if it was steady.
std::optional<double> temperature_of(const SweepPoint& point) {
  const Node& last = point.input["stages"].children.back()["run"];
  const Expression temperature = llg3d::Drive::of(point.input, last).temperature.expression();
  if (!temperature.is_constant() || !point.results.contains("m_average.0")) return std::nullopt;
  return temperature({});
}

/// Whether a swept key's value alone fixes the temperature, as does a constant that the temperature uses.
bool sets_temperature(const std::vector<SweepPoint>& points, std::size_t key) {
  std::map<std::string, std::optional<double>> temperatures;
  bool varies = false;
  for (const SweepPoint& point : points) {
    const auto temperature = temperature_of(point);
    if (temperatures.emplace(to_inline_yaml(point.settings[key]), temperature).first->second != temperature)
      return false;
    varies =
        varies || temperature != temperatures.begin()->second || temperature != temperatures.rbegin()->second;
  }
  return varies;
}

std::vector<Family> families_of(const std::vector<SweepPoint>& points) {
  std::vector<std::size_t> other_keys;
  bool sweeps_temperature = false;
  for (std::size_t key = 0; key < points.front().settings.size(); ++key) {
    if (sets_temperature(points, key)) {
      sweeps_temperature = true;
    } else if (comparable_key(points.front().settings[key].key) != "seed") {
      other_keys.push_back(key);
    }
  }
  std::vector<Family> families;
  for (const SweepPoint& point : points) {
    const auto temperature = temperature_of(point);
    if (!sweeps_temperature || !temperature) continue;
    std::vector<std::string> others(other_keys.size());
    std::transform(other_keys.begin(), other_keys.end(), others.begin(), [&](std::size_t key) {
      return text(point.settings[key].key, " = ", to_inline_yaml(point.settings[key]));
    });
    const std::string label = join(others, ", ");
    auto family = std::find_if(families.begin(), families.end(),
                               [&](const Family& each) { return each.label == label; });
    if (family == families.end()) family = families.insert(family, {label, {}});
    family->points.emplace(*temperature, &point);
  }
  return families;
}

/// The time average of m along the axis that the coldest point favours.
Curve measured_curve(const Family& family) {
  const auto& coldest = family.points.begin()->second->results;
  const auto along = [&](int axis) { return coldest.at(text("m_average.", axis)); };
  const int axis = std::max({0, 1, 2}, [&](int a, int b) { return std::abs(along(a)) < std::abs(along(b)); });
  Curve curve{.name = family.label, .as_points = true};
  for (auto next = family.points.begin(); next != family.points.end();) {
    const double temperature = next->first;
    double sum = 0, variance = 0, count = 0;
    for (; next != family.points.end() && next->first == temperature; ++next, ++count) {
      auto results = next->second->results;
      sum += results[text("m_average.", axis)];
      variance += std::pow(results[text("m_average_error.", axis)], 2);
    }
    curve.x.push_back(temperature);
    curve.y.push_back(std::copysign(1.0, along(axis)) * sum / count);
    curve.errors.push_back(std::sqrt(variance) / count);
  }
  return curve;
}

Curve smooth_curve(const Spline& spline, const Curve& measured) {
  constexpr int intervals = 300;
  Curve curve{.colour = measured.colour};
  for (int at = 0; at <= intervals; ++at) {
    curve.x.push_back(std::lerp(measured.x.front(), measured.x.back(), static_cast<double>(at) / intervals));
    curve.y.push_back(spline(curve.x.back()));
  }
  return curve;
}

/// Adds one curve to the plot, and returns its Curie temperature if the sweep shows one.
std::optional<double> analyse_curve(const Curve& measured, Plot& plot, std::vector<std::string>& warnings) {
  const std::string whose = measured.name.empty() ? "" : " for " + measured.name;
  plot.curves.push_back(measured);
  if (measured.x.size() < 4) {
    warnings.push_back(text("no Curie temperature", whose, ": it takes four temperatures or more"));
    return std::nullopt;
  }
  const Spline spline(measured.x, measured.y);
  plot.curves.push_back(smooth_curve(spline, measured));
  constexpr double least_order = 0.2;
  if (measured.y.front() < least_order || measured.y.back() > measured.y.front() / 2) {
    warnings.push_back(text("no Curie temperature", whose, ": the sweep does not go from order to disorder"));
    return std::nullopt;
  }
  const double curie = spline.steepest_descent();
  if (curie == measured.x.front() || curie == measured.x.back()) {
    warnings.push_back(
        text("the Curie temperature", whose, " is at an end of the sweep; add temperatures around it"));
  }
  plot.marks.push_back({curie, text("Curie temperature ", std::lround(curie), " K")});
  return curie;
}

}  // namespace

SweepAnalysis analyse_temperature_sweep(const std::vector<SweepPoint>& points) {
  const auto families = families_of(points);
  if (families.empty()) return {};
  SweepAnalysis analysis;
  Plot plot{.title = "Magnetisation against temperature",
            .x_label = "temperature (K)",
            .y_label = "time average of m"};
  for (int index = 0; index < std::ssize(families); ++index) {
    Curve measured = measured_curve(families[index]);
    measured.colour = index;
    const std::string prefix = families.size() > 1 ? text("curves.", index, '.') : "";
    if (families.size() > 1) analysis.results.push_back({prefix + "settings", measured.name});
    analysis.results.insert(analysis.results.end(), {{prefix + "temperature", measured.x, "K"},
                                                     {prefix + "magnetisation", measured.y},
                                                     {prefix + "curie_temperature", {}, "K"}});
    if (const auto curie = analyse_curve(measured, plot, analysis.warnings))
      analysis.results.back().value = *curie;
  }
  analysis.figures.plots.push_back(plot);
  return analysis;
}

}  // namespace karpos::micromagnetics
