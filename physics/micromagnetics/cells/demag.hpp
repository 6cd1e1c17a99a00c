#pragma once

#include "grid/mesh.hpp"
#include "parallel/indexed.hpp"

namespace karpos::micromagnetics::cells {

/// `scale` times the demagnetising tensor, as `Convolution` takes it. With three periodic axes, a uniform
/// magnetisation has no field.
Buffer<double> demag_tensor(const Mesh& mesh, double scale, const Communicator& ranks);

}  // namespace karpos::micromagnetics::cells
