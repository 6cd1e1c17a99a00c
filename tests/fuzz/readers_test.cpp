#include "fuzz/readers.hpp"

#include "support/support.hpp"

namespace karpos::test {
namespace {

class Samples : public testing::TestWithParam<Reader> {
 protected:
  std::map<std::string, std::string> samples = read_tree("tests/fuzz/seeds/" + GetParam().name);
};

// Each input that has shown a fault is kept among the samples.
TEST_P(Samples, AreReadAlikeHoweverSavedOrElseRefused) {
  for (const auto& [name, content] : samples) {
    SCOPED_TRACE(name);
    if (name.starts_with("bad-")) {
      EXPECT_FALSE(GetParam().try_out(content));
    } else {
      EXPECT_TRUE(GetParam().try_out(content))
          << failure_of([&, &kept = content] { GetParam().meaning(kept); }).what();
    }
  }
}

TEST_P(Samples, MangledOrCutShortTheyAreReadOrRefused) {
  Dice dice(29);
  std::erase_if(samples, [](const auto& sample) { return sample.first.starts_with("bad-"); });
  constexpr int trials = 300;
  int refused = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const std::string& sample = std::next(samples.begin(), trial % std::ssize(samples))->second;
    const int cut = dice.between(0, static_cast<int>(sample.size()));
    const std::string content =
        dice.between(0, 3) == 0   ? with_extreme_number(sample, dice.between(0, 1 << 30))
        : dice.between(0, 4) == 0 ? sample.substr(0, cut)
                                  : dice.mutate(sample.substr(0, cut)) + sample.substr(cut);
    SCOPED_TRACE(testing::PrintToString(content));
    refused += GetParam().try_out(content) ? 0 : 1;
  }
  EXPECT_THAT(refused, testing::AllOf(testing::Gt(trials / 3), testing::Lt(trials)));
}

INSTANTIATE_TEST_SUITE_P(Readers, Samples, testing::ValuesIn(all_readers()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace karpos::test
