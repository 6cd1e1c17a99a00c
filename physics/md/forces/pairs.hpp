#pragma once

#include "md/forces/term.hpp"
#include "md/model/interactions.hpp"
#include "md/model/model.hpp"

namespace karpos::md {

/// Counts of ordered pairs by distance, up to the cut-off. Excluded pairs are not counted.
struct PairCensus {
  /// Stretches of rows count into copies of their own, so that threads do not queue for one bin.
  static constexpr int copies = 64;

  int bins;
  int stride, phase;  ///< Only the rows of every so many atoms are counted.
  const int* type_of_index;

  /// Two types for each histogram; -1 stands for all.
  const int* types;
  int histograms;
  std::int64_t* counts;
};

/// The Lennard-Jones term. It comes first, and sets the forces that the others add to.
class PairTerm : public Term {
 public:
  virtual void count_pairs(const PairCensus& census) const = 0;
};

/// T is the scalar or the pack that they are worked out in.
template <class T>
std::unique_ptr<PairTerm> make_lennard_jones(const Model& model, const Interactions& interactions);

/// The real-space Coulomb term. Its list holds the charged atoms alone.
template <class T>
std::unique_ptr<Term> make_coulomb(const Model& model, const Interactions& interactions);

}  // namespace karpos::md
