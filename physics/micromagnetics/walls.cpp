#include "micromagnetics/walls.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "micromagnetics/triple.hpp"

namespace karpos::micromagnetics {
namespace {

double squared_misfit(const Wall& wall, const Curve& profile) {
  double sum = 0;
  for (std::size_t at = 0; at < profile.x.size(); ++at)
    sum += std::pow(wall(profile.x[at]) - profile.y[at], 2);
  return sum;
}

double determinant(const std::array<Triple, 3>& rows) {
  const auto& [a, b, c] = rows;
  return a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) +
         a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/// Gauss and Newton's change to the amplitude, to the position in widths, and to the width's logarithm.
Triple improvement(const Wall& wall, const Curve& profile) {
  std::array<Triple, 3> normal{};
  Triple right{}, change{};
  for (std::size_t at = 0; at < profile.x.size(); ++at) {
    const double distance = (profile.x[at] - wall.position) / wall.width, shape = std::tanh(distance);
    const double slope = wall.amplitude * (1 - shape * shape);
    const Triple gradient{shape, -slope, -slope * distance};
    for (int row = 0; row < 3; ++row) {
      right[row] += gradient[row] * (profile.y[at] - wall.amplitude * shape);
      for (int column = 0; column < 3; ++column) normal[row][column] += gradient[row] * gradient[column];
    }
  }
  for (int unknown = 0; unknown < 3; ++unknown) {
    auto replaced = normal;  // Cramer's rule
    replaced[unknown] = right;
    change[unknown] = determinant(replaced) / determinant(normal);
  }
  return change;
}

/// A start from the profile's ends and two integrals, which noise hardly moves.
Wall first_guess(const Curve& profile) {
  const double amplitude = (profile.y.back() - profile.y.front()) / 2, spacing = profile.x[1] - profile.x[0];
  double area = 0, deficit = 0;
  for (const double value : profile.y) {
    area += spacing * value / amplitude;
    deficit += spacing * (1 - std::pow(value / amplitude, 2));
  }
  return {amplitude, (profile.x.front() + profile.x.back() - area) / 2, std::max(deficit / 2, spacing)};
}

}  // namespace

std::vector<Node> wall_expressions(const Node& count, double length, double width) {
  const auto constants = std::make_shared<Constants>(Constants{{"L", length}, {"w", width}});
  const std::string turn = "(2*atan(exp((i*dx - L/4)/w)) + 2*atan(exp((i*dx - 3*L/4)/w)))";
  const std::array<std::string, 3> one{"tanh((i*dx - L/2)/w)", "1/cosh((i*dx - L/2)/w)", "0"};
  const std::array<std::string, 3> two{"cos" + turn, "sin" + turn, "0"};
  std::vector<Node> components;
  for (const std::string& formula : count.integer() == 1 ? one : two) {
    components.push_back(Node::scalar(formula, count.location));
    components.back().value = std::make_shared<const Expression>(formula, constants);
  }
  return components;
}

double Wall::operator()(double x) const { return amplitude * std::tanh((x - position) / width); }

Curve Wall::curve(const std::vector<double>& x) const {
  Curve fitted{.name = "fitted wall", .x = x, .y = x};
  std::transform(x.begin(), x.end(), fitted.y.begin(), *this);
  return fitted;
}

std::optional<Wall> fit_wall(const Curve& profile) {
  constexpr std::size_t fewest_points = 8;
  constexpr double least_amplitude = 0.1, most_relative_misfit = 0.25;
  if (profile.x.size() < fewest_points || profile.y.front() * profile.y.back() >= 0) return std::nullopt;
  Wall wall = first_guess(profile);
  double misfit = squared_misfit(wall, profile), share = 1;
  for (int round = 0; round < 100 && share > 1e-4; ++round) {
    const Triple change = improvement(wall, profile);
    const Wall trial{wall.amplitude + share * change[0], wall.position + share * change[1] * wall.width,
                     wall.width * std::exp(share * change[2])};
    if (const double trial_misfit = squared_misfit(trial, profile); trial_misfit < misfit) {
      wall = trial;
      misfit = trial_misfit;
      share = 1;
    } else {
      share /= 4;
    }
  }
  const double typical_misfit = std::sqrt(misfit / static_cast<double>(profile.x.size()));
  const bool is_inside =
      wall.position - wall.width > profile.x.front() && wall.position + wall.width < profile.x.back();
  const double size = std::abs(wall.amplitude);
  if (is_inside && size > least_amplitude && typical_misfit < most_relative_misfit * size) return wall;
  return std::nullopt;
}

}  // namespace karpos::micromagnetics
