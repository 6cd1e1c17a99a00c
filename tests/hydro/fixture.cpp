#include "hydro/fixture.hpp"

#include "base/text.hpp"

namespace karpos::test {

std::vector<double> HydroFixture::series(const std::string& column) const {
  const auto names = split(split(read_file(folder / "series.csv"), '\n').front(), ',');
  const auto position = std::find(names.begin(), names.end(), column) - names.begin();
  std::vector<double> values;
  for (const auto& row : read_rows(folder / "series.csv")) values.push_back(row.at(position));
  return values;
}

std::vector<double> HydroFixture::final_field(const std::string& name, const std::string& group) const {
  std::vector<double> whole;
  {
    const Hdf5File file(Folder{folder}.list_snapshots().back().path, {});
    const Shape shape = file.shape("/VTKHDF/" + group, name);
    const auto keep = [&](const Box& /*piece*/, auto values) {
      whole.insert(whole.end(), values.begin(), values.end());
    };
    file.read("/VTKHDF/" + group,
              {.name = name, .shape = shape, .owned = {Shape(shape.size()), shape}, .set = keep});
  }
  wait_for_all();
  return whole;
}

std::string hydro_errors(const std::string& input, const std::vector<std::string>& set) {
  return failure_of([&] { job_of(hydro::module(), input, set); }).what();
}

}  // namespace karpos::test
