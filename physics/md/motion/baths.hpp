#pragma once

#include <optional>

#include "config/node.hpp"
#include "md/model/model.hpp"

namespace karpos::md {

/// The scalar part of a step: Nose-Hoover chains of three links, and the barostat of Martyna, Tobias and
/// Klein. It sees the atoms through the diagonal of their kinetic tensor K, twice their kinetic energy along
/// each axis.
class Baths {
 public:
  explicit Baths(const Model& model) : model_(model), numbers_(all_numbers) {}

  /// Reads a `run` stage, or with null switches everything off.
  void configure(const Node* stage);
  void come_to_rest(double volume);

  /// Takes the targets for a step that starts at this time.
  void aim(double time);

  bool has_chain() const { return thermostat_ && !is_langevin_; }
  bool has_barostat() const { return barostat_.has_value(); }
  bool is_langevin() const { return is_langevin_; }
  double thermal_energy() const { return thermal_energy_; }
  double friction() const { return 1 / thermostat_->tau; }

  void set_kinetic(const Triple& diagonal);

  /// The half steps before the first kick and after the second. Each returns the factors for the velocities.
  Triple open_step(const Triple& virial, double volume);
  Triple close_step(const Triple& virial, double volume);

  /// The factors for the lengths over half a step.
  Triple dilation() const;

  /// What the baths add to the conserved energy.
  double energy(double volume) const;

  std::vector<double>& numbers() { return numbers_; }

 private:
  /// A chain is three rates and three positions.
  enum Place {
    thermostat_chain = 0,
    barostat_chain = 6,
    strain_rates = 12,
    kinetic = 15,
    first_volume = 18,
    all_numbers
  };

  struct Bath {
    Expression target;
    Location where;
    double tau;
  };

  /// A subsystem's chain: its masses, and its degrees of freedom.
  struct Chain {
    Place place;
    Triple masses;
    double freedom;
  };

  Chain atoms_chain() const;
  Chain box_chain() const;
  double box_mass() const;

  /// Half a step, for twice the kinetic energy of the subsystem. Returns the factor for its velocities.
  double advance(const Chain& chain, double twice_kinetic);
  double energy_of(const Chain& chain) const;

  void thermalise_atoms(Triple& factors);
  void thermalise_box();
  void push_box(const Triple& virial, double volume);
  void drag_atoms(Triple& factors);
  void scale(Triple& factors, int axis, double factor);

  const Model& model_;
  std::vector<double> numbers_;
  std::optional<Bath> thermostat_, barostat_;
  bool is_langevin_ = false;
  int coupled_axes_ = 1;                               ///< So many axes, from x on, share one pressure.
  double dt_ = 0, thermal_energy_ = 0, pressure_ = 0;  ///< The pressure is an energy over a volume.
};

}  // namespace karpos::md
