#include "md/motion/dynamics.hpp"

#include "base/text.hpp"
#include "parallel/profile.hpp"

namespace karpos::md {
namespace {

/// No sound run moves an atom by this much of the cut-off in a step, or a side of the box by this much of
/// itself.
constexpr double longest_step = 0.5, largest_strain = 0.05;

struct Movers {
  Vec *positions, *velocities;
  const Vec* forces;
  const double* masses;
  const int* indices;

  explicit Movers(const Atoms& atoms)
      : positions(atoms.position.data()),
        velocities(atoms.velocity.data()),
        forces(atoms.force.data()),
        masses(atoms.mass.data()),
        indices(atoms.index.data()) {}
};

/// The first kick and the drift. It counts the atoms that break their leash, and those that run away.
template <bool is_langevin>
struct Drift {
  Movers atoms;
  Arrears arrears;
  Matter::Leash leash;
  Vec factors, dilation;
  double kick, dt, squared_limit;
  double damping, noise;  ///< The noise is for a unit mass.
  Philox random;
  std::uint64_t step;

  KARPOS_INLINE void operator()(int atom, double* counts) const {
    const Vec force = atoms.forces[atom];
    const double inverse_mass = 1 / atoms.masses[atom];
    Vec velocity =
        factors * arrears.paid(atoms.velocities[atom], force, inverse_mass) + (kick * inverse_mass) * force;
    Vec stride = dt * velocity;
    if constexpr (is_langevin) {
      const Vec normal =
          normal_deviates(random.draw(atoms.indices[atom], langevin_line, step)).template as<double>();
      velocity = damping * velocity + (noise * inverse_sqrt(atoms.masses[atom])) * normal;
      stride = 0.5 * (stride + dt * velocity);
    }
    const Vec position = dilation * (dilation * atoms.positions[atom] + stride);
    atoms.velocities[atom] = velocity;
    atoms.positions[atom] = position;
    counts[0] += leash.is_broken(atom, position) ? 1 : 0;
    counts[1] += dt * dt * dot(velocity, velocity) <= squared_limit ? 0 : 1;
  }
};

/// Adds up m v v and m v.
struct Motion {
  Movers atoms;

  KARPOS_INLINE void operator()(int atom, double* sums) const {
    Vec velocity = atoms.velocities[atom], momentum = atoms.masses[atom] * velocity;
    add_virial(sums, velocity, momentum);
    KARPOS_UNROLL
    for (int axis = 0; axis < 3; ++axis) sums[6 + axis] += momentum[axis];
  }
};

struct Pay {
  Movers atoms;
  Arrears arrears;

  KARPOS_INLINE void operator()(int atom) const {
    atoms.velocities[atom] = arrears.paid(atoms.velocities[atom], atoms.forces[atom], 1 / atoms.masses[atom]);
  }

  /// Goes on to the sums of `Motion`.
  KARPOS_INLINE void operator()(int atom, double* sums) const {
    (*this)(atom);
    Motion{atoms}(atom, sums);
  }
};

constexpr auto motion_sums = sums_from<9>(kinetic_sum);

void rescale(const Atoms& atoms, const Vec& removed, double factor) {
  Vec* const velocities = atoms.velocity.data();
  for_each_index(
      "md::rescale", atoms.own,
      KOKKOS_LAMBDA(int atom) { velocities[atom] = factor * (velocities[atom] - removed); });
}

void draw_normal(const Atoms& all, const Philox& random, std::uint64_t step) {
  const Movers atoms(all);
  for_each_index(
      "md::draw_velocities", all.own, KOKKOS_LAMBDA(int atom) {
        const Vec normal =
            normal_deviates(random.draw(atoms.indices[atom], velocity_line, step)).as<double>();
        atoms.velocities[atom] = inverse_sqrt(atoms.masses[atom]) * normal;
      });
}

std::int64_t first_runaway(const Atoms& all, double squared_speed) {
  const Movers atoms(all);
  std::int64_t first = no_index;
  Kokkos::parallel_reduce(
      "md::find_runaway", Indices(0, all.own),
      KOKKOS_LAMBDA(int atom, std::int64_t& lowest) {
        const bool is_sound = dot(atoms.velocities[atom], atoms.velocities[atom]) <= squared_speed &&
                              is_finite(dot(atoms.forces[atom], atoms.forces[atom]));
        if (!is_sound) lowest = min<std::int64_t>(lowest, atoms.indices[atom]);
      },
      Kokkos::Min<std::int64_t>(first));
  return first;
}

}  // namespace

Dynamics::Dynamics(Matter& matter, const Model& model, std::uint64_t seed, Communicator ranks)
    : matter_(matter),
      model_(model),
      random_(seed),
      ranks_(std::move(ranks)),
      baths_(model),
      measuring_tally_(ranks_, all_sums) {}

void Dynamics::begin(const Node& stage, const Clock& clock) {
  dt_ = model_.step_length(stage);
  zeroes_momentum_ = stage["zero_momentum"].flag();
  baths_.configure(&stage);
  baths_.aim(clock.stage_start_time +
             static_cast<double>(std::max<std::int64_t>(clock.steps_in_stage() - 1, 0)) * dt_);
  if (clock.steps_in_stage() == 0) {
    if (stage.has("initial_temperature")) draw_velocities(stage["initial_temperature"].real(), clock.step);
    baths_.come_to_rest(volume(matter_.atoms().lengths));
    baths_.set_kinetic(kinetic_of(measure_motion(), {}));
  }
  matter_.find_forces(false, wanted());
  take_virial(matter_.tally().collect());
  require_finite(clock.step);
}

std::vector<double> Dynamics::measure_motion() {
  measuring_tally_.add("md::measure_motion", matter_.atoms().own, motion_sums,
                       Motion{Movers(matter_.atoms())});
  return measuring_tally_.collect();
}

Vec Dynamics::mean_velocity(const std::vector<double>& sums) const {
  return (1 / model_.total_mass) * load_vector<double>(&sums[momentum_sum], 1);
}

Triple Dynamics::kinetic_of(const std::vector<double>& sums, const Vec& removed) const {
  Triple diagonal{};
  for (int axis = 0; axis < 3; ++axis)
    diagonal[axis] =
        model_.units.energy * (sums[kinetic_sum + axis] - model_.total_mass * removed[axis] * removed[axis]);
  return diagonal;
}

void Dynamics::draw_velocities(double temperature, std::int64_t step) {
  draw_normal(matter_.atoms(), random_, step);
  const auto sums = measure_motion();
  const auto [x, y, z] = kinetic_of(sums, mean_velocity(sums));
  const double wanted = model_.degrees_of_freedom() * model_.units.boltzmann * temperature;
  rescale(matter_.atoms(), mean_velocity(sums),
          model_.system.size() > 1 ? std::sqrt(wanted / (x + y + z)) : 0);
}

void Dynamics::take_virial(const std::vector<double>& sums) {
  for (int axis = 0; axis < 3; ++axis) virial_[axis] = sums[virial_sum + axis] + matter_.tail_virial();
}

bool Dynamics::drift(const Triple& factors, std::int64_t step) {
  Atoms& atoms = matter_.atoms();
  const Vec dilation = to_vector(baths_.dilation()), strain = dilation * dilation - same_on_all_axes(1);
  if (!(dot(strain, strain) < largest_strain * largest_strain)) {
    throw numerical_error(text("md: the barostat runs away at step ", step + 1,
                               "; minimise or run at constant volume first, or raise its tau"));
  }
  atoms.lengths = dilation * (dilation * atoms.lengths);
  const double limit = longest_step * model_.cutoff;
  const auto launch = [&](auto is_langevin) {
    const double damping = is_langevin ? std::exp(-dt_ * baths_.friction()) : 1;
    matter_.tally().add(
        "md::drift", atoms.own, sums_from<2>(spare_sum),
        Drift<decltype(is_langevin)::value>{
            Movers(atoms), std::exchange(arrears_, {}), matter_.leash(), to_vector(factors), dilation,
            dt_ / 2 / model_.units.energy, dt_, limit * limit, damping,
            std::sqrt((1 - damping * damping) * baths_.thermal_energy() / model_.units.energy), random_,
            static_cast<std::uint64_t>(step)});
    note_cost("md::drift", Cost::of<double>(19, 50) * atoms.own);
  };
  baths_.is_langevin() ? launch(std::true_type()) : launch(std::false_type());
  const auto sums = matter_.tally().collect();
  if (sums[spare_sum + 1] > 0) require_slower_than(limit * (1 - 1e-9), step + 1);
  return sums[spare_sum] > 0;
}

void Dynamics::step(const Clock& clock) {
  const Atoms& atoms = matter_.atoms();
  baths_.aim(clock.time);
  matter_.find_forces(drift(baths_.open_step(virial_, volume(atoms.lengths)), clock.step), wanted());
  arrears_ = {.kick = dt_ / 2 / model_.units.energy};
  if (!baths_.has_chain() && !baths_.has_barostat() && !zeroes_momentum_) return;

  matter_.tally().add("md::kick", atoms.own, motion_sums, Pay{Movers(atoms), arrears_});
  const auto sums = matter_.tally().collect();
  if (!std::isfinite(sums[kinetic_sum] + sums[kinetic_sum + 1] + sums[kinetic_sum + 2]))
    require_finite(clock.step + 1);
  const Vec removed = zeroes_momentum_ ? mean_velocity(sums) : Vec{};
  take_virial(sums);
  baths_.set_kinetic(kinetic_of(sums, removed));
  arrears_ = {.removed = removed, .factors = to_vector(baths_.close_step(virial_, volume(atoms.lengths)))};
}

void Dynamics::finish_step(std::int64_t step) {
  for_each_index("md::finish_step", matter_.atoms().own,
                 Pay{Movers(matter_.atoms()), std::exchange(arrears_, {})});
  require_finite(step);
}

void Dynamics::require_finite(std::int64_t step) const { require_slower_than(1e100, step); }

void Dynamics::require_slower_than(double limit, std::int64_t step) const {
  std::array first{first_runaway(matter_.atoms(), limit * limit / (dt_ * dt_))};
  ranks_.minimum(first);
  if (first[0] == no_index) return;
  throw numerical_error(
      text("md: the run blew up at step ", step, ": atom ", model_.system.atoms[first[0]].id,
           limit < 1e100 ? " moved by more than half the cut-off" : " has a force that is not finite",
           "\n  atoms may overlap, which a 'minimize' stage mends, or dt (now ", dt_, ") may be too long"));
}

}  // namespace karpos::md
