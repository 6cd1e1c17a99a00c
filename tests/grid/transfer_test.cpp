#include "grid/transfer.hpp"

#include "base/text.hpp"
#include "grid/moving_pattern.hpp"
#include "io/hdf5.hpp"
#include "support/support.hpp"

namespace karpos::test {
namespace {

Node formula(const std::string& words) {
  Node node = Node::scalar(words);
  node.value = std::make_shared<const Expression>(words, std::make_shared<Constants>());
  return node;
}

struct Sampled {
  Mesh mesh;
  Field<double> field;

  Sampled(const Extent& points, const std::vector<std::string>& formulas)
      : mesh{Block::of(points, {}, ranks().rank(), ranks().size()), {10, 20, 30}, {1, 2, 3}},
        field("field",
              Layout::of<double>(mesh.block.extent(), static_cast<int>(formulas.size()), {1, 2, 0})) {
    ranks().together([&] {
      for (int component = 0; component < field.components; ++component)
        sample(formula(formulas[component]), 7, 1, mesh, field, component);
    });
  }
};

/// With few brackets, so that the order of operations matters.
std::string random_mix(Dice& dice, int depth) {
  const auto any_of = [&](const std::vector<std::string>& words) {
    return words[dice.between(0, std::ssize(words) - 1)];
  };
  if (depth == 0) return any_of({"i", "t", "t", "2e-1", "(y/9)", "k", "1.E+0", "(i*j)", "dx"});
  const std::string a = random_mix(dice, depth - 1), b = random_mix(dice, dice.between(0, depth - 1));
  const std::string small = "tanh(" + a + ")";
  return any_of({a + any_of({"+", " - ", "*", "*-", "*+"}) + b, a + any_of({"+", "-", "*"}) + b,
                 a + any_of({"/1.7", "/(1 + t)"}),
                 any_of({"i", "j", "k"}) + any_of({"<", "<=", ">", ">=", "==", "!=", "&&", "||"}) +
                     "t - 2*i < j ? " + a + ':' + b,
                 any_of({"sin", "cos", "sinc", "abs", "atan", "", "(0-1)*", "1*-"}) + '(' + a + ')',
                 any_of({"exp", "sqrt", "ln", "log"}) + "(2 + " + small + ')',
                 any_of({"min(", "max(k, ", "max("}) + a + ", " + b + ')',
                 "(-" + small + any_of({"^2", "**3", "^2^j"}) + ')', "2^-" + small});
}

TEST(TransferParallel, AMovingPatternMatchesTheHostsValues) {
  Dice dice(31);
  int on_device = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const std::string words = trial == 0 ? "i > 0 ? t * ln(i) : 0" : random_mix(dice, 3);
    SCOPED_TRACE(words);
    const Sampled sampled({11, 4, 3}, {words, "0"});
    on_device += Recipe::of(formula(words).expression()).value_or(Recipe{}).steps.size() > 4 ? 1 : 0;
    MovingPattern(formula(words), sampled.mesh).sample(7, 1, sampled.field, 1);
    const Array array = as_array("u", sampled.field, sampled.mesh.block);
    std::vector<double> both(array.owned.size());
    if (!both.empty()) array.get(array.owned, both);
    for (std::size_t at = 0; at < both.size(); at += 2)
      EXPECT_NEAR(both[at + 1], both[at], 1e-10 * (1 + std::abs(both[at])));
  }
  EXPECT_GT(on_device, 80);
}

TEST(Transfer, AMovingPatternNamesWhereItIsNotFinite) {
  const Sampled sampled({9, 2, 1}, {"0"});
  const MovingPattern pattern(formula("1 / (i - t)"), sampled.mesh);
  pattern.sample(0.5, 1, sampled.field, 0);
  EXPECT_THAT([&] { pattern.sample(4, 1, sampled.field, 0); },
              testing::ThrowsMessage<Error>(HasSubstr("(4, 0, 0), t = 4")));
}

TEST(TransferParallel, ExpressionsReachAFileByGlobalIndex) {
  const Scratch scratch;
  const Sampled sampled({131, 50, 29}, {"i + 131*(j + 50*k)", "y + t", "5"});
  Hdf5File::create(scratch / "a.h5", ranks(), false, [&](Hdf5File& file) {
    file.write("/", as_array("u", sampled.field, sampled.mesh.block));
  });

  const Shape shape{29, 50, 131, 3};
  std::vector<double> whole;
  const Hdf5File file(scratch / "a.h5", {});
  EXPECT_EQ(file.shape("/", "u"), shape);
  file.read("/", {.name = "u",
                  .shape = shape,
                  .owned = {{0, 0, 0, 0}, shape},
                  .set = [&](const Box& /*piece*/, auto values) {
                    whole.insert(whole.end(), values.begin(), values.end());
                  }});
  std::vector<double> expected;
  for (int point = 0; point < 131 * 50 * 29; ++point) {
    const int j = point / 131 % 50;
    expected.insert(expected.end(), {1.0 * point, 27.0 + 2 * j, 5});
  }
  EXPECT_TRUE(whole == expected);
}

TEST(TransferParallel, AnExpressionThatIsNotFiniteNamesItsPoint) {
  const Error error = failure_of([] { const Sampled sampled({9, 2, 2}, {"1/(i - 8)"}); });
  EXPECT_EQ(error.status(), Exit::bad_input);
  EXPECT_THAT(error.what(), HasSubstr("not finite at (i, j, k) = (8, 0, 0)"));
}

TEST(TransferParallel, APictureIsTheThinnedMiddlePlane) {
  const Sampled sampled({2500, 3, 4}, {"i + 1e4*j + 1e5*k"});
  const Picture picture = middle_plane("u", sampled.field, 0, sampled.mesh, ranks());
  std::vector<double> expected;
  for (int k = 0; k < 4; ++k) {
    for (int i = 0; i < 2500; i += 3) expected.push_back(i + 1e4 + 1e5 * k);
  }
  EXPECT_EQ(picture.width, 834);
  EXPECT_TRUE(picture.values == expected);
}

}  // namespace
}  // namespace karpos::test
