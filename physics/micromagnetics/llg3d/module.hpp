#pragma once

#include "run/module.hpp"

namespace karpos::micromagnetics::llg3d {

Module model();

}  // namespace karpos::micromagnetics::llg3d
