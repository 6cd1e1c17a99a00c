#pragma once

#include <optional>

#include "md/model/system.hpp"

namespace karpos::md {

struct EwaldRequest {
  double force_error;
  int order;
  std::optional<double> splitting;
  std::optional<Counts> mesh;

  double cutoff;
  double squared_charges;  ///< Their sum, times the Coulomb constant.
  double atoms;
  Triple lengths;
};

/// How the Coulomb sum is split, and the mesh that takes its smooth part.
struct Ewald {
  static constexpr int lowest_order = 2, highest_order = 7, most_points = 1 << 28;

  /// The most that splitting times cut-off may be. By 6, erfc is below the rounding of a double.
  static constexpr double sharpest = 12;

  EwaldRequest request;
  double splitting = 0;
  Counts mesh{};  ///< For the box of the request.
  int order = 0;

  /// Unless the user fixed the mesh, an axis gets more points each time that it grows by another eighth.
  Counts mesh_for(const Triple& lengths) const;

  /// The estimated RMS error of the forces.
  double error_for(const Triple& lengths) const;
};

/// Chooses what the request leaves open, by the error estimates of Kolafa and Perram and of Deserno and Holm.
Ewald choose_ewald(const EwaldRequest& request);

/// Chebyshev series in 2 r^2 / cutoff^2 - 1 of the smooth part of a unit pair's energy, s = erf(g r) / r, and
/// of
/// -(ds/dr) / r. They have one length, and end where their terms fall below `tolerance` times the first.
struct ScreeningSeries {
  std::vector<double> energy, force;
};

ScreeningSeries screening_series(double splitting, double cutoff, double tolerance);

}  // namespace karpos::md
