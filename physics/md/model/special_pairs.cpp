#include "md/model/special_pairs.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace karpos::md {
namespace {

constexpr std::size_t most_specials = 4096;

Lists angle_ends(const System& system) {
  return Lists::gather(system.size(), [&](const auto& add) {
    for (const int kind : {angle_kind, dihedral_kind}) {
      const auto& atoms = system.terms[kind].atoms;
      for (std::size_t place = 0; place < atoms.size(); ++place) {
        if (place % (kind + 1) < 2) continue;
        add(atoms[place], atoms[place - 2]);
        add(atoms[place - 2], atoms[place]);
      }
    }
  });
}

}  // namespace

void for_each_special_pair(const System& system, int depth, bool trims_by_angles,
                           const std::function<void(int atom, int other, int bonds)>& visit) {
  const Lists partners = bonded_partners(system), ends = trims_by_angles ? angle_ends(system) : Lists{};
  std::vector<int> visited_from(system.size(), -1), walked, further;
  for (int atom = 0; atom < system.size(); ++atom) {
    visited_from[atom] = atom;
    walked.assign(1, atom);
    for (int bonds = 1; bonds <= depth; ++bonds) {
      further.clear();
      for (const int from : walked)
        further.insert(further.end(), partners[from].begin(), partners[from].end());
      std::ranges::sort(further);
      walked.assign(further.begin(), std::unique(further.begin(), further.end()));
      if (walked.size() > most_specials) {
        throw input_error(text("atom ", system.atoms[atom].id, " is within ", counted(bonds, "bond"),
                               " of more than the limit of ", most_specials, " atoms"));
      }
      for (const int other : walked) {
        if (visited_from[other] == atom) continue;
        if (bonds == 2 && trims_by_angles && std::ranges::count(ends[atom], other) == 0) continue;
        visited_from[other] = atom;
        visit(atom, other, bonds);
      }
    }
  }
}

}  // namespace karpos::md
