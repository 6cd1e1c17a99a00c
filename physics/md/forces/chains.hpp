#pragma once

#include "md/forces/term.hpp"
#include "md/model/interactions.hpp"

namespace karpos::md {

/// An atom's place in a term, as one number.
struct Membership {
  KARPOS_INLINE static int of(int term, int member) { return term * 4 + member; }
  KARPOS_INLINE static int term(int membership) { return membership >> 2; }
  KARPOS_INLINE static int member(int membership) { return membership & 3; }
};

/// The terms of one kind that touch a rank's own atoms. A rank works out each of them whole and takes its own
/// atoms' parts, so no force travels; the rank that has the first atom counts the energy.
class Chains {
 public:
  struct View {
    int count;
    const int* atoms;  ///< Places among the `Atoms`, term after term.
    const int* rows;

    /// The `Membership`s of each of the rank's own atoms.
    const int *offsets, *memberships;
  };

  Chains(const TermTable& table, int length, int all_atoms);

  /// Returns false if an atom of some term is neither the rank's own nor a visitor.
  bool rebuild(const Atoms& atoms, const int* places);

  View view() const { return {count_, atoms_.data(), rows_.data(), offsets_.data(), memberships_.data()}; }

 private:
  int length_, count_ = 0;
  Buffer<int> all_atoms_, all_rows_, all_offsets_, all_memberships_;  ///< The same for the whole system.
  Buffer<int> atoms_, rows_, offsets_, memberships_;
  Buffer<int> first_terms_, local_terms_, missing_;
};

}  // namespace karpos::md
