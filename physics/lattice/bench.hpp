#pragma once

#include "run/module.hpp"

namespace karpos::lattice {

/// The hops and Yhat, in single precision, on lattices that suit the device.
std::vector<KernelTiming> time_kernels(const Communicator& ranks);

}  // namespace karpos::lattice
