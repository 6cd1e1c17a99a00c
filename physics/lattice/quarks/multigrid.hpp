#pragma once

#include <memory>

#include "lattice/quarks/coarse.hpp"
#include "lattice/settings.hpp"

namespace karpos::lattice {

/// The prolongators of all levels. Those found for one quark serve heavier ones too.
using Transfers = std::vector<std::unique_ptr<Transfer>>;

/// A K-cycle, as a preconditioner of the Schur form of `fine`. It adds the transfers that are missing.
std::unique_ptr<solvers::Operator<Narrow>> make_cycle(Stencil<float>& fine, Transfers& transfers,
                                                      const MultigridSettings& settings, std::uint64_t seed,
                                                      std::size_t level = 0);

}  // namespace karpos::lattice
