#include "solvers/module/check.hpp"

#include "base/text.hpp"
#include "solvers/module/input.hpp"

namespace karpos::linear_system {

void check_input(const Node& input, Diagnostics& diagnostics) {
  const Node& block_size = input["solver.amg.block_size"];
  if (const auto rows = sizes_of(input).rows; rows % block_size.integer() != 0) {
    diagnostics.error(block_size.location, text("the block size must divide the number of rows, ", rows));
  }
  if (const Node* velocity = input.find("matrix.velocity");
      velocity != nullptr && velocity->children.size() != input["matrix.poisson"].children.size()) {
    diagnostics.error(velocity->location, "'matrix.velocity' needs one value for each axis of the grid");
  }
  if (input["stages"].children.size() > 1)
    diagnostics.error(input["stages"].location, "a linear system has one stage");
}

}  // namespace karpos::linear_system
