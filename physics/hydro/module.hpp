#pragma once

#include "run/module.hpp"

namespace karpos::hydro {

Module module();

}  // namespace karpos::hydro
