#pragma once

#include <functional>

#include "md/model/system.hpp"

namespace karpos::md {

/// Calls `visit(atom, other, bonds)`, atom by atom and in both directions, for the pairs that are 1 to
/// `depth` bonds apart. With `trims_by_angles`, a pair counts as two bonds apart only if it ends an angle or
/// half a dihedral.
void for_each_special_pair(const System& system, int depth, bool trims_by_angles,
                           const std::function<void(int atom, int other, int bonds)>& visit);

}  // namespace karpos::md
