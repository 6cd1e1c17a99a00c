#include "md/model/ewald.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace karpos::md {
namespace {

using std::numbers::pi;

/// Deserno and Holm (1998), table 2, from order 2.
const std::vector<std::vector<double>> error_coefficients{
    {1.0 / 50, 5.0 / 294},
    {1.0 / 588, 7.0 / 1440, 21.0 / 3872},
    {1.0 / 4320, 3.0 / 1936, 7601.0 / 2271360, 143.0 / 28800},
    {1.0 / 23232, 7601.0 / 13628160, 143.0 / 69120, 517231.0 / 106536960, 106640677.0 / 11737571328},
    {691.0 / 68140800, 13.0 / 57600, 47021.0 / 35512320, 9694607.0 / 2095994880, 733191589.0 / 59609088000,
     326190917.0 / 11700633600},
    {1.0 / 345600, 3617.0 / 35512320, 745739.0 / 838397952, 56399353.0 / 12773376000, 25091609.0 / 1560084480,
     1755948832039.0 / 36229939200000, 4887769399.0 / 37838389248}};

double volume_of(const EwaldRequest& request) {
  return request.lengths[0] * request.lengths[1] * request.lengths[2];
}

double real_error(const EwaldRequest& request, double splitting) {
  return 2 * request.squared_charges * std::exp(-std::pow(splitting * request.cutoff, 2)) /
         std::sqrt(request.atoms * request.cutoff * volume_of(request));
}

/// The published estimate is for a cube; here it has the true volume, on which the error depends in a flat
/// box.
double axis_error(const EwaldRequest& request, double splitting, int axis, int points) {
  const double coarseness = splitting * request.lengths[axis] / points;
  double sum = 0;
  const auto& coefficients = error_coefficients[request.order - Ewald::lowest_order];
  for (auto next = coefficients.rbegin(); next != coefficients.rend(); ++next)
    sum = sum * coarseness * coarseness + *next;
  return request.squared_charges * std::pow(coarseness, request.order) *
         std::sqrt(splitting * std::sqrt(2 * pi) * sum / (request.atoms * volume_of(request)));
}

double mesh_error(const EwaldRequest& request, double splitting, const Counts& mesh) {
  double squares = 0;
  for (int axis = 0; axis < 3; ++axis)
    squares += std::pow(axis_error(request, splitting, axis, mesh[axis]), 2);
  return std::sqrt(squares / 3);
}

bool has_small_factors(int number) {
  for (const int factor : {2, 3, 5}) {
    while (number % factor == 0) number /= factor;
  }
  return number == 1;
}

Counts choose_mesh(const EwaldRequest& request, double splitting) {
  constexpr int most_along = 1 << 16;
  Counts mesh{1, 1, 1};
  for (int axis = 0; axis < 3; ++axis) {
    int& points = mesh[axis];
    while (points < most_along &&
           (points <= splitting * request.lengths[axis] || !has_small_factors(points) ||
            axis_error(request, splitting, axis, points) > request.force_error)) {
      ++points;
    }
  }
  return mesh;
}

/// The splitting at which the two parts have the same error.
double balance(const EwaldRequest& request, const Counts& mesh) {
  double low = 0, high = Ewald::sharpest / 2 / request.cutoff;
  for (int halving = 0; halving < 50; ++halving) {
    const double middle = (low + high) / 2;
    (real_error(request, middle) > mesh_error(request, middle, mesh) ? low : high) = middle;
  }
  return high;
}

}  // namespace

Ewald choose_ewald(const EwaldRequest& request) {
  // The estimates fail where g rq is small, which is what very dilute charge would ask for.
  constexpr double least_exponent = 4;
  const double exponent = std::max(least_exponent, std::log(real_error(request, 0) / request.force_error));
  Ewald ewald{.request = request,
              .splitting = request.splitting.value_or(std::sqrt(exponent) / request.cutoff),
              .order = request.order};
  ewald.mesh = request.mesh ? *request.mesh : choose_mesh(request, ewald.splitting);
  if (!request.splitting) ewald.splitting = balance(request, ewald.mesh);
  return ewald;
}

Counts Ewald::mesh_for(const Triple& lengths) const {
  constexpr double rung = 1.125;
  Counts points = mesh;
  for (int axis = 0; axis < 3 && !request.mesh; ++axis) {
    const double rungs = std::floor(std::log(lengths[axis] / request.lengths[axis]) / std::log(rung));
    if (rungs < 1) continue;
    points[axis] = static_cast<int>(std::min(mesh[axis] * std::pow(rung, rungs + 1), 1e6));
    while (!has_small_factors(points[axis])) ++points[axis];
  }
  return points;
}

double Ewald::error_for(const Triple& lengths) const {
  EwaldRequest present = request;
  present.lengths = lengths;
  return std::hypot(real_error(present, splitting), mesh_error(present, splitting, mesh_for(lengths)));
}

ScreeningSeries screening_series(double splitting, double cutoff, double tolerance) {
  constexpr int nodes = 128;
  constexpr long double half_turn = std::numbers::pi_v<long double>;
  std::array<long double, nodes> energy{}, force{};
  for (int node = 0; node < nodes; ++node) {
    const long double angle = half_turn * (node + 0.5L) / nodes, distance = cutoff * std::cos(angle / 2);
    const long double scaled = splitting * distance, smooth = std::erf(scaled) / distance;
    const long double slope =
        (smooth - 2 * splitting / std::sqrt(half_turn) * std::exp(-scaled * scaled)) / (distance * distance);
    for (int term = 0; term < nodes; ++term) {
      const long double weight = (term == 0 ? 1 : 2) * std::cos(term * angle) / nodes;
      energy[term] += weight * smooth;
      force[term] += weight * slope;
    }
  }
  int length = 2;
  while (length < nodes &&
         std::max(std::abs(energy[length] / energy[0]), std::abs(force[length] / force[0])) > tolerance)
    ++length;
  return {{energy.begin(), energy.begin() + length}, {force.begin(), force.begin() + length}};
}

}  // namespace karpos::md
