#pragma once

#include "solvers/amg/hierarchy.hpp"

namespace karpos::solvers {

/// One cycle in single precision, from zero, as a preconditioner. For a Hermitian matrix it is Hermitian.
template <class Number>
std::unique_ptr<Operator<Number>> make_cycle(Hierarchy<WideOf<Number>> hierarchy);

}  // namespace karpos::solvers
