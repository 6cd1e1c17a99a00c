#include "md/model/system.hpp"

#include <algorithm>
#include <cmath>

#include "base/hash.hpp"

namespace karpos::md {
namespace {

/// Calls `visit(atom, from)` for every atom, molecule after molecule, along the bonds. The first atom of a
/// molecule comes from itself.
template <class Visit>
void walk_molecules(const System& system, const Visit& visit) {
  const Lists partners = bonded_partners(system);
  std::vector<bool> is_seen(system.size());
  std::vector<int> waiting;
  const auto reach = [&](int atom, int from) {
    if (is_seen[atom]) return;
    is_seen[atom] = true;
    waiting.push_back(atom);
    visit(atom, from);
  };
  for (int first = 0; first < system.size(); ++first) {
    reach(first, first);
    while (!waiting.empty()) {
      const int atom = waiting.back();
      waiting.pop_back();
      for (const int partner : partners[atom]) reach(partner, atom);
    }
  }
}

/// The image of atom `to` that is nearest to the image `start` of atom `from`.
Counts nearest_image(const System& system, int from, Counts start, int to) {
  for (int axis = 0; axis < 3; ++axis) {
    const double apart = system.atoms[to].position[axis] - system.atoms[from].position[axis];
    start[axis] -= static_cast<int>(std::lround(apart / system.lengths()[axis]));
  }
  return start;
}

}  // namespace

void System::wrap(Atom& atom) const {
  for (int axis = 0; axis < 3; ++axis) {
    const double length = high[axis] - low[axis],
                 turns = std::floor((atom.position[axis] - low[axis]) / length);
    atom.position[axis] -= turns * length;
    atom.image[axis] += static_cast<int>(turns);
  }
}

std::vector<std::int64_t> System::atoms_of_each_type() const {
  std::vector<std::int64_t> counts(type_counts[atom_kind]);
  for (const Atom& atom : atoms) ++counts[atom.type];
  return counts;
}

Lists bonded_partners(const System& system) {
  const auto& ends = system.terms[bond_kind].atoms;
  return Lists::gather(system.size(), [&](const auto& add) {
    for (std::size_t end = 0; end < ends.size(); ++end) add(ends[end], ends[end ^ 1]);
  });
}

System replicate(const System& system, const Counts& copies) {
  std::vector<Counts> whole(system.size());
  walk_molecules(system,
                 [&](int atom, int from) { whole[atom] = nearest_image(system, from, whole[from], atom); });

  System large = system;
  const int count = copies[0] * copies[1] * copies[2];
  const Triple lengths = system.lengths();
  for (int axis = 0; axis < 3; ++axis) large.high[axis] = system.low[axis] + copies[axis] * lengths[axis];
  const auto place_of = [&](int copy) {
    return Counts{copy % copies[0], copy / copies[0] % copies[1], copy / copies[0] / copies[1]};
  };

  const std::int64_t last_id = system.atoms.back().id;
  const std::int64_t last_molecule = std::ranges::max(system.atoms, {}, &Atom::molecule).molecule;
  large.atoms.clear();
  large.atoms.reserve(system.atoms.size() * count);
  for (int copy = 0; copy < count; ++copy) {
    for (int original = 0; original < system.size(); ++original) {
      Atom& atom = large.atoms.emplace_back(system.atoms[original]);
      atom.id += copy * last_id;
      if (atom.molecule > 0) atom.molecule += copy * last_molecule;
      for (int axis = 0; axis < 3; ++axis)
        atom.position[axis] += (whole[original][axis] + place_of(copy)[axis]) * lengths[axis];
      atom.image = {};
      large.wrap(atom);
    }
  }

  for (int kind = bond_kind; kind < kinds; ++kind) {
    const Terms& terms = system.terms[kind];
    // A molecule that closes on itself around the box has terms that reach into the next copy.
    std::vector<Counts> strays(terms.atoms.size());
    Counts image{};
    for (std::size_t place = 0; place < terms.atoms.size(); ++place) {
      const int atom = terms.atoms[place];
      image =
          place % (kind + 1) == 0 ? whole[atom] : nearest_image(system, terms.atoms[place - 1], image, atom);
      for (int axis = 0; axis < 3; ++axis)
        strays[place][axis] = (image[axis] - whole[atom][axis]) % copies[axis];
    }
    Terms& all = large.terms[kind] = {};
    for (int copy = 0; copy < count; ++copy) {
      all.types.insert(all.types.end(), terms.types.begin(), terms.types.end());
      for (std::size_t place = 0; place < terms.atoms.size(); ++place) {
        int holder = strays[place] == Counts{} ? copy : 0;
        for (int axis = 2; axis >= 0 && strays[place] != Counts{}; --axis)
          holder = holder * copies[axis] +
                   (place_of(copy)[axis] + strays[place][axis] + copies[axis]) % copies[axis];
        all.atoms.push_back(holder * system.size() + terms.atoms[place]);
      }
    }
  }
  return large;
}

std::int64_t count_lipids(const System& system) {
  constexpr int fewest_beads = 4, fewest_copies = 16;
  std::vector<std::pair<int, std::uint64_t>> molecules;  // beads, and a hash of their types
  walk_molecules(system, [&](int atom, int from) {
    if (atom == from) molecules.emplace_back();
    ++molecules.back().first;
    molecules.back().second += hash_at(system.atoms[atom].type, 1);
  });
  std::map<std::uint64_t, std::int64_t> copies;
  for (const auto& [beads, composition] : molecules) {
    if (beads >= fewest_beads) ++copies[composition];
  }
  std::int64_t lipids = 0;
  for (const auto& [composition, count] : copies) lipids += count >= fewest_copies ? count : 0;
  return lipids;
}

}  // namespace karpos::md
