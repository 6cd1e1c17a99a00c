#pragma once

#include <array>
#include <string_view>

namespace karpos::md {

/// LAMMPS's systems of units, with its digits.
struct Units {
  std::string_view name;
  double boltzmann;
  double energy;                 ///< Of a unit mass times a unit velocity squared.
  double pressure;               ///< Of a unit energy in a unit volume.
  double coulomb;                ///< Energy of two unit charges a unit length apart.
  double density;                ///< Of a unit mass in a unit volume.
  double tension;                ///< Of a unit pressure times a unit length.
  double dt, skin, small_force;  ///< Defaults.

  struct Names {
    const char *length, *energy, *force, *temperature, *pressure, *density, *tension, *area;
  } names;
};

inline constexpr std::array all_units{
    Units{"real",
          0.0019872067,
          48.88821291 * 48.88821291,
          68568.415,
          332.06371,
          1 / 0.602214129,
          0.0101325,
          1,
          2,
          1,
          {"Å", "kcal/mol", "kcal/mol/Å", "K", "atm", "g/cm³", "mN/m", "Å²"}},
    Units{"metal",
          8.617343e-5,
          1.0364269e-4,
          1.6021765e6,
          14.399645,
          1 / 0.602214129,
          0.01,
          0.001,
          2,
          0.01,
          {"Å", "eV", "eV/Å", "K", "bar", "g/cm³", "mN/m", "Å²"}},
    Units{"lj", 1, 1, 1, 1, 1, 1, 0.005, 0.3, 1, {"", "", "", "", "", "", "", ""}}};

}  // namespace karpos::md
