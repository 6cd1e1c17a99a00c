#pragma once

#include <limits>
#include <optional>

#include "hydro/problem.hpp"

namespace karpos::hydro {

/// The keys of `time_step`, with the defaults of the input's scheme.
struct Controls {
  static constexpr double unlimited = std::numeric_limits<double>::infinity();

  double cfl = 0.8;
  double sound = 0, flow = 0, divergence = 0;
  double initial = unlimited, rise = unlimited, maximum = unlimited;
  std::optional<double> minimum;  ///< If not given, a tiny share of the run's length.

  static Controls of(const Node& input, const Problem& problem) {
    Controls controls;
    if (problem.is_cloverleaf) {
      const bool is_flat = problem.dimensions == 2;
      controls = {.sound = is_flat ? 0.7 : 0.75,
                  .flow = 0.5,
                  .divergence = is_flat ? 0.7 : 0.5,
                  .initial = 0.1,
                  .rise = is_flat ? 1.5 : 1.05,
                  .maximum = 1,
                  .minimum = 1e-7};
    }
    const auto take = [&](const std::string& key, auto& member) {
      if (const Node* given = input.find("time_step." + key)) member = given->real();
    };
    take("cfl", controls.cfl);
    take("sound", controls.sound);
    take("flow", controls.flow);
    take("divergence", controls.divergence);
    take("initial", controls.initial);
    take("rise", controls.rise);
    take("maximum", controls.maximum);
    take("minimum", controls.minimum);
    return controls;
  }
};

}  // namespace karpos::hydro
