#pragma once

#include "run/module.hpp"

namespace karpos::micromagnetics {

Module module();

}  // namespace karpos::micromagnetics
