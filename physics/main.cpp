// The karpos program: the framework with the modules of KARPOS_MODULES and their examples.
#include "app/program.hpp"
#include "module_headers.inc"

int main(int argument_count, char** arguments) {
  const std::vector<karpos::Module> modules{
#include "modules.inc"
  };
  const std::vector<karpos::Example> examples{
#include "examples.inc"
  };
  return karpos::run_program(argument_count, arguments, modules, examples);
}
