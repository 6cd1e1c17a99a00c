#include "md/model/interactions.hpp"

#include <algorithm>
#include <numeric>

#include "md/model/special_pairs.hpp"

namespace karpos::md {
namespace {

using PairNumbers = std::array<double, pair_numbers>;

PairNumbers numbers_of(const PairLaw& law, bool is_shifted, double weight = 1) {
  PairNumbers numbers{};
  std::ranges::transform(law.coefficients(), numbers.begin(), [&](double value) { return weight * value; });
  numbers[squared_cutoff] = law.cutoff * law.cutoff;
  numbers[energy_shift] = is_shifted ? weight * law.energy_at(law.cutoff) : 0;
  return numbers;
}

PairTable pair_table_of(const System& system, const ForceField& field) {
  const auto counts = system.atoms_of_each_type();
  std::vector<int> used, examples;
  for (int type = 0; type < std::ssize(counts); ++type) {
    if (counts[type] > 0) used.push_back(type);
  }
  PairTable table{.class_of_type = std::vector<int>(counts.size())};
  std::vector<double> sigmas, epsilons;
  for (const int type : used) {
    const auto twin = std::ranges::find_if(examples, [&](int example) {
      const auto is_alike = [&](int other) { return field.pair(type, other) == field.pair(example, other); };
      return is_alike(type) && is_alike(example) && std::ranges::all_of(used, is_alike);
    });
    table.class_of_type[type] = static_cast<int>(twin - examples.begin());
    if (twin == examples.end()) examples.push_back(type);
    if (const PairLaw like = *field.pair(type, type); like.epsilon * like.sigma > 0) {
      sigmas.push_back(like.sigma);
      epsilons.push_back(like.epsilon);
    }
  }
  if (!sigmas.empty()) {
    table.length_scale = std::ranges::min(sigmas);
    table.energy_scale = std::ranges::max(epsilons);
  }
  table.classes = static_cast<int>(examples.size());
  for (const int type : examples) {
    for (const int other : examples) {
      const PairLaw law = *field.pair(type, other);
      const bool has_own_cutoff = table.cutoff > 0 && law.cutoff != table.cutoff;
      table.forms = std::max(table.forms, law.m == 5 || has_own_cutoff ? Forms::all
                                          : law.n == 12 && law.m == 6  ? Forms::plain
                                                                       : Forms::spica);
      table.cutoff = std::max(table.cutoff, law.cutoff);
      table.numbers.push_back(numbers_of(law, field.is_shifted));
    }
  }
  return table;
}

/// Adds terms to a table, with one row of coefficients for each distinct key.
class TermAdder {
 public:
  explicit TermAdder(TermTable& table) : table_(table) {}

  template <class Coefficients>
  void add(std::span<const int> atoms, const Triple& key, const Coefficients& coefficients) {
    const auto [row, is_new] = rows_.try_emplace(key, static_cast<int>(rows_.size()));
    if (is_new) std::ranges::copy(coefficients(), std::back_inserter(table_.coefficients));
    table_.rows.push_back(row->second);
    table_.atoms.insert(table_.atoms.end(), atoms.begin(), atoms.end());
  }

 private:
  TermTable& table_;
  std::map<Triple, int> rows_;
};

void add_bonded_terms(const System& system, const ForceField& field, Interactions& all) {
  all.bonds = {system.terms[bond_kind].atoms, system.terms[bond_kind].types, {}};
  for (const auto& given : field.bonds) {
    const Spring bond = given.value_or(Spring{});
    all.bonds.coefficients.insert(all.bonds.coefficients.end(), {bond.stiffness, bond.rest});
  }
  all.dihedrals = {system.terms[dihedral_kind].atoms, system.terms[dihedral_kind].types, {}};
  for (const auto& given : field.dihedrals) {
    const Torsion torsion = given.value_or(Torsion{});
    all.dihedrals.coefficients.insert(
        all.dihedrals.coefficients.end(),
        {torsion.stiffness, torsion.multiplicity, torsion.phase, torsion.is_quadratic ? 1.0 : 0.0});
  }
  TermAdder angles(all.angles);
  const Terms& given = system.terms[angle_kind];
  for (std::size_t term = 0; term < given.types.size(); ++term) {
    const auto atoms = std::span(given.atoms).subspan(3 * term, 3);
    const int type = given.types[term], first = system.atoms[atoms[0]].type,
              last = system.atoms[atoms[2]].type;
    angles.add(atoms, {1.0 * type, 1.0 * first, 1.0 * last}, [&] {
      // The repulsion is the pair's own law, cut and shifted at its well.
      PairLaw law = *field.pair(first, last);
      law.cutoff = law.well();
      const Spring angle = *field.angles[type];
      const bool repels = angle.is_spica && field.angles_repel && law.cutoff > 0;
      const PairNumbers numbers = repels ? numbers_of(law, true) : PairNumbers{};
      std::vector row(numbers.begin(), numbers.end());
      row.insert(row.end(), {angle.stiffness, angle.rest});
      return row;
    });
  }
}

void add_special_pairs(const System& system, const ForceField& field, double coulomb_constant,
                       Interactions& all) {
  int depth = 3;
  while (depth > 0 && field.pair_weights[depth - 1] == 1 &&
         (coulomb_constant == 0 || field.coulomb_weights[depth - 1] == 1))
    --depth;
  const std::array exclusions{&all.pair_exclusions, &all.coulomb_exclusions};
  for (Lists* lists : exclusions) lists->offsets.resize(system.size() + 1);
  const auto exclude = [](Lists& lists, int atom, int other) {
    ++lists.offsets[atom + 1];
    lists.items.push_back(other);
  };
  TermAdder pairs(all.special_pairs), charges(all.special_charges);
  for_each_special_pair(system, depth, field.trims_by_angles, [&](int atom, int other, int bonds) {
    const Atom &one = system.atoms[atom], &two = system.atoms[other];
    const double weight = field.pair_weights[bonds - 1], coulomb_weight = field.coulomb_weights[bonds - 1];
    if (weight != 1) exclude(all.pair_exclusions, atom, other);
    if (weight != 1 && weight != 0 && atom < other) {
      pairs.add(std::array{atom, other}, {1.0 * one.type, 1.0 * two.type, weight},
                [&] { return numbers_of(*field.pair(one.type, two.type), field.is_shifted, weight); });
    }
    const double product = coulomb_constant * one.charge * two.charge;
    if (coulomb_weight == 1 || product == 0) return;
    exclude(all.coulomb_exclusions, atom, other);
    if (atom < other)
      charges.add(std::array{atom, other}, {product, coulomb_weight}, [&] {
        return std::array{product, coulomb_weight};
      });
  });
  for (Lists* lists : exclusions) {
    std::partial_sum(lists->offsets.begin(), lists->offsets.end(), lists->offsets.begin());
    for (int atom = 0; atom < system.size(); ++atom)
      std::sort(lists->items.begin() + lists->offsets[atom], lists->items.begin() + lists->offsets[atom + 1]);
  }
}

}  // namespace

Interactions interactions_of(const System& system, const ForceField& field, double coulomb_constant) {
  Interactions all{.pairs = pair_table_of(system, field)};
  add_bonded_terms(system, field, all);
  add_special_pairs(system, field, coulomb_constant, all);
  return all;
}

}  // namespace karpos::md
