#include "md/forces/mesh.hpp"

#include "base/text.hpp"
#include "md/forces/brick.hpp"
#include "md/forces/influence.hpp"
#include "parallel/fft.hpp"

namespace karpos::md {

Aliases::Aliases(const Ewald& ewald, const Vec& spacing) {
  constexpr int most_reach = 4, summed = 50;
  Vector<int> reaches{};
  for (int axis = 0; axis < 3; ++axis)
    reaches[axis] = static_cast<int>(std::min<double>(most_reach, 0.6378 * ewald.splitting * spacing[axis]));
  reach = std::max({reaches.x, reaches.y, reaches.z});
  for (int axis = 0; axis < 3; ++axis) {
    const int points = ewald.mesh[axis];
    const auto squared_transform = [&](int cycles) {
      const double angle = std::numbers::pi * cycles / points;
      return cycles == 0 ? 1 : std::pow(std::sin(angle) / angle, 2 * ewald.order);
    };
    for (int point = 0; point < points; ++point) {
      const int cycles = 2 * point < points ? point : point - points;
      double sum = 0;
      for (int alias = -summed; alias <= summed; ++alias) sum += squared_transform(cycles + alias * points);
      for (int alias = -reach; alias <= reach; ++alias) {
        const double shape =
            std::abs(alias) <= reaches[axis] ? squared_transform(cycles + alias * points) : 0;
        all.push_back({axis, 1.0 * cycles + alias * points, shape / (sum * sum), 0, 0});
      }
    }
  }
}

namespace {

using Value = Complex<double>;

/// Calls `use` with the order as a constant.
template <int order = Ewald::lowest_order, class Use>
void with_order(int given, const Use& use) {
  if (given == order) return use(std::integral_constant<int, order>());
  if constexpr (order < Ewald::highest_order) with_order<order + 1>(given, use);
}

/// Returns their number.
int list_charges(const Atoms& atoms, const double* charge_of_index, Buffer<int>& marks,
                 Buffer<Charge>& list) {
  make_room(marks, "md::charge_offsets", atoms.own + 1);
  const int* const indices = atoms.index.data();
  int* const offsets = marks.data();
  for_each_index(
      "md::mark_charges", atoms.own,
      KOKKOS_LAMBDA(int atom) { offsets[atom] = charge_of_index[indices[atom]] != 0 ? 1 : 0; });
  const int count = counts_to_offsets(offsets, atoms.own);
  make_room(list, "md::charges", count);
  Charge* const charges = list.data();
  for_each_index(
      "md::list_charges", atoms.own, KOKKOS_LAMBDA(int atom) {
        if (offsets[atom + 1] > offsets[atom])
          charges[offsets[atom]] = {atom, charge_of_index[indices[atom]]};
      });
  return count;
}

void add_returned(const Buffer<int>& places, const std::int64_t* amounts, std::int64_t* density) {
  for_each_index(
      "md::add_bricks", places.extent_int(0),
      KOKKOS_LAMBDA(int item) { Kokkos::atomic_add(&density[places(item)], amounts[item]); });
}

/// Leaves the density as zeros.
void take_density(std::int64_t* density, int count, double unit, Value* values) {
  for_each_index(
      "md::take_density", count, KOKKOS_LAMBDA(int point) {
        values[point] = unit * static_cast<double>(density[point]);
        density[point] = 0;
      });
}

/// Each rank spreads its charges on a brick around its block. The bricks are added into the planes that the
/// transforms work on, and the fields come back the same way. On one rank both are the whole mesh.
class MeshTerm final : public Term {
 public:
  MeshTerm(const Model& model, const Ewald& ewald, const Vec& spacing, const Species& species,
           const Communicator& ranks)
      : ranks_(ranks),
        ewald_(ewald),
        points_{ewald_.mesh[0], ewald_.mesh[1], ewald_.mesh[2]},
        constant_(model.coulomb_constant()),
        squared_charges_(model.squared_charges),
        charge_of_index_(species.charge),
        fft_(ranks, ewald_.mesh),
        spectrum_(fft_.allocate_mesh("md::spectrum")),
        fields_{fft_.allocate_mesh("md::field"), fft_.allocate_mesh("md::field")},
        density_("md::density", std::size_t{1} * fft_.planes(ranks.rank()).size() * points_.y * points_.z) {
    const Aliases aliases(ewald_, spacing);
    alias_reach_ = aliases.reach;
    aliases_ = to_device("md::aliases", aliases.all);
    double sizes = 0;
    for (const Atom& atom : model.system.atoms) sizes += std::abs(atom.charge);
    fixed_scale_ = std::ldexp(1.0, 61 - std::ilogb(sizes));
  }

  bool rebuild(const Atoms& atoms, const Surroundings& around) override {
    count_ = list_charges(atoms, charge_of_index_.data(), charge_offsets_, charges_);
    Brick brick{};
    for (int axis = 0; axis < 3; ++axis) {
      const int points = points_[axis];
      const auto point_at = [&](double place) {
        return (place / atoms.anchor_lengths[axis] + 0.5) * points - 0.5 * ewald_.order;
      };
      const double margin = 0.501 * around.skin + 1e-9 * atoms.anchor_lengths[axis];
      const auto first = static_cast<int>(std::floor(point_at(around.block.low[axis] - margin))) + 1;
      const auto end =
          static_cast<int>(std::floor(point_at(around.block.high[axis] + margin))) + 1 + ewald_.order;
      brick[axis] = end - first >= points
                        ? BrickAxis{points, 0, points}
                        : BrickAxis{points, (first % points + points) % points, end - first};
    }
    std::array has_moved{brick.x == brick_.x && brick.y == brick_.y && brick.z == brick_.z ? 0.0 : 1.0};
    ranks_.maximum(has_moved);
    brick_ = brick;
    if (has_moved[0] > 0 && ranks_.size() > 1) plan_traffic();
    return true;
  }

  void add(const Atoms& atoms, Wanted wanted, Details* details, Tally& tally) override {
    const ChargeView view{charges_.data(), count_, atoms.position.data(), same_on_all_axes(1) / atoms.lengths,
                          brick_};
    spread(view);
    fft_.forward(spectrum_);
    for_each_index("md::fit_aliases", aliases_.extent_int(0),
                   FitAliases{aliases_.data(), atoms.lengths, ewald_.splitting});
    if (wanted != Wanted::measurement) {
      solve(atoms, Influence::for_forces, detail_sums(mesh_energy), tally);
      return interpolate(view, atoms, nullptr, 0);
    }
    solve(atoms, 0, detail_sums(mesh_energy), tally);
    if (details == nullptr) return;
    interpolate(view, atoms, details, 0);
    std::array<int, detail_count> unread{};
    unread.fill(spare_sum);
    solve(atoms, 4, unread, tally);
    interpolate(view, atoms, details, 4);
  }

 private:
  double self_energy() const { return -constant_ * ewald_.splitting * std::numbers::inv_sqrtpi; }

  void plan_traffic() {
    const Axis slabs{.points = points_.x, .parts = ranks_.size()};
    std::vector<std::vector<int>> wanted(ranks_.size());
    for (int i = 0; i < brick_.x.count; ++i) {
      const int owner = slabs.owner(brick_.x.point(i)), plane = brick_.x.point(i) - fft_.planes(owner).begin;
      for (int j = 0; j < brick_.y.count; ++j) {
        for (int k = 0; k < brick_.z.count; ++k)
          wanted[owner].push_back((plane * points_.y + brick_.y.point(j)) * points_.z + brick_.z.point(k));
      }
    }
    to_bricks_ = Shipment(ranks_, ranks_.all_to_all(std::move(wanted)));
    brick_density_ = allocate<std::int64_t>("md::brick_density", to_bricks_.arrivals());
    for (auto& field : brick_fields_) field = allocate<Value>("md::brick_field", to_bricks_.arrivals());
  }

  void spread(const ChargeView& view) {
    const bool is_shared = ranks_.size() > 1;
    if (is_shared) Kokkos::deep_copy(brick_density_, 0);
    const int threads = processor_count();
    std::int64_t* const target = (is_shared ? brick_density_ : density_).data();
    with_order(ewald_.order, [&](auto order) {
      for_each_index("md::spread", on_gpu ? count_ * threads_of_charge : threads,
                     Spread<decltype(order)::value>{view, fixed_scale_, threads, target});
    });
    if (is_shared)
      add_returned(to_bricks_.taken(), to_bricks_.send_back(brick_density_.data()), density_.data());
    take_density(density_.data(), density_.extent_int(0), 1 / fixed_scale_, spectrum_.data());
  }

  void solve(const Atoms& atoms, int first_detail, const std::array<int, detail_count>& sums, Tally& tally) {
    const Interval planes = fft_.spectrum_planes(ranks_.rank());
    tally.add(
        "md::influence", points_.x * planes.size() * points_.z, sums,
        Influence{aliases_.data(), alias_reach_, points_, planes, Divisor(planes.size()), Divisor(points_.z),
                  ewald_.splitting, constant_ / volume(atoms.lengths), self_energy() * squared_charges_,
                  first_detail, spectrum_.data(), fields_[0].data(), fields_[1].data()});
  }

  void interpolate(const ChargeView& view, const Atoms& atoms, Details* details, int first_detail) {
    for (int field = 0; field < 2; ++field) {
      fft_.backward(fields_[field]);
      to_bricks_.send(fields_[field].data(), brick_fields_[field].data());
    }
    const auto& fields = ranks_.size() > 1 ? brick_fields_ : fields_;
    with_order(ewald_.order, [&](auto order) {
      for_each_index(
          "md::interpolate", round_up(count_ * threads_of_charge, warp_size),
          Interpolate<decltype(order)::value>{view, fields[0].data(), fields[1].data(), atoms.force.data(),
                                              details, first_detail, self_energy()});
    });
  }

  Communicator ranks_;
  Ewald ewald_;
  Vector<int> points_;
  double constant_, squared_charges_, fixed_scale_ = 0;
  Buffer<double> charge_of_index_;
  Buffer<int> charge_offsets_;
  Buffer<Charge> charges_;
  int count_ = 0, alias_reach_ = 0;
  Buffer<Alias> aliases_;
  Fft fft_;
  Buffer<Value> spectrum_;
  std::array<Buffer<Value>, 2> fields_, brick_fields_;
  Buffer<std::int64_t> density_, brick_density_;
  Brick brick_{};
  Shipment to_bricks_;
};

/// Makes the mesh anew when the box has outgrown it.
class GrowingMesh final : public Term {
 public:
  GrowingMesh(const Model& model, Species species, Communicator ranks)
      : model_(model), species_(std::move(species)), ranks_(std::move(ranks)) {}

  bool rebuild(const Atoms& atoms, const Surroundings& around) override {
    Ewald ewald = *model_.ewald;
    if (const Counts points = ewald.mesh_for(to_array(atoms.anchor_lengths)); points != points_) {
      if (product(points) > Ewald::most_points)
        throw numerical_error(text("md: the box has grown to ", join(to_array(atoms.anchor_lengths), " x "),
                                   ", too large for a mesh"));
      // The aliases follow from the first spacing, and so not from when the mesh is made.
      const Vec spacing = to_vector(ewald.request.lengths) /
                          Vec{1.0 * ewald.mesh[0], 1.0 * ewald.mesh[1], 1.0 * ewald.mesh[2]};
      points_ = ewald.mesh = points;
      term_.reset();
      term_ = std::make_unique<MeshTerm>(model_, ewald, spacing, species_, ranks_);
    }
    return term_->rebuild(atoms, around);
  }

  void add(const Atoms& atoms, Wanted wanted, Details* details, Tally& tally) override {
    term_->add(atoms, wanted, details, tally);
  }

 private:
  const Model& model_;
  Species species_;
  Communicator ranks_;
  Counts points_{};
  std::unique_ptr<Term> term_;
};

}  // namespace

std::unique_ptr<Term> make_mesh_term(const Model& model, const Species& species, const Communicator& ranks) {
  return std::make_unique<GrowingMesh>(model, species, ranks);
}

}  // namespace karpos::md
