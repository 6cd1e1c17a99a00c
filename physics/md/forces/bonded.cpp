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

template <class Real>
struct GatherChains {
  static constexpr int width = pack_width<Real>;
  Chains::View chains;
  const Real* results;
  int outputs, length;
  Vec* forces;
  Details* details;  ///< If not null, these are gathered instead.

  KARPOS_INLINE const Real* results_of(int membership) const {
    const unsigned term = Membership::term(membership);
    return results + std::int64_t{term / width} * outputs * width + term % width;
  }

  KARPOS_INLINE void operator()(int atom) const {
    const int first = chains.offsets[atom], end = chains.offsets[atom + 1];
    if (first == end) return;
    Vec force = forces[atom];
    for (int at = first; at < end; ++at) {
      const int membership = chains.memberships[at];
      if (details == nullptr) {
        force = force + load_vector<double>(
                            results_of(membership) + 3 * width * Membership::member(membership), width);
      } else {
        for (int part = 0; part < detail_count; ++part)
          details[atom].values[part] += results_of(membership)[part * width] / static_cast<double>(length);
      }
    }
    forces[atom] = force;
  }
};

template <class Real, class Shape>
class ChainTerm final : public Term {
 public:
  ChainTerm(const char* label, Sum energy, const TermTable& table, int all_atoms, Shape shape)
      : label_(label),
        energy_(energy),
        shape_(std::move(shape)),
        coefficients_(
            to_device(label, std::vector<Real>(table.coefficients.begin(), table.coefficients.end()))),
        chains_(table, Shape::atoms, all_atoms) {}

  bool rebuild(const Atoms& atoms, const Surroundings& around) override {
    return chains_.rebuild(atoms, around.places);
  }

  void add(const Atoms& atoms, Wanted wanted, Details* details, Tally& tally) override {
    using Kernel = EvaluateChains<Real, Shape>;
    const Chains::View chains = chains_.view();
    const int packs = divide_up(chains.count, Kernel::width);
    const bool is_measuring = wanted == Wanted::measurement;
    make_room(results_, "md::chain_results", std::size_t{Kernel::outputs} * packs * Kernel::width);
    tally.add(label_, packs, detail_sums(energy_),
              Kernel{shape_, chains, coefficients_.data(), atoms.position.data(), atoms.lengths,
                     same_on_all_axes(1) / atoms.lengths, atoms.own, is_measuring, results_.data()});
    if (is_measuring && details == nullptr) return;
    for_each_index("md::gather_chains", atoms.own,
                   GatherChains<Real>{chains, results_.data(), Kernel::outputs, Shape::atoms,
                                      atoms.force.data(), details});
  }

 private:
  std::string label_;
  Sum energy_;
  Shape shape_;
  Buffer<Real> coefficients_, results_;
  Chains chains_;
};

}  // namespace

template <class Real>
std::vector<std::unique_ptr<Term>> make_bonded_terms(const Model& model, const Interactions& interactions) {
  std::vector<std::unique_ptr<Term>> terms;
  const auto add = [&](auto real, const char* label, Sum energy, const TermTable& table, auto shape) {
    using Made = ChainTerm<decltype(real), decltype(shape)>;
    if (!table.rows.empty())
      terms.push_back(std::make_unique<Made>(label, energy, table, model.system.size(), shape));
  };
  add(Real(), "md::bonds", bond_energy, interactions.bonds, Bond());
  add(Real(), "md::angles", angle_energy, interactions.angles, Angle());
  // Stiff dihedrals sit so near their minimum that floats would keep few digits of the energy.
  add(double(), "md::dihedrals", dihedral_energy, interactions.dihedrals, Dihedral());
  add(double(), "md::special_pairs", vdw_energy, interactions.special_pairs, SpecialPair());
  if (model.ewald) {
    add(double(), "md::special_charges", real_energy, interactions.special_charges,
        SpecialCharges{OwnedScreening<double>(model.ewald->splitting, model.field.coulomb_cutoff)});
  }
  return terms;
}

template std::vector<std::unique_ptr<Term>> make_bonded_terms<float>(const Model&, const Interactions&);
template std::vector<std::unique_ptr<Term>> make_bonded_terms<double>(const Model&, const Interactions&);

}  // namespace karpos::md
