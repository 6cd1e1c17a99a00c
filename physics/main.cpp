// The karpos program: the framework with every module and example.
#include "app/program.hpp"
#include "hydro/module.hpp"
#include "lattice/module.hpp"
#include "md/module.hpp"
#include "micromagnetics/module.hpp"
#include "solvers/module/module.hpp"

int main(int argument_count, char** arguments) {
  return karpos::run_program(
      argument_count, arguments,
      {karpos::hydro::module(), karpos::lattice::module(), karpos::linear_system::module(),
       karpos::md::module(), karpos::micromagnetics::module()},
      {
#include "examples.inc"
      });
}
