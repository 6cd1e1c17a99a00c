#pragma once

// The llg3d model (Courtes, Boileau, Cote, Hervieux and Manfredi, arXiv:2401.05722), from input to numbers:
//
//     dm/dt = -m x R - alpha m x (m x R)
//     R = exchange Lap(m) + anisotropy(m) + zeeman H + noise xi,     xi standard normal, drawn once a step
#include <array>
#include <numbers>
#include <string>
#include <vector>

#include "config/node.hpp"
#include "micromagnetics/triple.hpp"

namespace karpos::micromagnetics::llg3d {

// llg3d's own digits, which its results depend on.
inline constexpr double gyromagnetic_ratio = 1.76e11;   // rad/(s T)
inline constexpr double boltzmann = 1.38e-23;           // J/K
inline constexpr double mu0 = 4e-7 * std::numbers::pi;  // N/A^2

/// SI units; the keys of `material` say what each is.
struct Material {
  double saturation = 0, stiffness = 0, damping = 0, lattice_constant = 0;
  double uniaxial = 0, cubic_first = 0, cubic_second = 0;
  Triple uniaxial_axis{1, 0, 0};
  std::array<Triple, 2> cubic_axes{{{1, 0, 0}, {0, 1, 0}}};

  static Material of(const Node& section);

  /// R for each unit of Lap(m), in m^2/s: llg3d's coeff_1.
  double exchange_rate() const { return anisotropy_rate(stiffness); }

  /// The strength in R of an anisotropy constant, in 1/s: coeff_2.
  double anisotropy_rate(double constant) const { return 2 * gyromagnetic_ratio * constant / saturation; }

  /// The size in R of each component of the noise, in 1/s: coeff_4.
  double noise_rate(double temperature, double spacing, double dt) const;

  /// sqrt(A / |K|), with the uniaxial constant if there is one.
  double wall_width() const;
};

std::vector<std::string> preset_names();

/// What acts on the magnet in one stage: its own settings, or else those of the run.
struct Drive {
  Node temperature;
  std::vector<Node> field;  ///< Three expressions, or none.
  double field_rate = 0;    ///< R for each unit of those: coeff_3 over the field.

  static Drive of(const Node& input, const Node& stage);
  bool field_varies_in_space() const;
  bool field_varies_in_time() const;
};

}  // namespace karpos::micromagnetics::llg3d
