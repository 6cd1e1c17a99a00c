#include "md/motion/minimiser.hpp"

namespace karpos::md {
namespace {

constexpr double first_mixing = 0.25, mixing_decay = 0.99, growth = 1.1, cut = 0.5;
constexpr int patience = 5;

struct Slope {
  const Vec* forces;
  const int* indices;
  double cap;
  Philox random;
  std::uint64_t step;

  /// An atom that sits on another is pushed at random.
  KARPOS_INLINE Vec operator()(int atom) const {
    Vec force = forces[atom];
    if (!is_finite(dot(force, force)))
      force = cap * normal_deviates(random.draw(indices[atom], push_line, step)).as<double>();
    return min(1.0, cap / sqrt(dot(force, force) + 1e-300)) * force;
  }
};

struct Survey {
  Slope slope;
  const Vector<float>* descents;
  double tolerance;

  KARPOS_INLINE void operator()(int atom, double* sums) const {
    const Vec force = slope(atom), descent = descents[atom].as<double>();
    sums[0] += dot(force, descent);
    sums[1] += dot(force, force);
    sums[2] += dot(descent, descent);
    sums[3] += dot(slope.forces[atom], slope.forces[atom]) <= tolerance * tolerance ? 0 : 1;
  }
};

struct Descend {
  Slope slope;
  Vec* positions;
  Vector<float>* descents;
  Matter::Leash leash;
  double kept, pull, dt, retreat, longest_move;

  KARPOS_INLINE void operator()(int atom, double* broken) const {
    const Vec before = descents[atom].as<double>();
    Vec descent = kept * before + pull * slope(atom);
    descent = min(1.0, longest_move / (dt * sqrt(dot(descent, descent)) + 1e-300)) * descent;
    const Vec position = positions[atom] + dt * descent - retreat * before;
    descents[atom] = descent.as<float>();
    positions[atom] = position;
    *broken += leash.is_broken(atom, position) ? 1 : 0;
  }
};

}  // namespace

double Minimiser::first_step_length() const {
  return 0.01 * matter_.pair_table().length_scale / std::sqrt(matter_.pair_table().energy_scale);
}

double Minimiser::largest_force() const {
  return 100 * matter_.pair_table().energy_scale / matter_.pair_table().length_scale;
}

void Minimiser::begin(const Node& stage, const Clock& clock) {
  tolerance_ = stage.has("force") ? stage["force"].real() : model_.units.small_force;
  if (clock.steps_in_stage() == 0) {
    numbers_ = {first_step_length(), first_mixing, 0};
    Kokkos::deep_copy(matter_.atoms().descent, Vector<float>{});
  }
  find_forces(false, clock.step);
}

void Minimiser::find_forces(bool any_leash_is_broken, std::int64_t step) {
  matter_.find_forces(any_leash_is_broken, Wanted::forces);
  const Atoms& atoms = matter_.atoms();
  const Slope slope{atoms.force.data(), atoms.index.data(), largest_force(), random_,
                    static_cast<std::uint64_t>(step)};
  matter_.tally().add("md::survey", atoms.own, sums_from<4>(power),
                      Survey{slope, atoms.descent.data(), tolerance_});
  sums_ = matter_.tally().collect();
}

void Minimiser::step(const Clock& clock) {
  double &dt = numbers_[step_length], &share = numbers_[mixing], retreat = 0;
  const bool is_uphill = sums_[power] < 0;
  if (is_uphill) {
    retreat = dt / 2;
    dt = std::max(cut * dt, 1e-3 * first_step_length());
    share = first_mixing;
    numbers_[steps_downhill] = 0;
  } else if (++numbers_[steps_downhill] > patience) {
    dt = std::min(growth * dt, 10 * first_step_length());
    share *= mixing_decay;
  }
  // The descent turns part of the way towards the force, and then gains from it.
  const double turn = is_uphill ? 0 : share * std::sqrt(sums_[squared_descent] / sums_[squared_force]);
  const Atoms& atoms = matter_.atoms();
  const Slope slope{atoms.force.data(), atoms.index.data(), largest_force(), random_,
                    static_cast<std::uint64_t>(clock.step)};
  matter_.tally().add(
      "md::descend", atoms.own, sums_from<1>(spare_sum),
      Descend{slope, atoms.position.data(), atoms.descent.data(), matter_.leash(), is_uphill ? 0 : 1 - share,
              turn + dt, dt, retreat, 0.025 * matter_.pair_table().length_scale});
  find_forces(matter_.tally().collect()[spare_sum] > 0, clock.step + 1);
}

}  // namespace karpos::md
