#pragma once

#include "config/key.hpp"
#include "md/model/system.hpp"

namespace karpos::md {

/// A list of three integers.
/// The keys of `system` that make one without a data file.
Key lattice_key();
Key build_key();

/// From a resolved `system` section that has one of those keys.
System build_system(const Node& settings, std::uint64_t seed);

/// The numbers of atoms, bonds, angles and dihedrals that it will have.
std::array<double, kinds> built_counts(const Node& settings);

}  // namespace karpos::md
