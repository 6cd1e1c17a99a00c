#pragma once

#include "base/text.hpp"
#include "lattice/module.hpp"
#include "support/support.hpp"

namespace karpos::test {

class LatticeFixture : public testing::Test {
 protected:
  /// Runs into `folder`, and returns the results.
  Node run_lattice(const std::string& yaml, const std::vector<std::string>& options = {}) const {
    EXPECT_EQ(run(lattice::module(), "module: lattice\n" + yaml, folder, {.set = options, .overwrite = true}),
              Exit::done);
    Node results = read_summary(folder)["results"];
    wait_for_all();
    return results;
  }

  /// A rough field, saved as the `output.gauge` section says.
  std::string saved_field(const std::string& how, int seed = 1) const {
    run_lattice(text(
        "seed: ", seed,
        "\ngauge: {extents: [4, 2, 4, 6], heatbath: {beta: 5.5, thermalization: 3}}\noutput: {gauge: ", how,
        '}'));
    std::string content =
        read_file(folder / (how.find("ildg") == std::string::npos ? "final.nersc" : "final.ildg"));
    wait_for_all();
    return content;
  }

  Scratch scratch;
  Path folder = scratch / "out";
};

inline Path lattice_case(const std::string& name) { return reference_file("lattice/cases") / name; }

}  // namespace karpos::test
