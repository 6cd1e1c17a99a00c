#pragma once

#include "md/files/frames.hpp"

namespace karpos::md {

/// A LAMMPS data file. It has the kinds of coefficients that the system's own file had, with the values in
/// force.
void write_data(const Path& file, const Frame& frame, const Model& model, const Communicator& ranks);

}  // namespace karpos::md
