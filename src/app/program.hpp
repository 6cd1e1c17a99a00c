#pragma once

#include <string_view>
#include <vector>

#include "run/module.hpp"

namespace karpos {

/// An input that `karpos init` can write out, or a file that one reads.
struct Example {
  std::string_view name;     ///< `module/stem` for the input, and `module/stem.ending` for its files.
  std::string_view content;  ///< An input's first line is a comment that says what it shows.
};

/// The command line of a program made of these modules. Returns the exit status.
int run_program(int argument_count, char** arguments, const std::vector<Module>& modules,
                const std::vector<Example>& examples);

}  // namespace karpos
