#include <zlib.h>

#include <regex>

#include "micromagnetics/cells_fixture.hpp"
#include "micromagnetics/ovf/reader.hpp"

namespace karpos::test {
namespace {

using OvfParallel = MagnetTest;

const std::string two_vectors =
    "# OOMMF OVF 2.0\n# Segment count: 1\n# Begin: Segment\n# Begin: Header\n# Desc: a: b\n# meshtype: "
    "rectangular\n"
    "# xnodes: 2\n# ynodes: 1\n# znodes: 1\n# valuedim: 3\n# End: Header\n# Begin: Data Text\n"
    "1 2 3\n-4e-1 0.5 6\n# End: Data Text\n# End: Segment\n";

std::vector<double> ovf_values(const Path& file) {
  std::vector<double> values;
  micromagnetics::ovf::Reader(file, {2, 1, 1}).read([&](const auto& /*cell*/, const Triple& value) {
    values.insert(values.end(), value.begin(), value.end());
  });
  return values;
}

std::string edited(const std::string& pattern, const std::string& replacement,
                   const std::string& content = two_vectors) {
  return std::regex_replace(content, std::regex(pattern), replacement);
}

TEST(Ovf, OommfsFilesReadInEveryForm) {
  const Path folder = reference_file("micromagnetics/cases/ovf");
  KARPOS_REQUIRE_REFERENCE(folder)
  std::vector<double> expected;
  for (int cell = 0; cell < 24; ++cell) {
    const int i = cell % 4, j = cell / 4 % 3, k = cell / 12;
    for (const double part : micromagnetics::direction({1.0 + i, -1.0 - j, 0.5 + k}))
      expected.push_back(8e5 * part);
  }
  for (const std::string form : {"1_text", "1_bin4", "1_bin8", "2_text", "2_bin4", "2_bin8"})
    expect_same_field(ovf_values(folder / text("ovf", form, ".omf")), expected,
                      form.ends_with('4') ? 1e-7 : 1e-14);
}

TEST(Ovf, FilesFromTheWildRead) {
  const Path folder = reference_file("micromagnetics/cases/ovf");
  KARPOS_REQUIRE_REFERENCE(folder)
  const auto expect = [&](const std::string& name, double cells, const std::vector<double>& mean) {
    const auto values = ovf_values(folder / name);
    std::vector<double> found(3);
    for (std::size_t at = 0; at < values.size(); ++at) found[at % 3] += values[at] / cells;
    EXPECT_EQ(values.size(), 3 * cells);
    expect_same_field(found, mean, 1e-6);
  };
  expect("mumax-bin4-windows.ovf", 128 * 32, {0.9950371, 0.0995037, 0});
  expect("ovf2-bin8_different-case.ovf", 25 * 25 * 6, {8414.075, -156043.6, 9665.889});
}

TEST(Ovf, SpellingDoesNotMatter) {
  const Scratch scratch;
  const std::vector<double> expected{1, 2, 3, -0.4, 0.5, 6};
  for (const std::string& content :
       {two_vectors, lower_case(two_vectors), edited("\n", "\r\n"), edited("\n", "\r"),
        edited("\n", " \n\n#\n"), edited(" ", " \t "), "\xEF\xBB\xBF" + two_vectors,
        edited("xnodes: 2", "X Nodes:2.0 ## two\n# xstepsize: 0"),
        edited("3\n-4e-1", "+3. ## row\n-4.0E-001"), edited("6\n# End: Data Text\n.*\n", "6# End: Data Text"),
        edited("OOMMF OVF 2.0", "OOMMF: rectangular mesh v1.0\n# valuemultiplier: 2",
               edited("1 2 3\n.*", ".5 1 1.5 -.2 .25 3"))}) {
    EXPECT_EQ(ovf_values(scratch.write("a.ovf", content)), expected) << content;
  }
  gzFile zipped = gzopen((scratch / "a.ovf.gz").c_str(), "wb");
  gzputs(zipped, two_vectors.c_str());
  gzclose(zipped);
  EXPECT_EQ(ovf_values(scratch / "a.ovf.gz"), expected);
}

TEST(Ovf, FaultsAreNamedWithTheirLine) {
  const Scratch scratch;
  for (const auto& [content, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "a.ovf:1: error: this is not an OVF file"},
           {edited("xnodes: 2", "xnodes: 2 0"), ":7: error: 'xnodes' must be a number"},
           {edited("ynodes: 1", "ynodes: 1e18"), ":8: error: 'ynodes' must be a whole number"},
           {edited("# znodes: 1\n", ""), "has no 'znodes'"},
           {edited("valuedim: 3", "valuedim: 1"), ":10: error: 'valuedim' must be 3"},
           {edited("0\\.5", "nan"), ":14: error: expected a finite number; found 'nan'"},
           {edited("0\\.5", "0,5"), ":14: error: expected a finite number"},
           {edited("xnodes: 2", "xnodes: 3"), "the data end after 2 of 3 vectors"},
           {edited("xnodes: 2", "xnodes: 1"), "more than the header's 1 vector"},
           {edited("Data Text", "Data Binary 4"), "check value 1234567"}}) {
    const Error error = failure_of([&, file = scratch.write("a.ovf", content)] { ovf_values(file); });
    EXPECT_EQ(error.status(), Exit::bad_input);
    EXPECT_THAT(error.what(), HasSubstr(message));
  }
}

TEST_F(OvfParallel, WhatIsWrittenReadsBackAndNoDamageGoesUnnoticedOrCrashes) {
  Dice dice(74);
  for (const std::string cells : {"3, 5, 2", "3, 2, 4"}) {
    const Settings set{"mesh.cells=[" + cells + "]", "material.Ms=8e5 + 1e5*k", "demag=false"};
    const Settings carved = set + Settings{twisted_start, "geometry=i != j"};
    const Inspection original(carved);
    for (const std::string form :
         {"1, data: text", "1, data: binary4", "1", "2, data: text", "2, data: binary4", "2"}) {
      simulate(carved + Settings{"output.ovf={version: " + form + "}"});
      const Path file = scratch / "a/final.ovf";
      const Inspection again(set + Settings{"initial.file=" + file.string()});
      expect_same_field(again.fields.at("m"), original.fields.at("m"), form.ends_with('4') ? 1e-7 : 1e-15);
      EXPECT_NEAR(again.row.at("mx"), original.row.at("mx"), 1e-7);
      EXPECT_NEAR(ovf_values(file)[3], 8e5 * original.fields.at("m")[3], 0.1);
      const std::string content = read_file(file);
      EXPECT_TRUE(content == read_file(scratch / "a/fields/step-000000000.ovf"));
      for (int trial = 0; trial < 8 && ranks().size() == 1; ++trial) {
        const std::string cut =
            content.substr(0, dice.between(0, static_cast<int>(content.rfind("# End: Data"))));
        EXPECT_EQ(failure_of([&] { ovf_values(scratch.write("cut.ovf", cut)); }).status(), Exit::bad_input);
        EXPECT_THAT(
            failure_of([&] { ovf_values(scratch.write("changed.ovf", dice.mutate(content))); }).status(),
            testing::AnyOf(Exit::bad_input, Exit::done));
      }
    }
  }
}

TEST_F(OvfParallel, OtherMeshesAreStretchedOnlyIfAsked) {
  const std::string file = scratch.write("a.ovf", edited("1 2 3\n.*", "5 0 0 0 5 0")).string();
  EXPECT_THAT(magnet_errors({"initial.file=" + file}),
              HasSubstr("the file has 2 x 1 x 1 cells, and the mesh 8 x 6 x 4"));
  EXPECT_EQ(Inspection({"initial.stretched_file=" + file}).fields.at("m"),
            Inspection({"initial.m=[i < 4, i >= 4, 0]"}).fields.at("m"));
  const std::string scattered =
      edited("rectangular",
             "irregular\n# pointcount: 2\n# xmin: 0\n# xmax: 4\n# ymin: 0\n# ymax: 1\n# zmin: 0\n# zmax: 1",
             edited("1 2 3\n.*", "3.5 0.5 0.5 0 0 2\n0.5 0.5 0.5 0 7 0"));
  EXPECT_THAT(
      Inspection({"mesh.cells=[4, 1, 1]", "initial.file=" + scratch.write("b.ovf", scattered).string()})
          .fields.at("m"),
      testing::ElementsAre(0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1));
  const std::string stepped = edited("# xmax: 4", "# xmax: 4\n# xstepsize: 2", scattered);
  EXPECT_EQ(Inspection({"mesh.cells=[4, 1, 1]",
                        "initial.stretched_file=" + scratch.write("c.ovf", stepped).string()})
                .fields.at("m"),
            Inspection({"mesh.cells=[4, 1, 1]", "initial.m=[0, i < 2, i >= 2]"}).fields.at("m"));
}

}  // namespace
}  // namespace karpos::test
