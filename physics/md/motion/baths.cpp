#include "md/motion/baths.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"

namespace karpos::md {
namespace {

double sum_of_three(const double* values) { return values[0] + values[1] + values[2]; }
double sum_of_squares(const double* values) { return std::inner_product(values, values + 3, values, 0.0); }

}  // namespace

void Baths::configure(const Node* stage) {
  const auto bath_of = [&](const char* name, const char* target) -> std::optional<Bath> {
    const Node* bath = stage != nullptr ? stage->find(name) : nullptr;
    if (bath == nullptr) return std::nullopt;
    return Bath{(*bath)[target].expression(), (*bath)[target].location, (*bath)["tau"].real()};
  };
  thermostat_ = bath_of("thermostat", "temperature");
  barostat_ = bath_of("barostat", "pressure");
  is_langevin_ = thermostat_ && (*stage)["thermostat.method"].text == "langevin";
  if (stage != nullptr) dt_ = model_.step_length(*stage);
  if (!barostat_) return;
  if (!thermostat_)
    refuse((*stage)["barostat"].key_location, "a barostat needs a thermostat, whose temperature it shares");
  const std::string& couple = (*stage)["barostat.couple"].text;
  coupled_axes_ = couple == "xyz" ? 3 : couple == "xy" ? 2 : 1;
}

void Baths::come_to_rest(double volume) {
  std::ranges::fill(numbers_, 0);
  numbers_[first_volume] = volume;
}

void Baths::aim(double time) {
  if (!thermostat_) return;
  const double temperature = thermostat_->target({.time = time});
  const bool may_be_zero = is_langevin_ && !barostat_;
  if (!std::isfinite(temperature) || temperature < 0 || (temperature == 0 && !may_be_zero))
    refuse(thermostat_->where,
           text("the temperature is ", temperature, " at t = ", time, ", but must be above 0"));
  thermal_energy_ = model_.units.boltzmann * temperature;
  if (!barostat_) return;
  pressure_ = barostat_->target({.time = time}) / model_.units.pressure;
  if (!std::isfinite(pressure_)) refuse(barostat_->where, text("the pressure is not finite at t = ", time));
}

void Baths::set_kinetic(const Triple& diagonal) { std::ranges::copy(diagonal, &numbers_[kinetic]); }

Baths::Chain Baths::atoms_chain() const {
  const double mass = thermal_energy_ * thermostat_->tau * thermostat_->tau,
               freedom = model_.degrees_of_freedom();
  return {thermostat_chain, {freedom * mass, mass, mass}, freedom};
}

Baths::Chain Baths::box_chain() const {
  const double mass = thermal_energy_ * barostat_->tau * barostat_->tau;
  return {barostat_chain, {mass, mass, mass}, coupled_axes_ == 3 ? 1.0 : 3.0};
}

double Baths::box_mass() const { return (model_.system.size() + 1.0) * box_chain().masses[0]; }

double Baths::advance(const Chain& chain, double twice_kinetic) {
  double *const rates = &numbers_[chain.place], *const positions = rates + 3;
  const auto push = [&](int link) {
    const double excess = link == 0
                              ? twice_kinetic - chain.freedom * thermal_energy_
                              : chain.masses[link - 1] * rates[link - 1] * rates[link - 1] - thermal_energy_;
    const double drag = link < 2 ? std::exp(-rates[link + 1] * dt_ / 8) : 1;
    rates[link] = (rates[link] * drag + excess / chain.masses[link] * dt_ / 4) * drag;
  };
  for (const int link : {2, 1, 0}) push(link);
  const double factor = std::exp(-rates[0] * dt_ / 2);
  twice_kinetic *= factor * factor;
  for (const int link : {0, 1, 2}) positions[link] += rates[link] * dt_ / 2;
  for (const int link : {0, 1, 2}) push(link);
  return factor;
}

void Baths::scale(Triple& factors, int axis, double factor) {
  factors[axis] *= factor;
  numbers_[kinetic + axis] *= factor * factor;
}

void Baths::thermalise_atoms(Triple& factors) {
  if (!has_chain()) return;
  const double factor = advance(atoms_chain(), sum_of_three(&numbers_[kinetic]));
  for (int axis = 0; axis < 3; ++axis) scale(factors, axis, factor);
}

void Baths::thermalise_box() {
  if (!barostat_) return;
  const double factor = advance(box_chain(), box_mass() * sum_of_squares(&numbers_[strain_rates]));
  for (int axis = 0; axis < 3; ++axis) numbers_[strain_rates + axis] *= factor;
}

void Baths::push_box(const Triple& virial, double volume) {
  if (!barostat_) return;
  Triple stress{};  // pressure times volume
  for (int axis = 0; axis < 3; ++axis) stress[axis] = numbers_[kinetic + axis] + virial[axis];
  std::fill_n(stress.begin(), coupled_axes_,
              std::accumulate(stress.begin(), stress.begin() + coupled_axes_, 0.0) / coupled_axes_);
  const double correction = sum_of_three(&numbers_[kinetic]) / (3.0 * model_.system.size());
  for (int axis = 0; axis < 3; ++axis)
    numbers_[strain_rates + axis] += dt_ / 2 * (stress[axis] - pressure_ * volume + correction) / box_mass();
}

void Baths::drag_atoms(Triple& factors) {
  const double shared = sum_of_three(&numbers_[strain_rates]) / (3.0 * model_.system.size());
  for (int axis = 0; axis < 3; ++axis)
    scale(factors, axis, std::exp(-dt_ / 2 * (numbers_[strain_rates + axis] + shared)));
}

Triple Baths::open_step(const Triple& virial, double volume) {
  Triple factors{1, 1, 1};
  thermalise_box();
  thermalise_atoms(factors);
  push_box(virial, volume);
  drag_atoms(factors);
  return factors;
}

Triple Baths::close_step(const Triple& virial, double volume) {
  Triple factors{1, 1, 1};
  drag_atoms(factors);
  push_box(virial, volume);
  thermalise_atoms(factors);
  thermalise_box();
  return factors;
}

Triple Baths::dilation() const {
  Triple factors{};
  for (int axis = 0; axis < 3; ++axis) factors[axis] = std::exp(numbers_[strain_rates + axis] * dt_ / 2);
  return factors;
}

double Baths::energy_of(const Chain& chain) const {
  const double *const rates = &numbers_[chain.place], *const positions = rates + 3;
  double energy = thermal_energy_ * (chain.freedom * positions[0] + positions[1] + positions[2]);
  for (int link = 0; link < 3; ++link) energy += chain.masses[link] * rates[link] * rates[link] / 2;
  return energy;
}

double Baths::energy(double volume) const {
  const double of_atoms = has_chain() ? energy_of(atoms_chain()) : 0;
  if (!barostat_) return of_atoms;
  return of_atoms + energy_of(box_chain()) + box_mass() * sum_of_squares(&numbers_[strain_rates]) / 2 +
         pressure_ * (volume - numbers_[first_volume]);
}

}  // namespace karpos::md
