#pragma once

#include "run/module.hpp"

namespace karpos::lattice {

Module module();

}  // namespace karpos::lattice
