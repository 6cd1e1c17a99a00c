#include "base/text.hpp"

#include "support/support.hpp"

namespace karpos::test {

TEST(Text, ReadsNumbersAsPeopleTypeThem) {
  for (const char* word : {"0.5", ".5", "+0.5", "5e-1", "5E-1", "5.e-1", "5d-1", "0.05D+1", "00.50"}) {
    EXPECT_EQ(parse_real(word), 0.5) << word;
  }
  for (const char* word : {"", "+", "+-1", "1,5", "1 5", "nan", "inf", "1e999", "0x10", "1_000", "d", "1e"}) {
    EXPECT_FALSE(parse_real(word)) << word;
  }
}

TEST(Text, IntegersAreDecimalAndExact) {
  EXPECT_EQ(parse_integer("010"), 10);
  EXPECT_EQ(parse_integer("1e6"), 1000000);
  EXPECT_EQ(parse_integer("9007199254740993"), 9007199254740993);
  for (const char* word : {"1.5", "1e30", "9223372036854775808"}) EXPECT_FALSE(parse_integer(word)) << word;
}

TEST(Text, ExactDigitsReadBack) {
  Dice dice(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const double value = dice.normal() * std::pow(10, dice.between(-300, 300));
    ASSERT_EQ(parse_real(exact_digits(value)), value);
  }
}

TEST(Text, SuggestsOnlyNearWords) {
  const std::vector<std::string> words{"temperature", "damping", "Ms", "steps"};
  EXPECT_EQ(closest_word("dampng", words), "damping");
  EXPECT_EQ(closest_word("setps", words), "steps");
  EXPECT_EQ(closest_word("temp", words), "temperature");
  EXPECT_EQ(closest_word("ms", words), "Ms");
  EXPECT_FALSE(closest_word("colour", words));
}

}  // namespace karpos::test
