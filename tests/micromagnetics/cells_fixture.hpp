#pragma once

#include "base/text.hpp"
#include "micromagnetics/module.hpp"
#include "micromagnetics/triple.hpp"
#include "support/support.hpp"

namespace karpos::test {

using Settings = std::vector<std::string>;
using micromagnetics::Triple;

/// A small block of permalloy that is only measured. Tests change it by `--set`.
extern const std::string small_magnet;

/// An m that turns along every axis.
extern const std::string twisted_start;

Settings operator+(Settings some, const Settings& more);
std::string magnet_example(const std::string& name);
std::string magnet_errors(const Settings& set);
Triple triple_of(const Node& list);

/// A magnet as it starts, on every rank.
struct Inspection {
  std::map<std::string, std::vector<double>> fields;  ///< `m` and each `H_NAME`, as [z][y][x][component].
  std::map<std::string, double> row;                  ///< The series.

  explicit Inspection(const Settings& set, const std::string& yaml = small_magnet);
};

/// Within a fraction of the largest expected value.
void expect_same_field(const std::vector<double>& found, const std::vector<double>& expected,
                       double fraction);

class MagnetTest : public testing::Test {
 protected:
  /// Runs into the folder "a", and returns the results.
  Node simulate(const Settings& set, const std::string& yaml = small_magnet) const;

  /// Of that run's series.
  std::vector<double> column(const std::string& name) const;

  Scratch scratch;
};

}  // namespace karpos::test
