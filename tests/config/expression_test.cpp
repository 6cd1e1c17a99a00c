#include "config/expression.hpp"

#include <numbers>

#include "support/support.hpp"

namespace karpos::test {
namespace {

Expression compile(const std::string& formula, double width = 3) {
  return {formula, std::make_shared<Constants>(Constants{{"width", width}, {"unused", width}})};
}

TEST(Expression, KnowsThePointAndTheConstants) {
  const Point point{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, 10};
  EXPECT_EQ(compile("x + 10*y + 100*z")(point), 321);
  EXPECT_EQ(compile("i + 10*j + 100*k")(point), 654);
  EXPECT_EQ(compile("dx + 10*dy + 100*dz + 1000*t")(point), 10987);
  EXPECT_EQ(compile("x <= 1 && y != 3 ? width : 0")(point), 3);
}

TEST(Expression, FollowsTheUsualMathematics) {
  EXPECT_EQ(compile("pi")({}), std::numbers::pi);
  EXPECT_EQ(compile("-2^2")({}), -4);
  EXPECT_EQ(compile("2**3^2")({}), 512);
  EXPECT_DOUBLE_EQ(compile("sinc(0) + sinc(pi/2)")({}), 1 + 2 / std::numbers::pi);
  EXPECT_EQ(compile("1/2")({}), 0.5);
  EXPECT_DOUBLE_EQ(compile("log(exp(2)) + log10(100) + floor(-0.5) + ceil(0.5) + erf(0) + sign(-3)")({}), 3);
  EXPECT_DOUBLE_EQ(compile("atan2(1, 0) + max(1, 2) + min(1, 2) + abs(-1)")({}), std::numbers::pi / 2 + 4);
}

TEST(Expression, KnowsWhatItDependsOn) {
  EXPECT_TRUE(compile("2*pi*width").is_constant());
  const Expression wave = compile("sin(j - t)");
  EXPECT_TRUE(wave.varies_along(1) && wave.varies_in_time());
  EXPECT_FALSE(wave.varies_along(0) || wave.varies_along(2));
  EXPECT_FALSE(compile("dx").is_constant() || compile("dx").varies_in_space());
}

TEST(Expression, RefusesWhatWouldBeMisread) {
  for (const char* formula : {"1,5", "x=2", "x = 2 ? 1 : 0", "widht", "sin(", "", "2 3", "_pi", "\"a\""}) {
    EXPECT_THROW(compile(formula), std::invalid_argument) << formula;
  }
  EXPECT_THAT([] { compile("1 + mod(x, 2)"); },
              testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr("'mod' is not a function")));
  EXPECT_THROW(compile(std::string(5000, '(')), std::invalid_argument);
}

TEST(Expression, SignatureFollowsTheValuesOfConstants) {
  EXPECT_EQ(compile("x*width").signature(), compile("x * 3").signature().replace(2, 1, "(3)"));
  EXPECT_NE(compile("x*width", 3).signature(), compile("x*width", 4).signature());
  EXPECT_EQ(compile("x", 3).signature(), compile("x", 4).signature());
}

TEST(Expression, MangledFormulasAreReadOrRefused) {
  Dice dice(2);
  int refused = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    try {
      compile(dice.mutate("x < 0.5 ? sin(2*pi*y/width)^2 : max(t, 1e-3)"))({});
    } catch (const std::invalid_argument&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 500);
  EXPECT_LT(refused, 1500);
}

}  // namespace
}  // namespace karpos::test
