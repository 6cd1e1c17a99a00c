#pragma once

#include "run/module.hpp"

namespace karpos::md {

std::vector<Benchmark> benchmarks();

}  // namespace karpos::md
