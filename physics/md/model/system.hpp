#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace karpos::md {

using Triple = std::array<double, 3>;
using Counts = std::array<int, 3>;

inline double product(const Counts& counts) { return 1.0 * counts[0] * counts[1] * counts[2]; }

inline constexpr int most_atoms = 500'000'000, most_atom_types = 8192, most_term_types = 1'000'000;

/// The things that have types. A term of kind k joins k + 1 atoms.
enum Kind { atom_kind, bond_kind, angle_kind, dihedral_kind, kinds };
inline constexpr std::array kind_names{"atom", "bond", "angle", "dihedral"};

/// The columns of a data file's atoms.
struct AtomStyle {
  const char* name;
  bool has_molecule, has_charge;
};

inline constexpr std::array atom_styles{AtomStyle{"atomic", false, false},   AtomStyle{"charge", false, true},
                                        AtomStyle{"bond", true, false},      AtomStyle{"angle", true, false},
                                        AtomStyle{"molecular", true, false}, AtomStyle{"full", true, true}};

/// A line of parameters, kept until the styles are known.
struct SourceLine {
  std::string file;
  std::int64_t number = 0;
  std::string text;
};

struct Atom {
  std::int64_t id = 0, molecule = 0;
  int type = 0;
  Counts image{};  ///< The unwrapped position is position + image * length.
  double charge = 0;
  Triple position{}, velocity{};
};

struct Terms {
  std::vector<int> types;
  std::vector<int> atoms;  ///< Places in the list of atoms, term after term.
};

/// Atoms and their topology in a periodic box. Types count from 0.
struct System {
  /// Masses, or a section of coefficients, as the data file has it.
  struct Section {
    std::string name;
    SourceLine heading;
    std::vector<SourceLine> rows;
  };

  std::string title;
  Triple low{-0.5, -0.5, -0.5}, high{0.5, 0.5, 0.5};
  AtomStyle style = atom_styles.back();
  std::vector<Atom> atoms;  ///< By rising id.
  std::array<Terms, kinds> terms;
  std::array<int, kinds> type_counts{};
  std::array<std::map<std::string, int, std::less<>>, kinds> labels;
  std::vector<Section> sections;

  int size() const { return static_cast<int>(atoms.size()); }
  Triple lengths() const { return {high[0] - low[0], high[1] - low[1], high[2] - low[2]}; }
  double volume() const { return lengths()[0] * lengths()[1] * lengths()[2]; }

  /// Brings an atom into the box.
  void wrap(Atom& atom) const;

  std::vector<std::int64_t> atoms_of_each_type() const;
};

/// For each atom, a list of numbers.
struct Lists {
  std::vector<int> offsets, items;

  /// From `each(add)`, which calls `add(atom, item)` for all items, and is called twice.
  template <class Each>
  static Lists gather(int atoms, const Each& each) {
    Lists lists{std::vector<int>(atoms + 2), {}};
    each([&](int atom, int /*item*/) { ++lists.offsets[atom + 2]; });
    for (int atom = 0; atom < atoms; ++atom) lists.offsets[atom + 2] += lists.offsets[atom + 1];
    lists.items.resize(lists.offsets.back());
    each([&](int atom, int item) { lists.items[lists.offsets[atom + 1]++] = item; });
    lists.offsets.pop_back();
    return lists;
  }

  std::span<const int> operator[](int atom) const {
    return {items.data() + offsets[atom], items.data() + offsets[atom + 1]};
  }
};

/// The atoms that each one is bonded to.
Lists bonded_partners(const System& system);

/// Copies of the system side by side. Molecules are first made whole by their bonds.
System replicate(const System& system, const Counts& copies);

/// Molecules of four beads or more, of a composition that occurs 16 times or more.
std::int64_t count_lipids(const System& system);

}  // namespace karpos::md
