#include <zlib.h>

#include <iomanip>

#include "solvers/market/read.hpp"
#include "solvers/market/write.hpp"
#include "solvers/systems.hpp"

namespace karpos::test {
namespace {

namespace market = solvers::market;
using Complex = std::complex<double>;
using Numbers = std::vector<Complex>;

const std::string general = "%%MatrixMarket matrix coordinate real general\n";

class MarketParallel : public testing::Test {
 protected:
  /// The entries, column after column.
  Numbers read(const std::string& content) const {
    const Path file = scratch.write("a.mtx", content);
    market::Header header;
    ranks().together([&] { header = market::read_header(file); });
    if (1.0 * header.rows * header.columns > 1e7 || header.rows > 1e7) return {};
    const auto rows = Partition::even(ranks(), header.rows);
    return whole_of(market::read_columns<Complex>(file, rows), rows, header.columns);
  }

  std::string gzipped(const std::string& content) const {
    ranks().on_root([&] {
      gzFile file = gzopen((scratch / "packed").c_str(), "wb");
      gzwrite(file, content.data(), content.size());
      gzclose(file);
    });
    return read_file(scratch / "packed");
  }

  Scratch scratch;
};

TEST_F(MarketParallel, ReadsEveryKindOfBanner) {
  const std::map<std::string, Numbers> files{
      {"matrix coordinate integer general\n2 2 3\n2 1 4\n1 2 7\n2 1 -1", {0, 3, 7, 0}},
      {"matrix coordinate pattern symmetric\n2 2 2\n1 1\n1 2\n", {1, 1, 1, 0}},
      {"matrix coordinate double skew-symmetric\n2 2 2\n2 1 3\n1 1 0\n", {0, 3, -3, 0}},
      {"matrix coordinate real hermitian\n2 2 1\n2 1 3\n", {0, 3, 3, 0}},
      {"matrix coordinate complex hermitian\n2 2 1\n2 1 3 4\n", {0, {3, 4}, {3, -4}, 0}},
      {"matrix coordinate complex symmetric\n2 2 1\n2 1 3 4\n", {0, {3, 4}, {3, 4}, 0}},
      {"matrix array real general\n2 3\n1\n2\n0\n4\n5\n6\n", {1, 2, 0, 4, 5, 6}},
      {"matrix array real symmetric\n3 3\n1\n2\n3\n4\n5\n6\n", {1, 2, 3, 2, 4, 5, 3, 5, 6}},
      {"matrix array real skew-symmetric\n3 3\n1\n2\n3\n", {0, 1, 2, -1, 0, 3, -2, -3, 0}},
      {"vector array complex general\n2\n1 2\n3 4\n", {{1, 2}, {3, 4}}},
      {"vector coordinate real\n3 1\n2 5\n", {0, 5, 0}}};
  for (const auto& [rest, numbers] : files) EXPECT_EQ(read("%%MatrixMarket " + rest), numbers) << rest;
}

TEST_F(MarketParallel, ReadsEverySpellingOfANumber) {
  EXPECT_EQ(read("%%MatrixMarket matrix array real general\n10 "
                 "1\n12.\n.5\n-.5\n+3\n1e5\n1.0E+05\n1.0D+05\n1d5\n1.0-100\n1e-400"),
            (Numbers{12, 0.5, -0.5, 3, 1e5, 1e5, 1e5, 1e5, 1e-100, 0}));
}

TEST_F(MarketParallel, AnyLayoutGivesTheSameMatrix) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    Dice dice(seed);
    const auto pick = [&](const std::vector<std::string>& all) {
      return all[dice.between(0, all.size() - 1)];
    };
    const std::string end = pick({"\n", "\r\n"}), gap = pick({" ", "\t", "  \t "});
    const auto line = [&](const std::vector<std::string>& words) {
      const std::string skipped = pick({"", " ", "% 1 2 3", "%%GraphBLAS" + std::string(3000, 'x')});
      return text(dice.coin() ? "" : skipped + end, pick({"", gap}), join(words, gap), pick({"", gap}), end);
    };
    // One file spans several of the reader's blocks.
    const int size = dice.between(1, 30), entries = seed == 0 ? 12'000 : dice.between(0, 80);
    std::string content =
        text(pick({"", "\xEF\xBB\xBF", "  "}), pick({"%%MatrixMarket", "%MATRIXMARKET"}), gap,
             pick({"matrix coordinate real general", "Matrix\tCOORDINATE  Real General "}), end,
             line({text(size), text(size), text(entries)}));
    Numbers expected(size * size);
    for (int entry = 0; entry < entries; ++entry) {
      const int row = dice.between(1, size), column = dice.between(1, size), quarters = dice.between(-99, 99);
      expected[(column - 1) * size + row - 1] += quarters / 4.0;
      content += line(
          {pick({"", "+", "00"}) + text(row), text(column),
           pick({text(quarters / 4.0), text(std::showpos, 25 * quarters, pick({"e-2", "D-02", ".E-002"}))})});
    }
    if (dice.coin()) content.resize(content.size() - end.size());
    EXPECT_EQ(read(dice.coin() ? gzipped(content) : content), expected) << seed;
  }
}

TEST_F(MarketParallel, RefusesABrokenFileWithItsLine) {
  const std::string symmetric = "%%MatrixMarket matrix coordinate real symmetric\n";
  const std::vector<std::tuple<std::string, int, std::string>> files{
      {"", 1, "empty"},
      {"2 2 1\n1 1 1\n", 1, "expected a banner"},
      {"BZh91AY&SY", 1, "bzip2"},
      {std::string("a.mtx").append(252, '\0') + "ustar  " + std::string(300, '\0'), 1, "tar archive"},
      {"A title\n   12   3   4   5\nRUA     5     5    13\n", 1, "Harwell-Boeing"},
      {"%%MatrixMarket matrix coordinate quaternion general\n", 1, "unknown field 'quaternion'"},
      {"%%MatrixMarket matrix array pattern general\n", 1, "cannot be a pattern"},
      {"%%MatrixMarket matrix array real general\r1 1\r1\r", 1, "CR alone"},
      {general + "% only this\n", 2, "before the size line"},
      {general + "2 2\n", 2, "rows columns entries"},
      {general + "3000000000 2 1\n1 1 1\n", 2, "past the limit"},
      {general + "2 2 1000000000000\n1 1 1\n", 2, "too few entries"},
      {general + "2 2 2\n\n1 1 1\n", 4, "too few entries"},
      {general + "2 2 1\n1 1 1\n2 2 1\n", 4, "too many entries"},
      {general + "2 2 2\n1 1 1\n0 1 1\n", 4, "row 0 is out of range"},
      {general + "2 2 1\n1 3 1\n", 3, "column 3 is out of range"},
      {general + "2 2 1\n1 1\n", 3, "value is missing"},
      {general + "2 2 1\n1 1 1 0\n", 3, "extra value"},
      {general + "2 2 1\n1 1 NaN\n", 3, "finite"},
      {general + "2 2 1\n1 1 1e999\n", 3, "finite"},
      {general + "2 2 1\n1 1 1,5\n", 3, "'1,5'"},
      {symmetric + "2 3 0\n", 2, "must be square"},
      {symmetric + "2 2 3\n2 1 1\n1 1 1\n1 2 1\n", 5, "mirror image"},
      {"%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n1 1 1\n", 3, "zero on the diagonal"}};
  for (const auto& file : files) {
    const Error error = failure_of([&] { read(std::get<0>(file)); });
    EXPECT_EQ(error.status(), Exit::bad_input) << std::get<0>(file);
    EXPECT_THAT(error.what(), testing::AllOf(HasSubstr(text("a.mtx:", std::get<1>(file), ':')),
                                             HasSubstr(std::get<2>(file))));
  }
  const std::string packed = gzipped(general + "1 1 1\n1 1 1.25\n");
  for (const int lost : {1, 9, 20}) {
    EXPECT_THAT(failure_of([&] { read(packed.substr(0, packed.size() - lost)); }).what(),
                testing::AllOf(HasSubstr("a.mtx:"), HasSubstr("gzip")));
  }
}

TEST_F(MarketParallel, ADamagedFileIsReadOrRefusedByName) {
  Dice dice(7);
  int refused = 0;
  for (int trial = 0; trial < 400; ++trial) {
    const std::string content =
        dice.mutate(dice.coin() ? "%%MatrixMarket matrix coordinate complex hermitian\n% a comment\n3 3 3\n1 "
                                  "1 2.5 0\n3 1 1d2 -4\n2 2 7 0\n"
                                : "%%MatrixMarket matrix array real symmetric\n2 2\n1.5\n-2e3\n4\n");
    const Error error = failure_of([&] { read(content); });
    if (error.status() == Exit::done) continue;
    ++refused;
    EXPECT_EQ(error.status(), Exit::bad_input) << content;
    EXPECT_THAT(error.what(), HasSubstr("a.mtx:"));
  }
  EXPECT_GT(refused, 200);
}

TEST_F(MarketParallel, WhatIsWrittenReadsBackExactly) {
  Dice dice(5);
  Numbers numbers(3 * 17);
  for (Complex& number : numbers)
    number = {dice.normal() * std::pow(10, dice.between(-310, 300)), dice.normal()};
  const auto rows = Partition::even(ranks(), 17);
  market::write_columns<Complex>(scratch / "x.mtx", share_of(numbers, rows), 3, rows);
  EXPECT_EQ(read(read_file(scratch / "x.mtx")), numbers);
}

}  // namespace
}  // namespace karpos::test
