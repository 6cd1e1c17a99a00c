#include "md/forces/pairs.hpp"

#include "md/forces/pair_sums.hpp"

namespace karpos::md {
namespace {

/// How a kernel finds a pair's numbers: they are all alike, or lie in 2 or 4 registers, or are read one by
/// one.
constexpr int one_class = 0, in_memory = -1;

/// Room for a pair's numbers where they lie together, so that a GPU reads four at once.
constexpr int pair_room = 8;

template <class T, Forms forms, int registers>
struct LennardJones {
  using Real = LaneOf<T>;

  static constexpr int flops = forms == Forms::plain ? 25 : 33;

  /// A block for each class. For registers it has a row for each `PairNumber`, and else the numbers pair by
  /// pair.
  const Real* table;
  int block;
  Real squared_limit;

  struct From {
    const Real* own;
    T squared_limit;
    T alike[pair_numbers];

    KARPOS_INLINE T number(PairNumber which, T classes) const {
      if constexpr (registers == one_class) {
        return alike[which];
      } else if constexpr (registers == in_memory) {
        return look_up_in_memory<pair_room>(own, classes, which);
      } else {
        return look_up<registers>(own + which * registers * width_of<T>, classes);
      }
    }

    KARPOS_INLINE T near(T squared, std::uint32_t lanes, T classes) const {
      return nearness<forms>(squared, forms == Forms::all ? number(squared_cutoff, classes) : squared_limit,
                             lanes);
    }

    KARPOS_INLINE PairEffect<T> effect(T /*squared*/, T near, T classes) const {
      return lennard_jones<forms>(near,
                                  [&](PairNumber which) KARPOS_INLINED { return number(which, classes); });
    }
  };

  KARPOS_INLINE From from(Real tag) const {
    From act{table + same_bits<WholeOf<Real>>(tag) * block, T(squared_limit), {}};
    KARPOS_UNROLL
    for (int which = 0; which < pair_numbers; ++which) act.alike[which] = T(table[which]);
    return act;
  }
};

template <class T>
struct Coulomb {
  using Real = LaneOf<T>;
  static constexpr int flops = 45;
  Screening<Real> screening;
  Real constant;

  struct From {
    Screening<Real> screening;
    T own;

    KARPOS_INLINE T near(T squared, std::uint32_t lanes, T /*charges*/) const {
      return inverse_sqrt_below(squared, T(screening.squared_cutoff), lanes);
    }

    KARPOS_INLINE PairEffect<T> effect(T squared, T near, T charges) const {
      return screening.between(squared, near, own * charges, T(1));
    }
  };

  KARPOS_INLINE From from(Real charge) const { return {screening, T(constant * charge)}; }
};

template <class T>
struct CountPairs {
  ListView<T> list;
  PairCensus census;
  double bins_per_length;

  KARPOS_INLINE void operator()(int row) const {
    const int slot = list.slots[row];
    if (list.indices[slot] % census.stride != census.phase) return;
    std::int64_t* const counts =
        census.counts + std::int64_t{row} * census.copies / list.rows * census.histograms * census.bins;
    auto entries = list.row(row);
    for (int at = 0; at < list.lengths[row]; ++at) {
      Neighbours found[ListView<T>::bundled];
      entries.read(at, found);
      for (const Neighbours& entry : found) count(slot, entry, counts);
    }
  }

  KARPOS_INLINE void count(int slot, const Neighbours& entry, std::int64_t* counts) const {
    const int type = census.type_of_index[list.indices[slot]];
    const Vec here = load_vector<double>(list.slot(slot), list.width);
    for (std::uint32_t lanes = entry.lanes; lanes != 0; lanes &= lanes - 1) {
      const int lane = first_lane(lanes), other = entry.cluster * list.width + lane;
      const Vec apart = here - load_vector<double>(list.slot(other), list.width);
      const double bin = sqrt(dot(apart, apart)) * bins_per_length;
      if (bin >= census.bins) continue;
      const int other_type = census.type_of_index[list.indices[other]];
      const std::int64_t orders = list.is_half && (list.own_lanes[entry.cluster] >> lane & 1) != 0 ? 2 : 1;
      for (int histogram = 0; histogram < census.histograms; ++histogram) {
        const int one = census.types[2 * histogram], two = census.types[2 * histogram + 1];
        if (one < 0 || (one == type && two == other_type) || (two == type && one == other_type))
          Kokkos::atomic_add(&counts[histogram * census.bins + static_cast<int>(bin)], orders);
      }
    }
  }
};

template <class Real, class Tag>
std::vector<Real> tags_of(const System& system, const Tag& tag) {
  std::vector<Real> tags(system.size());
  std::transform(system.atoms.begin(), system.atoms.end(), tags.begin(), tag);
  return tags;
}

template <class T>
class LennardJonesTerm final : public PairTerm {
 public:
  using Real = LaneOf<T>;

  LennardJonesTerm(const System& system, const PairTable& pairs, const Lists& exclusions)
      : sums_({pairs.cutoff,
               tags_of<Real>(system,
                             [&](const Atom& atom) {
                               return same_bits<Real>(WholeOf<Real>{pairs.class_of_type[atom.type]});
                             }),
               false, exclusions},
              "md::lennard_jones", vdw_energy, Writing::sets_forces),
        cutoff_(pairs.cutoff),
        forms_(pairs.forms),
        classes_(pairs.classes),
        registers_(classes_ == 1 || width == 1 || classes_ > 4 * width ? in_memory
                   : classes_ > 2 * width                              ? 4
                                                                       : 2),
        block_(registers_ == in_memory ? classes_ * pair_room : pair_numbers * registers_ * width) {
    std::vector<Real> table(std::size_t{1} * classes_ * block_);
    for (std::size_t pair = 0; pair < pairs.numbers.size(); ++pair) {
      for (int which = 0; which < pair_numbers; ++which) {
        const std::size_t other = pair % classes_;
        table[pair / classes_ * block_ +
              (registers_ == in_memory ? other * pair_room + which : which * registers_ * width + other)] =
            static_cast<Real>(pairs.numbers[pair][which]);
      }
    }
    table_ = copy_of("md::pair_table", table.data(), table.size());
  }

  bool rebuild(const Atoms& atoms, const Surroundings& around) override {
    sums_.rebuild(atoms, around);
    return true;
  }

  void add(const Atoms& atoms, Wanted wanted, Details* details, Tally& tally) override {
    if (wanted == Wanted::measurement)
      return add_forms<Wanted::measurement, Forms::all>(atoms, details, tally);
    wanted == Wanted::forces ? add_forces<Wanted::forces>(atoms, tally)
                             : add_forces<Wanted::pressure>(atoms, tally);
  }

  void count_pairs(const PairCensus& census) const override {
    for_each_index("md::count_pairs", sums_.list().view().rows,
                   CountPairs<T>{sums_.list().view(), census, census.bins / cutoff_});
  }

 private:
  static constexpr int width = width_of<T>;

  template <Wanted wanted>
  void add_forces(const Atoms& atoms, Tally& tally) {
    if (forms_ == Forms::plain) return add_forms<wanted, Forms::plain>(atoms, nullptr, tally);
    if (forms_ == Forms::spica) return add_forms<wanted, Forms::spica>(atoms, nullptr, tally);
    add_forms<wanted, Forms::all>(atoms, nullptr, tally);
  }

  template <Wanted wanted, Forms forms>
  void add_forms(const Atoms& atoms, Details* details, Tally& tally) {
    if (classes_ == 1) return add_law<wanted, forms, one_class>(atoms, details, tally);
    if constexpr (width > 1) {
      if (registers_ == 2) return add_law<wanted, forms, 2>(atoms, details, tally);
      if (registers_ == 4) return add_law<wanted, forms, 4>(atoms, details, tally);
    }
    add_law<wanted, forms, in_memory>(atoms, details, tally);
  }

  template <Wanted wanted, Forms forms, int registers>
  void add_law(const Atoms& atoms, Details* details, Tally& tally) {
    const LennardJones<T, forms, registers> law{table_.data(), block_, static_cast<Real>(cutoff_ * cutoff_)};
    sums_.template add<wanted>(law, atoms, details, tally);
  }

  PairSums<T> sums_;
  double cutoff_;
  Forms forms_;
  int classes_, registers_, block_;
  Buffer<Real> table_;
};

template <class T>
class CoulombTerm final : public Term {
 public:
  using Real = LaneOf<T>;

  CoulombTerm(const Model& model, const Lists& exclusions)
      : sums_({model.field.coulomb_cutoff,
               tags_of<Real>(model.system, [](const Atom& atom) { return static_cast<Real>(atom.charge); }),
               true, exclusions},
              "md::coulomb", real_energy, Writing::adds_to_forces),
        screening_(model.ewald->splitting, model.field.coulomb_cutoff),
        law_{screening_.view, static_cast<Real>(model.coulomb_constant())} {}

  bool rebuild(const Atoms& atoms, const Surroundings& around) override {
    sums_.rebuild(atoms, around);
    return true;
  }

  void add(const Atoms& atoms, Wanted wanted, Details* details, Tally& tally) override {
    if (wanted == Wanted::forces) return sums_.template add<Wanted::forces>(law_, atoms, details, tally);
    if (wanted == Wanted::pressure) return sums_.template add<Wanted::pressure>(law_, atoms, details, tally);
    sums_.template add<Wanted::measurement>(law_, atoms, details, tally);
  }

 private:
  PairSums<T> sums_;
  OwnedScreening<Real> screening_;
  Coulomb<T> law_;
};

}  // namespace

template <class T>
std::unique_ptr<PairTerm> make_lennard_jones(const Model& model, const Interactions& interactions) {
  return std::make_unique<LennardJonesTerm<T>>(model.system, interactions.pairs,
                                               interactions.pair_exclusions);
}

template <class T>
std::unique_ptr<Term> make_coulomb(const Model& model, const Interactions& interactions) {
  return std::make_unique<CoulombTerm<T>>(model, interactions.coulomb_exclusions);
}

#define KARPOS_INSTANTIATE(T)                                                                  \
  template std::unique_ptr<PairTerm> make_lennard_jones<T>(const Model&, const Interactions&); \
  template std::unique_ptr<Term> make_coulomb<T>(const Model&, const Interactions&);
KARPOS_FOR_SCALARS_AND_PACKS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::md
