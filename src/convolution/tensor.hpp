#pragma once

#include "convolution/plan.hpp"

namespace karpos::convolution {

/// The transform of a tensor's octant, which is real, for this rank's share of the packs of x waves. Its
/// order is [pack of x waves][component][z][y][lane]. It takes in the factor that the passes leave.
Buffer<double> transform_tensor(Buffer<double> octant, const Block& block, const Plans& plans, int lanes,
                                const Communicator& ranks);

}  // namespace karpos::convolution
