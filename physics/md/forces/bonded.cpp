#include "md/forces/bonded.hpp"

#include "md/forces/chains.hpp"
#include "md/forces/shapes.hpp"

namespace karpos::md {
namespace {

/// Works out a pack of terms. It leaves the force on each of their atoms, or else each term's `Details`.
template <class Real, class Shape>
struct EvaluateChains {
  using T = Pack<Real>;
  static constexpr int width = pack_width<Real>, links = Shape::atoms - 1;
  static constexpr int outputs = std::max(3 * Shape::atoms, detail_count);

  Shape shape;
  Chains::View chains;
  const Real* coefficients;
  const Vec* positions;
  Vec lengths, inverse_lengths;
  int own;
  bool is_measuring;
  Real* results;

  KARPOS_INLINE void operator()(int pack, double* sums) const {
    Real gathered[3 * links + Shape::coefficients + 1][width];
    for (int lane = 0; lane < width; ++lane) {
      const int term = min(pack * width + lane, chains.count - 1);
      const int* const atoms = chains.atoms + term * Shape::atoms;
      KARPOS_UNROLL
      for (int link = 0; link < links; ++link) {
        const Vec apart = positions[atoms[link + 1]] - positions[atoms[link]],
                  turns = apart * inverse_lengths;
        const Vec nearest = apart - Vec{nearbyint(turns.x), nearbyint(turns.y), nearbyint(turns.z)} * lengths;
        KARPOS_UNROLL
        for (int axis = 0; axis < 3; ++axis)
          gathered[3 * link + axis][lane] = static_cast<Real>(nearest[axis]);
      }
      const Real* const row = coefficients + chains.rows[term] * Shape::coefficients;
      KARPOS_UNROLL
      for (int which = 0; which < Shape::coefficients; ++which)
        gathered[3 * links + which][lane] = row[which];
      gathered[3 * links + Shape::coefficients][lane] = atoms[0] < own && term == pack * width + lane ? 1 : 0;
    }

    Vector<T> apart[links], pulls[links];
    T row[Shape::coefficients], details[detail_count];
    KARPOS_UNROLL
    for (int link = 0; link < links; ++link)
      apart[link] = {load<T>(gathered[3 * link]), load<T>(gathered[3 * link + 1]),
                     load<T>(gathered[3 * link + 2])};
    KARPOS_UNROLL
    for (int which = 0; which < Shape::coefficients; ++which)
      row[which] = load<T>(gathered[3 * links + which]);
    KARPOS_UNROLL
    for (T& part : details) part = T(0);
    details[0] = shape(apart, row, pulls);

    Real* const out = results + std::int64_t{pack} * outputs * width;
    Vector<T> before{T(0), T(0), T(0)};
    KARPOS_UNROLL
    for (int link = 0; link < links; ++link) {
      add_virial(details + 1, apart[link], pulls[link]);
      store_vector(out + 3 * link * width, width, before - pulls[link]);
      before = pulls[link];
    }
    store_vector(out + 3 * links * width, width, before);
    const T counted = load<T>(gathered[3 * links + Shape::coefficients]);
    KARPOS_UNROLL
    for (int part = 0; part < detail_count; ++part) {
      if (is_measuring) store(out + part * width, details[part]);
      if (is_measuring || (part >= 1 && part <= 3)) sums[part] += add_lanes(counted * details[part]);
    }
  }
};

/// What `EvaluateChains` has left for one kind of term.
struct ChainResults {
  Chains::View chains;
  const void* values;
  bool are_floats;
  int outputs, length;

  template <class Real>
  KARPOS_INLINE void gather(int atom, Vec& force, Details* details) const {
    constexpr int width = pack_width<Real>;
    for (int at = chains.offsets[atom], end = chains.offsets[atom + 1]; at < end; ++at) {
      const int membership = chains.memberships[at];
      const unsigned term = Membership::term(membership);
      const Real* const own =
          static_cast<const Real*>(values) + std::int64_t{term / width} * outputs * width + term % width;
      if (details == nullptr) {
        force = force + load_vector<double>(own + 3 * width * Membership::member(membership), width);
      } else {
        for (int part = 0; part < detail_count; ++part)
          details[atom].values[part] += own[part * width] / static_cast<double>(length);
      }
    }
  }
};

struct GatherChains {
  static constexpr int most_kinds = 5;

  Vec* forces;
  Details* details;  ///< If not null, these are gathered instead.
  int count = 0;
  ChainResults kinds[most_kinds]{};

  KARPOS_INLINE void operator()(int atom) const {
    Vec force{};
    KARPOS_UNROLL
    for (int kind = 0; kind < most_kinds; ++kind) {
      if (kind >= count) continue;
      kinds[kind].are_floats ? kinds[kind].gather<float>(atom, force, details)
                             : kinds[kind].gather<double>(atom, force, details);
    }
    if (force.x != 0 || force.y != 0 || force.z != 0) forces[atom] = forces[atom] + force;
  }
};

struct ChainKind {
  Chains chains;
  std::function<ChainResults(const Chains::View&, const Atoms&, Wanted, Tally&)> evaluate;
};

template <class Real, class Shape>
struct Evaluator {
  std::string label;
  Sum energy;
  Shape shape;
  Buffer<Real> coefficients, results{};

  ChainResults operator()(const Chains::View& chains, const Atoms& atoms, Wanted wanted, Tally& tally) {
    using Kernel = EvaluateChains<Real, Shape>;
    const int packs = divide_up(chains.count, Kernel::width);
    make_room(results, "md::chain_results", std::size_t{Kernel::outputs} * packs * Kernel::width);
    tally.add(label, packs, detail_sums(energy),
              Kernel{shape, chains, coefficients.data(), atoms.position.data(), atoms.lengths,
                     same_on_all_axes(1) / atoms.lengths, atoms.own, wanted == Wanted::measurement,
                     results.data()});
    return {chains, results.data(), std::is_same_v<Real, float>, Kernel::outputs, Shape::atoms};
  }
};

class BondedTerm final : public Term {
 public:
  explicit BondedTerm(int all_atoms) : all_atoms_(all_atoms) {}

  template <class Real, class Shape>
  void include(const char* label, Sum energy, const TermTable& table, const Shape& shape) {
    if (table.rows.empty()) return;
    const std::vector<Real> coefficients(table.coefficients.begin(), table.coefficients.end());
    kinds_.push_back({Chains(table, Shape::atoms, all_atoms_),
                      Evaluator<Real, Shape>{label, energy, shape, to_device(label, coefficients)}});
  }

  bool rebuild(const Atoms& atoms, const Surroundings& around) override {
    return std::ranges::all_of(kinds_,
                               [&](ChainKind& kind) { return kind.chains.rebuild(atoms, around.places); });
  }

  void add(const Atoms& atoms, Wanted wanted, Details* details, Tally& tally) override {
    GatherChains gather{atoms.force.data(), details};
    for (ChainKind& kind : kinds_)
      gather.kinds[gather.count++] = kind.evaluate(kind.chains.view(), atoms, wanted, tally);
    if (gather.count > 0 && (wanted != Wanted::measurement || details != nullptr))
      for_each_index("md::gather_chains", atoms.own, gather);
  }

 private:
  int all_atoms_;
  std::vector<ChainKind> kinds_;
};

}  // namespace

template <class Real>
std::unique_ptr<Term> make_bonded_term(const Model& model, const Interactions& interactions) {
  auto term = std::make_unique<BondedTerm>(model.system.size());
  term->include<Real>("md::bonds", bond_energy, interactions.bonds, Bond());
  term->include<Real>("md::angles", angle_energy, interactions.angles, Angle());
  // Stiff dihedrals sit so near their minimum that floats would keep few digits of the energy.
  term->include<double>("md::dihedrals", dihedral_energy, interactions.dihedrals, Dihedral());
  term->include<double>("md::special_pairs", vdw_energy, interactions.special_pairs, SpecialPair());
  if (model.ewald) {
    term->include<double>(
        "md::special_charges", real_energy, interactions.special_charges,
        SpecialCharges{OwnedScreening<double>(model.ewald->splitting, model.field.coulomb_cutoff)});
  }
  return term;
}

template std::unique_ptr<Term> make_bonded_term<float>(const Model&, const Interactions&);
template std::unique_ptr<Term> make_bonded_term<double>(const Model&, const Interactions&);

}  // namespace karpos::md
