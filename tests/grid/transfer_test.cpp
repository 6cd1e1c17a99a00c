#include "grid/transfer.hpp"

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
