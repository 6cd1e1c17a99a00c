#pragma once

#include <string_view>
#include <vector>

#include "run/module.hpp"

namespace karpos {

/// An input that `karpos init` can write out.
struct Example {
  std::string_view name;  ///< `module/stem`
  std::string_view yaml;  ///< Its first line is a comment that says what it shows.
};

/// The command line of a program made of these modules. Returns the exit status.
int run_program(int argument_count, char** arguments, const std::vector<Module>& modules,
                const std::vector<Example>& examples);

}  // namespace karpos
