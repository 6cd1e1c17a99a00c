#pragma once

#include <optional>
#include <vector>

#include "io/files.hpp"
#include "run/module.hpp"

namespace karpos {

/// Times the modules' benchmarks, prints a table, and writes the same as JSON if a file is given.
void run_benchmarks(const std::vector<Module>& modules, const std::optional<Path>& json_file,
                    const Communicator& ranks);

}  // namespace karpos
