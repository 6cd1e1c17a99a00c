#pragma once

#include "md/forces/term.hpp"
#include "md/model/model.hpp"

namespace karpos::md {

/// The long-range Coulomb term, by PPPM with ik differentiation, in double precision.
std::unique_ptr<Term> make_mesh_term(const Model& model, const Species& species, const Communicator& ranks);

}  // namespace karpos::md
