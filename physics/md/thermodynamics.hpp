#pragma once

#include "md/model/model.hpp"
#include "run/simulation.hpp"
#include "run/time_average.hpp"

namespace karpos::md {

/// The state of the whole system at one step.
struct Observation {
  std::array<double, 6> energies;  ///< In the order of `energy_names`.
  std::array<double, 6> virial;    ///< xx, yy, zz, xy, xz, yz
  std::array<double, 6> motion;    ///< The sum of m v v.
  Triple lengths;
  double bath_energy, largest_force;
};

inline constexpr std::array energy_names{"vdw", "coulomb_real", "coulomb_long", "bond", "angle", "dihedral"};

/// Turns observations into the columns of the series, results, and means over a stage.
class Thermodynamics {
 public:
  explicit Thermodynamics(const Model& model);

  std::vector<Column> columns() const;
  std::vector<double> row(const Observation& seen) const;
  Results results(const Observation& seen) const;

  void clear();
  void sample(const Observation& seen);

  std::vector<State::Numbers> numbers();

 private:
  struct Quantity {
    std::string column, plot, result, unit;
    double value;
  };

  std::vector<Quantity> quantities(const Observation& seen) const;

  const Model& model_;
  std::map<std::string, TimeAverage> averages_;  ///< By column.
};

}  // namespace karpos::md
