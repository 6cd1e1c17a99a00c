#include "md/forces/chains.hpp"

namespace karpos::md {
namespace {

/// The three passes that list a rank's terms.
struct ChainLists {
  enum Pass { count_terms, list_terms, list_memberships } pass;
  int length;
  const int *all_atoms, *all_rows, *all_offsets, *all_memberships;
  const int *indices, *places;
  int own, count;
  bool has_all;
  int *first_terms, *offsets, *local_terms, *missing;
  int *atoms, *rows, *memberships;

  KARPOS_INLINE void operator()(int atom) const {
    if (pass == count_terms) count_terms_of(atom);
    if (pass == list_terms) list_terms_of(atom);
    if (pass == list_memberships) list_memberships_of(atom);
  }

  /// -1 for an atom that is not here.
  KARPOS_INLINE int place_of(int index) const {
    const int place = places[index];
    return place < count && indices[place] == index ? place : -1;
  }

  /// A term is listed by the first of its atoms that is the rank's own.
  KARPOS_INLINE bool leads(int membership) const {
    if (has_all) return Membership::member(membership) == 0;
    for (int member = 0; member < Membership::member(membership); ++member) {
      const int place = place_of(all_atoms[Membership::term(membership) * length + member]);
      if (place >= 0 && place < own) return false;
    }
    return true;
  }

  KARPOS_INLINE void count_terms_of(int atom) const {
    const int first = all_offsets[indices[atom]], end = all_offsets[indices[atom] + 1];
    int led = 0;
    for (int at = first; at < end; ++at) led += leads(all_memberships[at]) ? 1 : 0;
    first_terms[atom] = led;
    offsets[atom] = end - first;
  }

  KARPOS_INLINE void list_terms_of(int atom) const {
    int local = first_terms[atom];
    for (int at = all_offsets[indices[atom]]; local < first_terms[atom + 1]; ++at) {
      if (!leads(all_memberships[at])) continue;
      const int term = Membership::term(all_memberships[at]);
      for (int member = 0; member < length; ++member) {
        const int place = atoms[local * length + member] = place_of(all_atoms[term * length + member]);
        if (place < 0) Kokkos::atomic_fetch_max(missing, 1);
      }
      rows[local] = all_rows[term];
      local_terms[term] = local++;
    }
  }

  KARPOS_INLINE void list_memberships_of(int atom) const {
    const int* from = all_memberships + all_offsets[indices[atom]];
    for (int at = offsets[atom]; at < offsets[atom + 1]; ++at, ++from)
      memberships[at] = Membership::of(local_terms[Membership::term(*from)], Membership::member(*from));
  }
};

}  // namespace

Chains::Chains(const TermTable& table, int length, int all_atoms)
    : length_(length),
      all_atoms_(to_device("md::topology", table.atoms)),
      all_rows_(to_device("md::topology", table.rows)),
      local_terms_("md::local_terms", table.rows.size()),
      missing_("md::missing", 1) {
  const Lists lists = Lists::gather(all_atoms, [&](const auto& add) {
    for (int at = 0; at < std::ssize(table.atoms); ++at)
      add(table.atoms[at], Membership::of(at / length, at % length));
  });
  all_offsets_ = to_device("md::topology", lists.offsets);
  all_memberships_ = to_device("md::topology", lists.items);
}

bool Chains::rebuild(const Atoms& atoms, const int* places) {
  make_room(first_terms_, "md::first_terms", atoms.own + 1);
  make_room(offsets_, "md::membership_offsets", atoms.own + 1);
  const bool has_all = atoms.own + 1 == all_offsets_.extent_int(0);
  const auto run = [&](ChainLists::Pass pass) {
    for_each_index("md::list_chains", atoms.own,
                   ChainLists{pass, length_, all_atoms_.data(), all_rows_.data(), all_offsets_.data(),
                              all_memberships_.data(), atoms.index.data(), places, atoms.own, atoms.count,
                              has_all, first_terms_.data(), offsets_.data(), local_terms_.data(),
                              missing_.data(), atoms_.data(), rows_.data(), memberships_.data()});
  };
  run(ChainLists::count_terms);
  count_ = counts_to_offsets(first_terms_.data(), atoms.own);
  make_room(atoms_, "md::chain_atoms", std::size_t{1} * count_ * length_);
  make_room(rows_, "md::chain_rows", count_);
  make_room(memberships_, "md::memberships", counts_to_offsets(offsets_.data(), atoms.own));
  run(ChainLists::list_terms);
  run(ChainLists::list_memberships);
  if (has_all || to_host(missing_).front() == 0) return true;
  Kokkos::deep_copy(missing_, 0);
  return false;
}

}  // namespace karpos::md
