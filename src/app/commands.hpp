#pragma once

// The commands that print something and run nothing.
#include <string>

#include "app/program.hpp"
#include "run/job.hpp"

namespace karpos {

/// The resolved input, with the memory it needs as a comment.
std::string check_command(const Job& job);

/// `topic` is empty, `module` or `module.key`.
std::string explain_command(const std::vector<Module>& modules, const std::string& topic);

/// The key reference of the manual.
std::string key_reference(const std::vector<Module>& modules);

/// Lists the examples, or writes the named one into the current folder.
std::string init_command(const std::vector<Example>& examples, const std::string& name);

std::string info_command(const std::vector<Module>& modules, const Communicator& ranks);

}  // namespace karpos
