#include "run/time_average.hpp"

#include "support/support.hpp"

namespace karpos::test {

TEST(TimeAverage, DividesByTheNumberOfSamples) {
  TimeAverage average;
  for (const double sample : {1, 2, 6}) average.add(sample);
  EXPECT_EQ(average.samples(), 3);
  EXPECT_DOUBLE_EQ(average.mean(), 3);
  EXPECT_DOUBLE_EQ(average.standard_error(), std::sqrt(7.0 / 3));
}

TEST(TimeAverage, ErrorAllowsForCorrelation) {
  // For x' = memory x + noise of unit variance, the mean of n samples has the error 1 / ((1 - memory)
  // sqrt(n)).
  Dice dice(13);
  constexpr int samples = 400000;
  for (const double memory : {0.0, 0.9, 0.99}) {
    TimeAverage average;
    double value = 0;
    for (int sample = 0; sample < samples; ++sample) average.add(value = memory * value + dice.normal());
    EXPECT_NEAR(average.standard_error() * (1 - memory) * std::sqrt(samples), 1, 0.2) << memory;
  }
}

TEST(TimeAverage, AConstantHasNoError) {
  TimeAverage average;
  for (int sample = 0; sample < 100; ++sample) average.add(0.3);
  EXPECT_EQ(average.standard_error(), 0);
}

}  // namespace karpos::test
