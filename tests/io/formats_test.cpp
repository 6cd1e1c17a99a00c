#include <png.h>
#include <yaml-cpp/binary.h>

#include <algorithm>

#include "io/array.hpp"
#include "io/csv.hpp"
#include "io/html.hpp"
#include "support/support.hpp"

namespace karpos::test {

TEST(Csv, TextStaysText) {
  EXPECT_EQ(csv_line({"plain", "a,b", "say \"x\"", "=1+1", "-2", "-x", "@y"}),
            "plain,\"a,b\",\"say \"\"x\"\"\",'=1+1,-2,'-x,'@y\n");
}

TEST(Csv, NumbersReadBackExactly) {
  EXPECT_EQ(csv_lines(std::vector{100000.0, 1e-14, -0.1, 1e300}, 2), "100000,1e-14\n-0.1,1e+300\n");
  Dice dice(4);
  std::vector<double> values(300);
  std::generate(values.begin(), values.end(),
                [&] { return dice.normal() * std::pow(10, dice.between(-20, 20)); });
  const Scratch scratch;
  EXPECT_EQ(read_csv_columns(scratch.write("a.csv", "a\n" + csv_lines(values, 1)), 1000).front(), values);
}

TEST(Csv, ThinningKeepsPeaksAndOrder) {
  std::vector<double> values;
  for (int row = 0; row < 50000; ++row)
    values.insert(values.end(), {1.0 * row, row == 31234 ? 99 : std::sin(row)});
  const Scratch scratch;
  const auto columns = read_csv_columns(scratch.write("a.csv", "a,b\n" + csv_lines(values, 2)), 500);
  EXPECT_LE(columns[0].size(), 510);
  EXPECT_TRUE(std::is_sorted(columns[0].begin(), columns[0].end()));
  EXPECT_EQ(columns[0].back(), 49999);
  EXPECT_THAT(columns[1], testing::Contains(99));
}

TEST(Html, TextStaysText) {
  const std::string typed = "<script>\"&";
  const std::string page =
      html::page(typed, typed,
                 html::heading(typed) + html::preformatted(typed) + html::table({{typed}, {typed}}, {typed}) +
                     html::figures({{{typed, typed, typed, {{typed, {0, 1}, {0, 1}}}, {{0.5, typed}}}},
                                    {{typed, 1, 1, {0}}}}));
  EXPECT_THAT(page, Not(HasSubstr("<script")));
  EXPECT_THAT(page, HasSubstr("&#60;script&#62;&#34;&#38;"));
}

/// Red, green and blue of each pixel, from the top.
std::vector<int> colours_of(const Picture& picture) {
  const std::string markup = html::picture(picture);
  const auto start = markup.find("base64,") + 7;
  const auto bytes = YAML::DecodeBase64(markup.substr(start, markup.find('"', start) - start));
  png_image image{.version = PNG_IMAGE_VERSION};
  EXPECT_TRUE(png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()));
  image.format = PNG_FORMAT_RGB;
  std::vector<unsigned char> colours(PNG_IMAGE_SIZE(image));
  EXPECT_TRUE(png_image_finish_read(&image, nullptr, colours.data(), 0, nullptr));
  return {colours.begin(), colours.end()};
}

TEST(Html, PicturesShowTheScaleFromTheBottomUp) {
  EXPECT_THAT(colours_of({.width = 2, .height = 2, .values = {-1, 0, 7, NAN}, .lowest = -1, .highest = 1}),
              testing::ElementsAre(165, 22, 40, 33, 76, 150, 33, 76, 150, 246, 246, 246));
  const double sine = std::sqrt(0.75);
  EXPECT_THAT(colours_of({.width = 5,
                          .height = 1,
                          .values = {1, 0, 0, -0.5, sine, 0, -0.5, -sine, 0, -1, 0, 0, 0, 0, -1},
                          .shows_directions = true}),
              testing::ElementsAre(255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 255, 255, 0, 0, 0));
}

TEST(Html, PlotsSurviveFlatEmptyAndBrokenCurves) {
  for (const auto& y :
       std::vector<std::vector<double>>{{}, {0, 0}, {5, 5}, {1, 1 + 1e-15}, {NAN, 1}, {1e-320, 0}}) {
    const std::string svg = html::plot({.curves = {{.x = y, .y = y}}});
    EXPECT_THAT(svg, Not(testing::ContainsRegex("nan|inf")));
    EXPECT_THAT(svg, HasSubstr("</svg>"));
  }
}

TEST(Box, PiecesCoverItOnceAndInOrder) {
  Dice dice(5);
  for (int trial = 0; trial < 200; ++trial) {
    const Box box{{0, 0, 0}, {dice.between(0, 6), dice.between(1, 6), dice.between(1, 30)}};
    const int limit = dice.between(1, 100);
    std::int64_t covered = 0;
    for (const Box& piece : box.pieces(limit)) {
      ASSERT_LE(piece.size(), limit);
      ASSERT_EQ((piece.first[0] * box.count[1] + piece.first[1]) * box.count[2] + piece.first[2], covered);
      covered += piece.size();
    }
    ASSERT_EQ(covered, box.size());
  }
}

}  // namespace karpos::test
