#include <regex>

#include "config/yaml.hpp"
#include "hydro/fixture.hpp"

namespace karpos::test {
namespace {

const std::string deck = R"(*clover
state 1 density=0.5 energy=1.0
state 2 density=2.0 energy=4.0 xvel=0.25 geometry=rectangle xmin=1 xmax=3 ymin=0 ymax=2
state 3 density=3.0 energy=1.0 geometry=circle xmin=5 ymin=4 radius=1
xmax=8.0 x_cells=16
ymax=6.0 y_cells=12
end_step=4
*endclover
)";

std::string with(const char* pattern, const char* replacement) {
  return std::regex_replace(deck, std::regex(pattern), replacement);
}

std::string resolved(const std::string& text) { return to_yaml(job_of(hydro::module(), text).resolved()); }

TEST(Deck, AsPeopleWriteItGivesTheCleanInput) {
  for (const std::string& variant :
       {with("\n", "\r\n"), with("=", " "), with("=", "\t= "), with(" ", " , "), with("density", "DENSITY"),
        with("rectangle", "Rectangle"), with("\n", " ! a note\n\n; another\n"),
        "Title: x_cells=3\n" + deck + "x_cells=5\n", with("0\\.5", "5d-1"), with("0\\.5", ".5"),
        with("8\\.0", "8e0"), with("x_cells=", "x_cells=3 x_cells\n"), with(" geometry", " \\\n geometry"),
        with("\n$", ""),
        with("end_step", "profiler_on use_c_kernels tiles_per_chunk 2 2d_tile_decomposition end_step"),
        with("(state 2.*\n)(state 3.*\n)", "$2$1"), with("energy=1.0\n", "energy=1.0 geometry=circle\n")}) {
    EXPECT_EQ(resolved(variant), resolved(deck)) << variant;
  }
}

TEST(Deck, ItsResolvedInputIsYamlForTheSameRun) { EXPECT_EQ(resolved(resolved(deck)), resolved(deck)); }

TEST(Deck, AnyMentionOfZMakesIt3D) {
  const Node input = job_of(hydro::module(), "*clover\nstate 1 density 1 zvel 1\n*endclover").resolved();
  EXPECT_EQ(to_inline_yaml(input["mesh"]), "{cells: [10, 10, 10], size: [100, 100, 100], origin: [0, 0, 0]}");
}

TEST(Deck, MistakesAreNamedWithTheirLine) {
  const std::map<std::string, std::string> causes{
      {with("x_cells", "x_cels"), ":5:10: error: unknown word 'x_cels'"},
      {with(" x_cells", " x\u00A0_cells"), "unknown word 'x<no-break space>_cells'"},
      {with("=16", "=16.5"), ":5:18: error: 'mesh.cells.0' must be an integer"},
      {with("=16", "=1b"), ":5:10: error: 'x_cells' needs a number; found '1b'"},
      {with("=12", "=1"), "2 or 3 axes of 2 cells or more"},
      {with("=12", "=2"), "varies or moves along y"},
      {with("0\\.5", "0,5"), "write decimals with a point"},
      {with("=2.0", "=-2"), ":3:17: error: state 2 needs a density above 0"},
      {with("=4.0", "=-4"), "state 2 has a negative energy"},
      {with("state 3", "state 4"), ":4:1: error: state 4 has no state 3 before it"},
      {with("state 3", "state 2"), ":4:1: error: state 2 is given twice"},
      {with("state.*\n", ""), "the deck has no state"},
      {with("geometry=circle", ""), ":4:1: error: this state needs 'geometry'"},
      {with("circle", "blob"), "unknown geometry 'blob'"},
      {with("xmax=3", ""), ":3:1: error: this state needs 'xmax'"},
      {with(" radius", "\nradius"), "it belongs on the line of its state"},
      {with("8\\.0", "-1"), ":5:6: error: 'xmax' must be above 'xmin'"},
      {with("end_step=4", "test_problem 9"), "no such test problem"},
      {with("\\*endclover", ""), "has no '*endclover'"}};
  for (const auto& [text, cause] : causes) EXPECT_THAT(hydro_errors(text), HasSubstr(cause)) << text;
}

TEST(Deck, AStateThatPaintsNothingDrawsAWarning) {
  EXPECT_THAT(job_of(hydro::module(), deck).warnings(), testing::IsEmpty());
  for (const std::string& text :
       {with("radius=1", "radius=0.1"), with("xmin=1 xmax=3", "xmin=8 xmax=9"), with("circle", "point")}) {
    EXPECT_THAT(job_of(hydro::module(), text).warnings(), testing::ElementsAre(HasSubstr("paints no cell")))
        << text;
  }
}

TEST(Deck, MangledOnesAreReadOrRefusedByLine) {
  Dice dice(19);
  int accepted = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    const std::string mangled = dice.mutate(deck);
    const Error error = failure_of([&] { resolved(mangled); });
    accepted += error.status() == Exit::done ? 1 : 0;
    if (error.status() != Exit::done) {
      ASSERT_THAT(error.what(), testing::StartsWith("test.yaml:")) << mangled;
    }
  }
  EXPECT_GT(accepted, 10);
}

using DeckRun = HydroFixture;

TEST_F(DeckRun, FrequenciesSetTheSummariesAndSnapshots) {
  simulate(with("end_step=4", "end_step=7 summary_frequency=3 visit_frequency=5"));
  EXPECT_THAT(series("step"), testing::ElementsAre(0, 3, 6, 7));
  EXPECT_EQ(Folder{folder}.list_snapshots().size(), 3);
  EXPECT_EQ(final_field("velocity", "PointData").size(), 17 * 13 * 3);
  EXPECT_THAT(read_file(folder / "run.log"), HasSubstr("      0  0.00000000e+00  4.80000000e+01"));
}

}  // namespace
}  // namespace karpos::test
