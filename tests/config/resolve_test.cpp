#include "config/resolve.hpp"

#include <regex>

#include "base/text.hpp"
#include "config/explain.hpp"
#include "config/yaml.hpp"
#include "support/support.hpp"

namespace karpos::test {
namespace {

const Key schema = Key::section(
    "", "",
    {Key::dictionary("constants", "names", Key::real("", "")),
     Key::section("material", "stuff",
                  {Key::real("damping", "Gilbert damping").at_least(0).required(),
                   Key::real("A", "stiffness").in("J/m").above(0),
                   Key::choice("preset", "element", {"cobalt", "iron"}).defaults_to("iron")}),
     Key::integer("nodes", "counts").at_least(1).list(3), Key::flag("noisy", "noise").defaults_to("false"),
     Key::one_of("field", "applied", {Key::expression("H", "strength").list(2), Key::schedule("B", "flux")}),
     Key::file("data", "a file")});

const std::string sample = R"(constants: {n: 4, half: n / 8}
material:
  damping: 0.5
  preset: cobalt
nodes: [10, n, 1]
noisy: true
field: {H: ["x < half ? 1 : 0", 2]}
)";

Node read(const std::shared_ptr<const Source>& source) {
  Diagnostics diagnostics;
  Node resolved = resolve(schema, parse_yaml(source, diagnostics), diagnostics);
  diagnostics.throw_errors();
  return resolved;
}

Node read(const std::string& yaml) { return read(std::make_shared<Source>(Source{"in.yaml", yaml, "/"})); }

std::string errors_in(const std::string& yaml) {
  return failure_of([&] { read(yaml); }).what();
}

TEST(Resolve, GivesTypedValuesAndDefaults) {
  const Node input = read(sample);
  EXPECT_EQ(input["material.damping"].real(), 0.5);
  EXPECT_EQ(input["nodes.1"].integer(), 4);
  EXPECT_TRUE(input["noisy"].flag());
  EXPECT_EQ(input["field.H.0"].expression()({.position = {0.4, 0, 0}}), 1);
  EXPECT_FALSE(input.has("material.A"));
  EXPECT_EQ(read("material: {damping: 0}")["material.preset"].text, "iron");
}

TEST(Resolve, PointsAtAMisspeltKey) {
  EXPECT_EQ(errors_in("material:\n  dampng: 0.02\n"), R"(in.yaml:2:3: error: unknown key 'material.dampng'
    2 |   dampng: 0.02
      |   ^~~~~~
  did you mean 'damping'? (Gilbert damping; a number, 0 or more)
1 error; nothing was run.)");
}

TEST(Resolve, ReportsEveryErrorInOnePass) {
  const std::string report = errors_in(R"(material: {damping: -1, preset: cobolt}
nodes: [1.5, 2, three]
noisy: maybe
noisy: true
field: {H: [0, 0], B: 1}
data: nowhere.txt
)");
  for (const char* part :
       {"1:21: error: 'material.damping' must be a number, 0 or more", "did you mean 'cobalt'?",
        "2:9: error: 'nodes.0' must be an integer", "'three' is not defined", "3:8: error: 'noisy'",
        "4:1: error: repeated key 'noisy'", "5:20: error: 'field' takes only one of H, B",
        "6:7: error: 'data': there is no file", "8 errors"}) {
    EXPECT_THAT(report, HasSubstr(part));
  }
}

TEST(Resolve, NamesWhyAValueIsRefused) {
  const std::map<std::string, std::string> causes{
      {"material: {damping: .nan}", "must be a number"},
      {"material: {damping: 1/0}", "it comes to inf"},
      {"material:\n  damping: 0,5", "write decimals with a point"},
      {"material: {damping: 0,5}", "write decimals with a point"},
      {"material: {damping: x}", "cannot depend on the mesh"},
      {"material: {damping:1}", "a space after the colon"},
      {"material:\n  damping:", "found no value"},
      {"material: {A: 1}", "missing key 'material.damping'"},
      {"material: {damping: 0, a: 1}", "did you mean 'A'?"},
      {"material: {damping: 0, A: 0}", "above 0"},
      {"material: 3", "must be a map"},
      {"nodes: [1, 2]", "found a list of 2"},
      {"field: {}", "needs one of H, B"},
      {"field: {B: x}", "cannot vary in space"},
      {"constants: {pi: 3}", "cannot name a constant"},
      {"constants: {a: b, b: 1}", "'b' is not defined"},
      {"nodes: [1, 2", "broken YAML"},
      {"noisy: true\n---\nnoisy: false", "second document"}};
  for (const auto& [yaml, cause] : causes) EXPECT_THAT(errors_in(yaml), HasSubstr(cause)) << yaml;
}

TEST(Resolve, FilesAsPeopleSaveThemGiveTheCleanResult) {
  const Scratch scratch;
  const auto with = [](const char* pattern, const char* replacement) {
    return std::regex_replace(sample, std::regex(pattern), replacement);
  };
  for (const std::string& variant :
       {with("\n", "\r\n"), "\xEF\xBB\xBF" + sample, with("\n", "  \n\n"), "---\n" + sample + "...\n",
        with("\n$", ""), with("0\\.5", "+5.E-1"), with("0\\.5", "'5d-1'"), with("\\[10", "[010"),
        with("\\[10", "[1e1"), with("cobalt", "Cobalt"), with("true", "YES"), with("material", "MATERIAL"),
        with("  damping: 0.5", "  <<: {damping: 0.5, preset: iron}")}) {
    EXPECT_EQ(to_yaml(read(read_source(scratch.write("in.yaml", variant), 1000))), to_yaml(read(sample)))
        << variant;
  }
}

TEST(Resolve, PathsStartAtTheFile) {
  const Scratch scratch;
  const Path data = scratch.write("a b/data: #1.txt", "");
  const Node input = read(read_source(scratch.write("a b/c/in.yaml", "data: '../data: #1.txt'"), 1000));
  EXPECT_EQ(input["data"].file(), data);
  EXPECT_EQ(read(to_yaml(input))["data"].file(), data);
}

TEST(Resolve, RefusesInputPastItsLimits) {
  EXPECT_THAT(errors_in("a: " + std::string(100000, '[')), HasSubstr("nested deeper"));
  std::string bomb = "a0: &a0 [1, 1, 1, 1]\n";
  for (int level = 1; level < 30; ++level)
    bomb += text('a', level, ": &a", level, " [*a", level - 1, ", *a", level - 1, "]\n");
  EXPECT_THAT(errors_in(bomb), HasSubstr("more than the limit"));
  EXPECT_THAT(errors_in("a: &a [*a]"), HasSubstr("alias"));
  EXPECT_THAT(failure_of([] { read_source("/dev/zero", 1000); }).what(), HasSubstr("larger than the limit"));
}

TEST(Resolve, MangledInputIsRefusedByLineOrResolvesToAFixedPoint) {
  Dice dice(3);
  int accepted = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    const std::string mangled = dice.mutate(sample);
    std::string once;
    const Error error = failure_of([&] { once = to_yaml(read(mangled)); });
    if (error.status() == Exit::done) {
      ++accepted;
      ASSERT_EQ(to_yaml(read(once)), once) << mangled;
    } else {
      ASSERT_EQ(error.status(), Exit::bad_input);
      ASSERT_THAT(error.what(), testing::StartsWith("in.yaml:")) << mangled;
    }
  }
  EXPECT_GT(accepted, 20);
}

TEST(Explain, DescribesKeysFromTheSchema) {
  EXPECT_EQ(explain(schema, "material.A"), "material.A: stiffness\n    a number above 0; in J/m\n");
  EXPECT_THAT(explain(schema, ""), HasSubstr("one of cobalt, iron; default iron"));
  EXPECT_THAT(failure_of([] { explain(schema, "material.dampin"); }).what(),
              HasSubstr("did you mean 'damping'?"));
}

}  // namespace
}  // namespace karpos::test
