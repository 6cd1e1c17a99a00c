#include "md/motion/matter.hpp"

#include "base/text.hpp"
#include "md/forces/bonded.hpp"
#include "md/forces/mesh.hpp"
#include "md/motion/atom_array.hpp"

namespace karpos::md {
namespace {

/// Moving the cuts makes the mesh plan its traffic anew.
constexpr int builds_between_balances = 100;

Species species_of(const Model& model) {
  std::vector<int> types;
  std::vector<double> charges;
  for (const Atom& atom : model.system.atoms) {
    types.push_back(atom.type);
    charges.push_back(atom.charge);
  }
  return {to_device("md::types", types), to_device("md::charges", charges),
          to_device("md::masses", model.field.masses)};
}

/// Returns the first of them.
template <class Real>
const PairTerm* add_pair_terms(const Model& model, const Interactions& interactions, bool in_clusters,
                               std::vector<std::unique_ptr<Term>>& terms) {
  auto first = (in_clusters ? make_lennard_jones<Pack<Real>> : make_lennard_jones<Real>)(model, interactions);
  const PairTerm* const pairs = first.get();
  terms.push_back(std::move(first));
  if (model.ewald)
    terms.push_back((in_clusters ? make_coulomb<Pack<Real>> : make_coulomb<Real>)(model, interactions));
  return pairs;
}

}  // namespace

Matter::Matter(const Node& input, const Model& model, const Communicator& ranks)
    : model_(model),
      ranks_(ranks),
      species_(species_of(model)),
      tail_(tail_of(model.field, model.system.atoms_of_each_type())),
      domain_(ranks, species_, to_vector(model.system.lengths()), model.cutoff + model.skin),
      tally_(ranks, all_sums),
      measuring_tally_(ranks, all_sums),
      counters_(counters),
      share_(domain_.share().size()) {
  Interactions interactions = interactions_of(model.system, model.field, model.coulomb_constant());
  const std::string& precision = input["precision"].text;
  pairs_ = (precision == "double"
                ? add_pair_terms<double>
                : add_pair_terms<float>)(model, interactions, input["neighbors.clusters"].flag(), terms_);
  if (model.ewald) terms_.push_back(make_mesh_term(model, species_, ranks));
  terms_.push_back(
      (precision == "single" ? make_bonded_term<float> : make_bonded_term<double>)(model, interactions));
  pair_table_ = std::move(interactions.pairs);
  pair_table_.numbers = decltype(pair_table_.numbers)();
}

void Matter::initialise() {
  const System& system = model_.system;
  const Vec centre = 0.5 * (to_vector(system.low) + to_vector(system.high)),
            lengths = to_vector(system.lengths());
  store_box(centre, lengths, lengths);
  for (std::size_t place = 0; place < share_.size(); ++place) {
    const Atom& atom = system.atoms[domain_.share().begin + place];
    const Vec position = to_vector(atom.position) - centre;
    share_[place] = {
        position, position, to_vector(atom.velocity), {}, {atom.image[0], atom.image[1], atom.image[2]}, 0};
  }
}

void Matter::store_box(const Vec& centre, const Vec& lengths, const Vec& anchor_lengths) {
  double* next = box_.data();
  for (const Vec& row : {centre, lengths, anchor_lengths}) next = std::ranges::copy(to_array(row), next).out;
}

State Matter::state() {
  if (!is_in_share_) {
    share_ = domain_.travellers(atoms_);
    store_box(centre_, atoms_.lengths, atoms_.anchor_lengths);
  }
  const auto array_of = [&](const char* name, auto member) {
    Array array = atom_array(name, model_.system.size(), domain_.share(), 3,
                             [this, member](int place, int axis) { return (share_[place].*member)[axis]; });
    array.set = [this, member](const Box& piece, std::span<const double> values) {
      for (std::size_t at = 0; at < values.size(); ++at)
        (share_[piece.first[0] - domain_.share().begin + at / 3].*member)[at % 3] = values[at];
    };
    return array;
  };
  const Array box{.name = "box",
                  .shape = {3, 3},
                  .owned = {{0, 0}, {ranks_.is_root() ? 3 : 0, 3}},
                  .get = [this](const Box& /*piece*/,
                                std::span<double> values) { std::ranges::copy(box_, values.begin()); },
                  .set = [this](const Box& /*piece*/,
                                std::span<const double> values) { std::ranges::copy(values, box_.begin()); }};
  Array descent = array_of("descent", &Traveller::descent);
  descent.is_single_precision = true;
  return {{box, array_of("position", &Traveller::position), array_of("anchor", &Traveller::anchor),
           array_of("velocity", &Traveller::velocity), array_of("image", &Traveller::image), descent},
          {{"lists", &counters_}, {"cuts", &domain_.cuts()}}};
}

void Matter::begin(bool is_part_way) {
  if (std::exchange(is_in_share_, false)) {
    if (!ranks_.is_root()) box_ = {};
    ranks_.sum(box_);
    const auto row = [&](std::size_t number) { return load_vector<double>(&box_[3 * number], 1); };
    std::tie(centre_, atoms_.lengths, atoms_.anchor_lengths) = std::tuple(row(0), row(1), row(2));
    for (std::size_t place = 0; place < share_.size(); ++place)
      share_[place].index = domain_.share().begin + static_cast<int>(place);
    domain_.adopt(atoms_, share_);
  }
  tally_.collect();
  if (is_part_way) return build_lists();
  counters_[builds_in_stage] = 0;
  counters_[visiting_reach] = model_.cutoff + model_.skin;
  domain_.settle(atoms_, true);
  build_lists();
}

void Matter::rebuild() {
  ++counters_[all_builds];
  domain_.settle(atoms_, std::fmod(++counters_[builds_in_stage], builds_between_balances) == 0);
  build_lists();
}

void Matter::build_lists() {
  const Vec lengths = atoms_.anchor_lengths;
  if (model_.cutoff + model_.skin > most_boxes_in_reach * least(lengths))
    throw numerical_error(
        text("md: the box has collapsed to ", lengths.x, " x ", lengths.y, " x ", lengths.z));
  const Surroundings around{domain_.block(lengths), domain_.density(), model_.skin, domain_.places()};
  for (;; counters_[visiting_reach] *= 1.25) {
    domain_.invite(atoms_, counters_[visiting_reach] * (1 + 1e-9));
    std::array lacks_visitors{0.0};
    for (const auto& term : terms_) lacks_visitors[0] += term->rebuild(atoms_, around) ? 0 : 1;
    ranks_.maximum(lacks_visitors);
    if (lacks_visitors[0] == 0) return;
  }
}

Matter::Leash Matter::leash() const {
  // A pair that is not listed was further apart than cut-off plus skin, which shrinks with the box.
  const Vec stretch = atoms_.lengths / atoms_.anchor_lengths;
  const double length =
      std::max(0.0, (model_.cutoff + model_.skin) * std::min(1.0, least(stretch)) - model_.cutoff) / 2;
  return {atoms_.anchor.data(), stretch, length * length};
}

void Matter::find_forces(bool any_leash_is_broken, Wanted wanted) {
  share_ = std::vector<Traveller>();
  if (any_leash_is_broken) rebuild();
  domain_.refresh(atoms_);
  add_terms(wanted, nullptr, tally_);
}

void Matter::add_terms(Wanted wanted, Details* details, Tally& tally) {
  for (const auto& term : terms_) term->add(atoms_, wanted, details, tally);
}

std::vector<double> Matter::measure(Details* details) {
  add_terms(Wanted::measurement, details, measuring_tally_);
  std::vector<double> sums = measuring_tally_.collect();
  sums[vdw_energy] += tail_.energy / volume(atoms_.lengths);
  for (int axis = 0; axis < 3; ++axis) sums[virial_sum + axis] += tail_virial();
  return sums;
}

}  // namespace karpos::md
