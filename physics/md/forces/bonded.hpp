#pragma once

#include "md/forces/term.hpp"
#include "md/model/interactions.hpp"
#include "md/model/model.hpp"

namespace karpos::md {

/// The bonds, angles, dihedrals and special pairs that the system has. The first two are worked out in
/// `Real`.
template <class Real>
std::unique_ptr<Term> make_bonded_term(const Model& model, const Interactions& interactions);

}  // namespace karpos::md
