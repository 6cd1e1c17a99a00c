#pragma once

#include "config/source.hpp"
#include "io/files.hpp"
#include "md/model/force_field.hpp"

namespace karpos::md {

/// The commands of a LAMMPS parameter file, with continued lines joined.
std::vector<SourceLine> read_commands(const Path& file);

/// The force field of the data file's sections and then the commands. What the system needs and lacks is
/// reported at `where`.
ForceField force_field_of(const System& system, const std::vector<SourceLine>& commands,
                          const Location& where);

}  // namespace karpos::md
