#pragma once

#include "md/forces/pairs.hpp"
#include "md/space/domain.hpp"
#include "run/simulation.hpp"

namespace karpos::md {

/// The atoms, wherever they are, with the forces on them. It keeps the lists valid as they move.
class Matter {
 public:
  Matter(const Node& input, const Model& model, const Communicator& ranks);

  /// Takes the positions and velocities of the model.
  void initialise();

  /// Arrays by index. What a checkpoint puts into them takes effect in `begin`.
  State state();

  /// Makes the lists anew or, part-way into a stage, just as they were.
  void begin(bool is_part_way);

  Atoms& atoms() { return atoms_; }
  const Atoms& atoms() const { return atoms_; }
  const Domain& domain() const { return domain_; }
  const Species& species() const { return species_; }
  const PairTerm& pairs() const { return *pairs_; }
  const PairTable& pair_table() const { return pair_table_; }
  const Vec& centre() const { return centre_; }
  std::int64_t builds() const { return static_cast<std::int64_t>(counters_[all_builds]); }

  /// The sums of the steps.
  Tally& tally() { return tally_; }

  /// Tells whether an atom has strayed so far from its anchor that a pair might be missing from the lists.
  struct Leash {
    const Vec* anchors;
    Vec stretch;
    double squared_length;

    KARPOS_INLINE bool is_broken(int atom, const Vec& position) const {
      const Vec strayed = position - stretch * anchors[atom];
      return !(dot(strayed, strayed) < squared_length);
    }
  };

  /// For the present box.
  Leash leash() const;

  /// After the atoms have moved.
  void find_forces(bool any_leash_is_broken, Wanted wanted);

  /// The energies and the virial at their places in a `Tally`, with the tail. `details` may be null.
  std::vector<double> measure(Details* details);

  /// What the tail adds to each diagonal element of the virial.
  double tail_virial() const { return tail_.virial / volume(atoms_.lengths); }

 private:
  /// Builds of the lists, and how far visitors must come from; that grows if a bonded term is found to need
  /// it.
  enum Counter { all_builds, builds_in_stage, visiting_reach, counters };

  void store_box(const Vec& centre, const Vec& lengths, const Vec& anchor_lengths);
  void rebuild();
  void build_lists();
  void add_terms(Wanted wanted, Details* details, Tally& tally);

  const Model& model_;
  Communicator ranks_;
  Species species_;
  PairTable pair_table_;
  Tail tail_;
  Vec centre_{};
  Atoms atoms_;
  Domain domain_;
  Tally tally_, measuring_tally_;
  std::vector<std::unique_ptr<Term>> terms_;
  const PairTerm* pairs_ = nullptr;
  std::vector<double> counters_;

  /// This rank's share of the atoms, on their way to or from a checkpoint.
  std::vector<Traveller> share_;
  std::array<double, 9> box_{};  ///< The centre, the lengths and the anchors' lengths. The root's count.
  bool is_in_share_ = true;
};

}  // namespace karpos::md
