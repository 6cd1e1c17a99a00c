#include <regex>

#include "base/text.hpp"
#include "md/files/data_reader.hpp"
#include "md/files/parameters.hpp"
#include "md/fixture.hpp"
#include "md/model/interactions.hpp"

namespace karpos::test {
namespace {

const std::string data = R"(two dimers
4 atoms
2 bonds
2 atom types
1 bond types
0 20 xlo xhi
0 20 ylo yhi
-5 15 zlo zhi

Masses

1 12.5
2 20

Atoms # full

30 1 1 0.5 1 2 3
10 1 2 -0.5 4.5 2 3
7 2 1 0 10 10 10
8 2 2 0 13 10 50

Bonds

1 1 30 10
2 1 7 8
)";

const std::string parameters = R"(pair_style lj/sdk/coul/long 9.0
bond_style harmonic
special_bonds lj/coul 0.0 0.0 1.0
pair_coeff 1 1 lj9_6 0.5 4.0
pair_coeff 1 2 lj12_4 0.25 3.5
pair_coeff 2 2 lj12_6 0.75 3.0 7.5
bond_coeff 1 5.0 3.5
)";

std::string replaced(const std::string& original, const std::string& pattern,
                     const std::string& replacement) {
  std::string changed = std::regex_replace(original, std::regex(pattern), replacement);
  EXPECT_NE(changed, original) << pattern;
  return changed;
}

class LammpsFiles : public MdFixture {
 protected:
  /// All that the kernels get from the files, as text.
  std::string meaning(const std::string& data_text, const std::string& parameter_text) const {
    const md::System system = md::read_data(scratch.write("a.data", data_text), {});
    const md::ForceField field =
        md::force_field_of(system, md::read_commands(scratch.write("a.parm", parameter_text)), {});
    const md::Interactions all = md::interactions_of(system, field, 1);
    std::string shown =
        text(join(system.low, " "), ' ', join(system.high, " "), ' ', join(field.masses, " "), '\n');
    for (const md::Atom& atom : system.atoms)
      shown += text(atom.id, ' ', atom.type, ' ', atom.charge, ' ', join(atom.position, " "), ' ',
                    join(atom.image, " "), '\n');
    for (const auto& numbers : all.pairs.numbers) shown += join(numbers, " ") + '\n';
    return text(shown, join(all.bonds.atoms, " "), ' ', join(all.bonds.coefficients, " "), ' ',
                join(all.pair_exclusions.items, " "));
  }

  std::string error_of(const std::string& data_text, const std::string& parameter_text) const {
    const Error error = failure_of([&] { meaning(data_text, parameter_text); });
    EXPECT_EQ(error.status(), Exit::bad_input);
    return error.what();
  }

  const std::string clean = meaning(data, parameters);
};

TEST_F(LammpsFiles, AtomsAreSortedAndWrapped) {
  EXPECT_THAT(clean,
              HasSubstr("\n7 0 0 10 10 10 0 0 0\n8 1 0 13 10 10 0 0 2\n10 1 -0.5 4.5 2 3 0 0 0\n30 0"));
  EXPECT_THAT(clean, testing::EndsWith("3 2 0 1 5 3.5 1 0 3 2"));
}

TEST_F(LammpsFiles, TheWayAFileIsSavedOrTypedDoesNotMatter) {
  for (const auto& [pattern, replacement] :
       std::vector<std::pair<std::string, std::string>>{{"\n", "\r\n"},
                                                        {" ", "\t  "},
                                                        {"\n", "\n\n   "},
                                                        {"\n$", ""},
                                                        {"\n", " # note\n"},
                                                        {"\\.5\\b", ".50E+0"},
                                                        {" 0\\.", " +."},
                                                        {"\n", std::string(300, ' ') + '\n'}}) {
    EXPECT_EQ(meaning(replaced(data, pattern, replacement), replaced(parameters, pattern, replacement)),
              clean)
        << replacement;
  }
  EXPECT_EQ(meaning(lower_case(data), "\xEF\xBB\xBF" + replaced(parameters, "lj9_6", "LJ9_6")), clean);
  for (const auto& [pattern, replacement] : std::vector<std::pair<std::string, std::string>>{
           {" # full", ""},
           {"# full", "# full/omp"},
           {"# full", "# as I typed them"},
           {"\n\n", "\n"},
           {"two dimers", "9 atoms"},
           {"full\n\n", "full\nid mol type q x y z\n"},
           {"0 20 xlo", "0 0 0 xy xz yz\n0 impropers\n3 extra bond per atom\n0 20 xlo"}}) {
    EXPECT_EQ(meaning(replaced(data, pattern, replacement), parameters), clean) << replacement;
  }
  for (const auto& [pattern, replacement] :
       std::vector<std::pair<std::string, std::string>>{{"lj/sdk", "lj/spica"},
                                                        {"lj/sdk", "cg/cmm"},
                                                        {"long", "long/omp"},
                                                        {"1 2 lj", "2 1 &\n  lj"},
                                                        {"1 2 lj", "1 2* lj"},
                                                        {"^", "pair_coeff * * lj9_6 1 1\n"},
                                                        {"coeff 1 5", "coeff * 5"}}) {
    EXPECT_EQ(meaning(data, replaced(parameters, pattern, replacement)), clean) << replacement;
  }
}

TEST_F(LammpsFiles, EachPairTakesTheLastLineThatCoversIt) {
  constexpr int types = 7;
  const md::System system = md::read_data(
      scratch.write("a.data",
                    replaced(replaced(data, "2 atom types", text(types, " atom types")), "Masses[^A]*", "")),
      {});
  Dice dice(8);
  for (int trial = 0; trial < 50; ++trial) {
    std::string commands =
        "pair_style lj/sdk 9\nbond_style harmonic\nbond_coeff 1 5 3\nmass * 1\npair_coeff 1*2 1*2 lj9_6 99 "
        "1\n";
    std::map<std::pair<int, int>, double> expected{{{1, 1}, 99}, {{1, 2}, 99}, {{2, 2}, 99}};
    for (int line = 1; line <= 4; ++line) {
      const int top = dice.between(1, types), bottom = dice.between(top, types),
                right = dice.between(top, types), left = dice.between(1, right);
      commands += text("pair_coeff ", top, '*', bottom, ' ', left, '*', right, " lj9_6 ", line, " 1\n");
      for (int i = top; i <= bottom; ++i) {
        for (int j = std::max(i, left); j <= right; ++j) expected[{i, j}] = line;
      }
    }
    const auto field = md::force_field_of(system, md::read_commands(scratch.write("a.parm", commands)), {});
    for (int pair = 0; pair < types * types; ++pair) {
      const int i = pair / types, j = pair % types;
      const double wanted = expected[{std::min(i, j) + 1, std::max(i, j) + 1}];
      EXPECT_EQ(field.pair(i, j).value_or(md::PairLaw{}).epsilon, wanted) << commands;
    }
  }
}

TEST_F(LammpsFiles, LabelsAndCoefficientsMayBeInTheDataFile) {
  const std::string labelled = replaced(
      replaced(data, "Masses\n\n1", "Atom Type Labels\n\n1 CM\n2 W\n\nMasses\n\nCM"), "10 1 2", "10 1 W");
  const std::string full = labelled +
                           "\nPairIJ Coeffs # lj/sdk\n\n1 1 lj9_6 0.5 4\nCM W lj9_6 9 9\n2 2 lj12_6 0.75 3 "
                           "7.5\n\nBond Coeffs\n\n1 5 3.5\n";
  EXPECT_EQ(
      meaning(full, parameters.substr(0, parameters.find("pair_coeff")) + "pair_coeff W CM lj12_4 0.25 3.5"),
      clean);
}

TEST_F(LammpsFiles, ASecondPairStyleResetsTheCutOffs) {
  EXPECT_EQ(meaning(data, parameters + "pair_style lj/spica/coul/long 8"),
            meaning(data, replaced(parameters, "9\\.0|7\\.5", "8")));
}

TEST_F(LammpsFiles, MistakesAreNamedWithTheirLines) {
  for (const auto& [pattern, replacement, message] : std::vector<std::array<std::string, 3>>{
           {"4 atoms", "5 atoms", "a.data:22: error: the section 'Atoms' ends after 4 of the 5 rows"},
           {"4 atoms", "400000000 atoms", "ends after 4 of"},
           {"4 atoms", "3 atoms", "a.data:20: error: the section 'Atoms' has more rows"},
           {"2 bonds", "2 impropers", "a.data:3: error: impropers are not supported"},
           {"2 bonds", "2 bonds\n1 0 0 xy xz yz", "a.data:4: error: a tilted box"},
           {"# full", "# sphere", "a.data:15: error: the atom style 'sphere' is not supported"},
           {"# full\n\n30 1 1", "\n\n30 1", "a.data:17: error: 6 columns fit"},
           {"\n7 2", "\n10 2", "a.data:19: error: the atom id 10 is given twice"},
           {"4\\.5", "4,5", "a.data:18: error: a coordinate must be a number, not '4,5'"},
           {"4\\.5", "nan", "a.data:18: error: a coordinate must be a number"},
           {"8 2 2", "8 2 3", "a.data:20: error: there is no atom type 3"},
           {"1 7 8", "1 7 9", "a.data:25: error: there is no atom with the id 9"},
           {"1 7 8", "1 7 7", "a.data:25: error: this bond names atom 7 twice"},
           {"Bonds[\\s\\S]*", "", "promises 2 bonds"},
           {"Masses", "BondBond Coeffs", "a.data:10: error: the section 'BondBond Coeffs' is not supported"},
           {"Masses\n\n1 12.5\n2 20", "Bond Coeffs # morse\n\n1 2 3",
            "a.data:10: error: these coefficients are for 'morse'"},
           {"Masses\n\n1 12.5\n2 20", "", "atom type 1 has no mass"},
           {"\n", "\r", "a.data:1: error: a line ends in a carriage return alone"}}) {
    EXPECT_THAT(error_of(replaced(data, pattern, replacement), parameters), HasSubstr(message));
  }
  for (const auto& [pattern, replacement, message] : std::vector<std::array<std::string, 3>>{
           {"lj/sdk/coul/long", "buck", "a.parm:1: error: pair_style 'buck' is not supported"},
           {"bond_coeff", "bond_coef",
            "a.parm:7: error: the command 'bond_coef' is not supported; did you mean 'bond_coeff'?"},
           {"bond_style harmonic", "kspace_style pppm 1e-5",
            "a.parm:2: error: the command 'kspace_style' is not supported here; see the input's key "
            "'coulomb'"},
           {"lj12_4", "lj12_3", "a.parm:5: error: the form must be"},
           {"pair_coeff 1 2.*", "", "no pair_coeff for the atom types 1 and 2"},
           {"bond_coeff.*", "", "no bond_coeff for type 1"},
           {" 3.5\n$", "\n", "a.parm:7: error: expected 'type K r0'"},
           {"0.0 1.0", "0.0 1.0 dihedral yes",
            "a.parm:3: error: the special_bonds option 'dihedral' is not supported"},
           {"$", "pair_modify tail yes", "a.parm:8: error: 'tail yes' is not supported with the SPICA"}}) {
    EXPECT_THAT(error_of(data, replaced(parameters, pattern, replacement)), HasSubstr(message));
  }
}

TEST_F(LammpsFiles, DamagedFilesAreReadOrRefused) {
  Dice dice(21);
  const Sample sample = chains_in_solvent(dice);
  int refused = 0;
  for (int trial = 0; trial < 900; ++trial) {
    const Error error = failure_of([&] {
      trial % 3 == 0 ? meaning(sample.data(), dice.mutate(sample.parameters))
                     : meaning(dice.mutate(data), parameters);
    });
    EXPECT_THAT(error.status(), testing::AnyOf(Exit::done, Exit::bad_input));
    refused += error.status() == Exit::bad_input ? 1 : 0;
  }
  EXPECT_GT(refused, 500);
}

TEST_F(LammpsFiles, TheInputIsCheckedBeforeAnythingRuns) {
  const std::string melt = read_file("config/md/melt.yaml"), bilayer = read_file("config/md/bilayer.yaml");
  for (const auto& [yaml, assignment, message] : std::vector<std::array<std::string, 3>>{
           {melt, "stages.0.run.barostat={pressure: 1, tau: 1, couple: xy}", "needs a thermostat"},
           {bilayer, "stages.1.run.barostat={pressure: 1, tau: 1}", "couple"},
           {melt, "system.lattice.cells=[1000, 1000, 1000]", "at most 500000000 atoms"},
           {melt, "system.commands.1=pair_coeff 1 1 1.0", "expected 'type type epsilon sigma [cutoff]'"},
           {melt, "stages.0.run.thermostat={temperature: 1 - t/4, tau: 1}", "but must be above 0"},
           {melt, "analysis.rdf=[[1, 2]]", "the system has 1 atom type"},
           {bilayer, "system.build.molecules.0.bonds.0=[1, 1, 18]", "the molecule has 17 beads"}}) {
    const auto attempt = [&, input = yaml, option = assignment] { job_of(md::module(), input, {option}); };
    EXPECT_THAT(failure_of(attempt).what(), HasSubstr(message));
  }
}

}  // namespace
}  // namespace karpos::test
