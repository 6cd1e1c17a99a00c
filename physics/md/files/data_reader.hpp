#pragma once

#include <optional>

#include "io/files.hpp"
#include "md/model/system.hpp"

namespace karpos::md {

/// Reads a LAMMPS data file. Without a `style`, the file's hint or its number of columns decides.
System read_data(const Path& file, const std::optional<AtomStyle>& style);

/// The numbers of atoms, bonds, angles and dihedrals that its header promises.
std::array<std::int64_t, kinds> read_data_counts(const Path& file);

std::optional<AtomStyle> atom_style_named(std::string_view name);

}  // namespace karpos::md
