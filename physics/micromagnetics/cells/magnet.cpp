#include "micromagnetics/cells/magnet.hpp"

#include "micromagnetics/cells/demag.hpp"
#include "micromagnetics/cells/kernels.hpp"
#include "parallel/profile.hpp"

namespace karpos::micromagnetics::cells {
namespace {

Mesh mesh_of(const Grid& grid, bool has_demag, int rank, int ranks) {
  std::array<Edge, 3> edges{};
  for (int axis = 0; axis < 3; ++axis) edges[axis] = grid.periodic[axis] ? Edge::periodic : Edge::open;
  // The convolution needs whole rows.
  return {(has_demag ? Block::slab : Block::of)(grid.cells, edges, rank, ranks, long_axes_first(grid.cells)),
          blend(1, grid.origin, 0.5, grid.spacing), grid.spacing};
}

template <class Real>
Storage storage_of(const Grid& grid, const Block& block) {
  const Extent ghosts = block.stored(Extent{grid.ghosts(0), grid.ghosts(1), grid.ghosts(2)});
  return {block, Layout::of<Real>(block.extent(), 3, ghosts), Layout::of<Real>(block.extent(), 1, ghosts)};
}

/// From a cell to the next, along each of the input's axes.
Vector<std::int64_t> steps_of(const Layout& layout, const Block& block) {
  return block.given<std::int64_t>(1, layout.row_stride, layout.plane_stride);
}

double largest_size(const CellValues& cells) {
  return std::abs(std::ranges::max(cells.values, {}, [](double value) { return std::abs(value); }));
}

/// Zeros, in large pages where the system has them.
template <class Real>
Field<Real> large_field(const std::string& label, const Layout& layout) {
  Field<Real> field;
  static_cast<Layout&>(field) = layout;
  field.storage = allocate<Real>(label, layout.size);
  Kokkos::deep_copy(field.storage, 0);
  return field;
}

double inverse_or_zero(double value) { return value > 0 ? 1 / value : 0; }

}  // namespace

template <class Real>
Magnet<Real>::Magnet(const Node& input, const Communicator& ranks)
    : ranks_(ranks),
      grid_(Grid::of(input["mesh"])),
      mesh_(mesh_of(grid_, input["demag"].flag(), ranks.rank(), ranks.size())),
      terms_{storage_of<Real>(grid_, mesh_.block), Philox(input["seed"].integer())},
      halo_(mesh_.block, terms_.vectors, ranks),
      totals_(ranks, mesh_.block.extent()) {
  const Block given = mesh_.block.as_given();
  grid_.first = {given.x.begin, given.y.begin, given.z.begin};
  grid_.count = given.extent();
  std::vector<double> uses;
  ranks_.together([&] {
    const Body body(input, grid_);
    set_medium(input, body);
    uses = body.uses();
  });
  ranks_.maximum(uses);
  warnings_ = unused_parts(input, uses);
  std::array largest{largest_saturation_, stiffest_field_};
  ranks_.maximum(largest);
  largest_saturation_ = largest[0];
  stiffest_field_ = largest[1];
  if (input["demag"].flag()) {
    convolution_.emplace(mesh_.block, terms_.vectors, terms_.scalars,
                         demag_tensor(mesh_, -static_cast<double>(terms_.medium.saturation.scale), ranks),
                         ranks);
    demag_field_ = large_field<Real>("magnet::demag", terms_.vectors);
    terms_.demag_field = start(demag_field_);
  }
  m_ = large_field<Real>("magnet::m", terms_.vectors);
  if (input.has("regions"))
    region_sums_ = Buffer<std::int64_t>("magnet::regions", 4 * (input["regions"].children.size() + 1));
}

template <class Real>
double Magnet<Real>::bytes(const Node& input, int spares, int scalars) {
  const Grid grid = Grid::of(input["mesh"]);
  const Storage storage = storage_of<Real>(grid, mesh_of(grid, false, 0, 1).block);
  const bool has_demag = input["demag"].flag();
  // A constant that varies takes this many fields.
  for (const auto& [key, fields] : {std::pair{"Ms", 3},
                                    {"alpha", 1},
                                    {"gamma0", 2},
                                    {"Ku", 1},
                                    {"Ku2", 1},
                                    {"K1", 1},
                                    {"K2", 1},
                                    {"Ku_axis.0", 3},
                                    {"cubic_axes.0.0", 6},
                                    {"A", 3},
                                    {"D_interface", 3},
                                    {"D_bulk", 4}}) {
    if (varies(input, key)) scalars += fields;
  }
  if (input.has("geometry") || input.has("regions")) scalars += input.has("couplings") ? 4 : 1;
  const double values = 1.0 * (spares + (has_demag ? 2 : 1)) * static_cast<double>(storage.vectors.size) +
                        scalars * static_cast<double>(storage.scalars.size);
  return values * sizeof(Real) + (has_demag ? Convolution<Real>::bytes(storage.block) : 0);
}

template <class Real>
Field<Real> Magnet<Real>::uploaded(const CellValues& values) const {
  Field<Real> field("magnet::material", terms_.scalars);
  const auto host = Kokkos::create_mirror_view(field.storage);
  Kokkos::deep_copy(host, 0);
  const Grid box = grid_.with_ghosts();
  const auto steps = steps_of(field, mesh_.block);
  for (std::int64_t row = 0; row < (box.size() == 0 ? 0 : box.size() / box.count[0]); ++row) {
    const std::int64_t first = field.origin - grid_.ghosts(0) * steps.x +
                               (row % box.count[1] - grid_.ghosts(1)) * steps.y +
                               (row / box.count[1] - grid_.ghosts(2)) * steps.z;
    for (int i = 0; i < box.count[0]; ++i)
      host(first + i * steps.x) = static_cast<Real>(values[row * box.count[0] + i]);
  }
  Kokkos::deep_copy(field.storage, host);
  return field;
}

template <class Real>
Coefficient<Real> Magnet<Real>::coefficient(const CellValues& values, double scale) {
  if (values.is_uniform()) return {static_cast<Real>(scale * values[0])};
  return {static_cast<Real>(scale), start(material_fields_.emplace_back(uploaded(values)))};
}

template <class Real>
VectorCoefficient<Real> Magnet<Real>::coefficients(const std::array<CellValues, 3>& values) {
  return {{coefficient(values[0]), coefficient(values[1]), coefficient(values[2])}};
}

template <class Real>
void Magnet<Real>::set_medium(const Node& input, const Body& body) {
  Medium<Real>& medium = terms_.medium;
  if (!body.regions().is_uniform() || body.regions()[0] != 0 || input.has("regions"))
    regions_ = uploaded(body.regions());
  const CellValues saturation = body.values("Ms"),
                   over_saturation = cells::combine(inverse_or_zero, saturation);
  medium.saturation = coefficient(saturation);
  medium.over_polarisation = coefficient(over_saturation, 1 / mu0);
  medium.damping = material_damping_ = coefficient(body.values("alpha"));
  medium.gamma = coefficient(body.values("gamma0"));
  medium.over_gamma = coefficient(cells::combine(inverse_or_zero, body.values("gamma0")));
  stiffest_field_ = largest_saturation_ = largest_size(saturation);
  const auto strength = [&](const CellValues& values, double scale, double field_each) {
    stiffest_field_ +=
        field_each * scale / mu0 * largest_size(cells::combine(std::multiplies(), values, over_saturation));
    return coefficient(values, scale);
  };
  const auto either = [](double first, double second) { return std::abs(first) + std::abs(second); };

  const CellValues axial = body.values("Ku"), axial_second = body.values("Ku2");
  medium.uniaxial_first = strength(axial, 1, 2);
  medium.uniaxial_second = strength(axial_second, 1, 4);
  medium.uniaxial_axis =
      coefficients(body.unit_vectors("Ku_axis", cells::combine(either, axial, axial_second)));

  const CellValues cubical = body.values("K1"), cubical_second = body.values("K2");
  const CellValues any_cubical = cells::combine(either, cubical, cubical_second);
  const std::array axes{body.unit_vectors("cubic_axes.0", any_cubical),
                        body.unit_vectors("cubic_axes.1", any_cubical)};
  body.require_square(axes[0], axes[1]);
  medium.cubic_first = strength(cubical, 1, 2);
  medium.cubic_second = strength(cubical_second, 1, 2);
  for (int which = 0; which < 2; ++which) medium.cubic_axes[which] = coefficients(axes[which]);

  const auto steps = steps_of(terms_.vectors, mesh_.block),
             scalar_steps = steps_of(terms_.scalars, mesh_.block);
  for (int axis = 0; axis < 3; ++axis) {
    const double spacing = grid_.spacing[axis];
    medium.bonds[axis] = {strength(body.bonds("A", axis), 2 / (spacing * spacing), 4),
                          strength(axis < 2 ? body.bonds("D_interface", axis) : CellValues{}, 1 / spacing, 2),
                          strength(body.bonds("D_bulk", axis), 1 / spacing, 2),
                          static_cast<Real>(0.5 / spacing),
                          grid_.ghosts(axis) * steps[axis],
                          grid_.ghosts(axis) * scalar_steps[axis],
                          !grid_.periodic[axis]};
  }
  if (input["dmi_boundary"].text != "ghost") return;
  const auto ghost_strength = [](double constant, double stiffness) {
    return constant * std::sqrt(inverse_or_zero(2 * stiffness));
  };
  medium.ghost_interface =
      coefficient(cells::combine(ghost_strength, body.values("D_interface"), body.values("A")));
  medium.ghost_bulk = coefficient(cells::combine(ghost_strength, body.values("D_bulk"), body.values("A")));
}

template <class Real>
Field<Real>& Magnet<Real>::spare(std::size_t number) {
  while (spares_.size() <= number) spares_.push_back(large_field<Real>("magnet::spare", terms_.vectors));
  return spares_[number];
}

template <class Real>
void Magnet<Real>::set_damping(std::optional<double> damping) {
  terms_.medium.damping = damping ? Coefficient<Real>{static_cast<Real>(*damping)} : material_damping_;
}

template <class Real>
bool Magnet<Real>::settle() {
  const Buffer<double> layers("magnet::layers", grid_.cells[2]);
  for_each_point("magnet::settle", mesh_.block.extent(),
                 ClearVacuum<Real>{m_, regions_, mesh_.block, layers.data() + grid_.first[2]});
  auto marks = to_host(layers);
  ranks_.maximum(marks);
  magnetic_layers_ = std::reduce(marks.begin(), marks.end());
  knows_m_ = false;
  return magnetic_layers_ > 0;
}

template <class Real>
void Magnet<Real>::look_at(const Field<Real>& state) {
  halo_.exchange(state);
  if (convolution_) convolution_->apply(start(state), terms_.medium.saturation.cells, start(demag_field_));
  terms_.m = start(state);
  knows_m_ = false;
}

template <class Real>
void Magnet<Real>::look_at_m() {
  if (!knows_m_) look_at(m_);
  knows_m_ = true;
}

template <class Real>
void Magnet<Real>::adopt(Field<Real>& state, bool was_looked_at) {
  std::swap(m_, state);
  knows_m_ = was_looked_at;
}

template <class Real>
double Magnet<Real>::combine(const Combination<Real>& combination) {
  evaluations_ += combination.evaluates ? 1 : 0;
  const auto found = totals_.for_each_pack<Real>("magnet::stage", TakeStage<Real>{terms_, combination},
                                                 combination.finds_largest);
  const bool reads_base =
      !combination.evaluates || (combination.result != nullptr && combination.base != terms_.m);
  const int fields = (combination.evaluates ? (convolution_ ? 2 : 1) : 0) + (reads_base ? 1 : 0) +
                     combination.count + (combination.slope != nullptr ? 1 : 0) +
                     (combination.result != nullptr ? 1 : 0);
  note_cost("magnet::stage", Cost::of<Real>(3 * fields, combination.evaluates ? 100 : 20) *
                                 static_cast<double>(volume(mesh_.block.extent())));
  return found.empty() ? 0 : std::isfinite(found[0]) ? std::sqrt(found[1]) : std::nan("");
}

template <class Real>
Gradient Magnet<Real>::find_gradient(const Field<Real>& last_m, const Field<Real>& gradient) {
  ++evaluations_;
  look_at_m();
  const auto found = totals_.for_each_pack<Real>("magnet::gradient",
                                                 FindGradient<Real>{terms_, start(last_m), start(gradient)});
  return {found[0], found[1], found[2], std::isfinite(found[2]) ? std::sqrt(found[3]) : std::nan("")};
}

template <class Real>
void Magnet<Real>::descend(const Field<Real>& gradient, double length, const Field<Real>& result) {
  for_each_pack<Real>(
      "magnet::descend", mesh_.block.extent(),
      Descend<Real>{terms_, start(m_), start(gradient), start(result), static_cast<Real>(length)});
}

template <class Real>
void Magnet<Real>::nudge(double angle) {
  for_each_point("magnet::nudge", mesh_.block.extent(), Nudge<Real>{m_, mesh_.block, angle});
  knows_m_ = false;
}

template <class Real>
Measurements Magnet<Real>::measure() {
  using Kernel = Survey<Real>;
  look_at_m();
  const auto sums = totals_.for_each_pack<Real>("magnet::survey", Kernel{terms_});
  Measurements found{
      .largest_torque = std::sqrt(sums[Kernel::sums]),
      .largest_angle = 2 * std::asin(std::min(1.0, std::sqrt(sums[Kernel::sums + 1]) / 2)),
      .skyrmion_number = sums[Kernel::solid_angle] / (2 * std::numbers::pi * magnetic_layers_)};
  for (int axis = 0; axis < 3; ++axis) {
    found.m[axis] = sums[Kernel::m_x + axis] / sums[Kernel::weight];
    found.applied[axis] = mu0 * sums[Kernel::applied_x + axis] / sums[Kernel::weight];
  }
  for (int term = 0; term < total; ++term)
    found.energies[total] += found.energies[term] = grid_.cell_volume() * sums[term];
  return found;
}

template <class Real>
std::vector<Triple> Magnet<Real>::region_means() {
  if (region_sums_.size() == 0) return {};
  const FixedPoint fixed(2 * largest_saturation_ * grid_.cell_count());
  Kokkos::deep_copy(Device(), region_sums_, 0);
  const Extent own = mesh_.block.extent();
  for_each_point(
      "magnet::regions", {divide_up(own[0], SumRegions<Real>::stretch), own[1], own[2]},
      SumRegions<Real>{m_, regions_, terms_.medium.saturation, own[0], fixed, region_sums_.data()});
  auto sums = to_host(region_sums_);
  ranks_.sum(sums);
  std::vector<Triple> means;
  for (std::size_t at = 4; at < sums.size(); at += 4) {
    const Triple moment{fixed.value(sums[at + 1]), fixed.value(sums[at + 2]), fixed.value(sums[at + 3])};
    means.push_back(blend(inverse_or_zero(fixed.value(sums[at])), moment, 0, {}));
  }
  return means;
}

template <class Real>
void Magnet<Real>::store_field(std::optional<Term> term, const Field<Real>& result) {
  look_at_m();
  for_each_pack<Real>("magnet::store", mesh_.block.extent(),
                      StoreField<Real>{terms_, term.has_value(), term.value_or(total), start(result)});
}

template class Magnet<float>;
template class Magnet<double>;

}  // namespace karpos::micromagnetics::cells
