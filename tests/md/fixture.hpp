#pragma once

#include "md/model/system.hpp"
#include "md/module.hpp"
#include "support/support.hpp"

namespace karpos::test {

using md::Triple;

/// The `--set` options of a kernel variant.
struct Variant {
  std::string precision;
  bool in_clusters;

  bool is_double() const { return precision == "double"; }
  std::vector<std::string> options() const;
};

std::ostream& operator<<(std::ostream& stream, const Variant& variant);

/// `single` has the pair kernels of `mixed`.
inline const std::vector<Variant> all_variants{
    {"double", true}, {"mixed", true}, {"single", true}, {"double", false}, {"mixed", false}};

/// A system with its parameters, as a test makes it up.
struct Sample {
  Triple lengths{};
  std::vector<md::Atom> atoms;  ///< Their ids count from 1, and their types from 0.
  std::array<std::vector<std::vector<int>>, md::kinds> terms;  ///< Each is a type and then atoms, from 0.
  std::array<int, md::kinds> types{};
  std::string parameters;

  std::string data() const;
};

/// Charged chains of five beads, with every kind of term, among solvent beads. The first 8 atoms span the
/// box.
Sample chains_in_solvent(Dice& dice, const std::string& more_parameters = {});

class MdFixture : public testing::Test {
 protected:
  /// The input for a sample, in real units, less its stages.
  std::string input_of(const Sample& sample) const;

  /// Runs into `folder`, ending with a dump of id, type, unwrapped positions, velocities and forces.
  Node run_md(const std::string& yaml, std::vector<std::string> options = {}) const;

  /// Three columns of the last frame, by id, from "xu", "vx" or "fx" on.
  std::map<std::int64_t, Triple> dumped(const std::string& first_column) const;

  Scratch scratch;
  Path folder = scratch / "out";
};

/// The same in a file whose rows are an id and three numbers.
std::map<std::int64_t, Triple> read_triples(const Path& file);

struct Gap {
  double largest = 0, rms = 0, rms_of_expected = 0;
};

/// Over the components of the atoms that `expected` has.
Gap gap_between(const std::map<std::int64_t, Triple>& found, const std::map<std::int64_t, Triple>& expected);

}  // namespace karpos::test
