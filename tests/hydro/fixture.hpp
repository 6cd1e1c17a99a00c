#pragma once

#include "hydro/module.hpp"
#include "io/hdf5.hpp"
#include "support/support.hpp"

namespace karpos::test {

/// Runs hydro inputs into one folder, and reads back what they leave.
class HydroFixture : public testing::Test {
 protected:
  /// Returns the results.
  Node simulate(const std::string& input, const std::vector<std::string>& set = {}) const {
    run(hydro::module(), input, folder, {.set = set, .overwrite = true});
    return read_summary(folder)["results"];
  }

  Node example(const std::string& name, const std::vector<std::string>& set = {}) const {
    return simulate(read_file("config/hydro/" + name + ".yaml"), set);
  }

  std::vector<double> series(const std::string& column) const;

  /// A whole array of the last snapshot, x fastest.
  std::vector<double> final_field(const std::string& name, const std::string& group = "CellData") const;

  Scratch scratch;
  Path folder = scratch / "a";
};

std::string hydro_errors(const std::string& input, const std::vector<std::string>& set = {});

}  // namespace karpos::test
