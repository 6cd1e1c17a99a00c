#include "config/formula_parts.hpp"

#include "base/text.hpp"
#include "support/support.hpp"

namespace karpos::test {
namespace {

Expression with_constant_e(const std::string& formula) {
  return {formula, std::make_shared<Constants>(Constants{{"e", 1.5}})};
}

std::string random_formula(Dice& dice, int depth) {
  const std::vector<std::string> leaves{"x", "t", "2e-1", "e", "1.E+1", "sin(t)", "cos(j)", "(t > 0.5)"};
  if (depth == 0) return leaves[dice.between(0, 7)];
  const std::string left = random_formula(dice, depth - 1),
                    right = random_formula(dice, dice.between(0, depth - 1));
  const std::vector<std::string> forms{left + "+" + right,
                                       left + " - " + right,
                                       left + "*" + right,
                                       left + "/(2 + x)",
                                       "(" + left + ")",
                                       "(-" + right + ")",
                                       "(" + left + ")*(" + right + ")",
                                       "(" + left + ")^2",
                                       left + "<" + right};
  return forms[dice.between(0, 8)];
}

TEST(FormulaParts, SeparatedTermsAddUpToTheWhole) {
  Dice dice(75);
  int mixed = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const Expression whole = with_constant_e(random_formula(dice, 3));
    const auto terms = separate(whole);
    if (!terms) continue;
    mixed += whole.varies_in_space() && whole.varies_in_time() ? 1 : 0;
    const Point point{.position = {dice.real(0, 1)}, .index = {0, 2, 0}, .time = dice.real(0, 1)};
    double sum = 0;
    for (const auto& [in_space, in_time] : *terms) {
      EXPECT_FALSE(in_space.varies_in_time() || in_time.varies_in_space()) << whole.formula();
      sum += in_space(point) * in_time(point);
    }
    EXPECT_NEAR(sum, whole(point), 1e-11 * (1 + std::abs(sum))) << whole.formula();
  }
  EXPECT_GT(mixed, 30);
  EXPECT_FALSE(separate(with_constant_e("sin(x - t)")));
  EXPECT_FALSE(separate(with_constant_e("1 / (x + t)")));
}

TEST(FormulaParts, SwitchesAreTheStepsInTimeAlone) {
  std::vector<std::string> found;
  for (const Expression& each :
       switches_in(with_constant_e("x < 1 && (t + 1)*2 >= min(e, 3) ? sign(sin(t)) : max(t < 2, x > t)")))
    found.push_back(each.formula());
  EXPECT_THAT(found, testing::ElementsAre("(t + 1)*2 >= min(e, 3)", "sign(sin(t))", "t < 2"));
}

}  // namespace
}  // namespace karpos::test
