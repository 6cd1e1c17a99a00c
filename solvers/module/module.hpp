#pragma once

#include "run/module.hpp"

namespace karpos::linear_system {

Module module();

}  // namespace karpos::linear_system
