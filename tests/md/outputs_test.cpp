#include <cstring>
#include <numeric>

#include "base/text.hpp"
#include "md/fixture.hpp"

namespace karpos::test {
namespace {

class MdOutputsParallel : public MdFixture {
 protected:
  Dice dice{8};
  const Sample sample = chains_in_solvent(dice);
  const std::string system = input_of(sample) + "coulomb: {splitting: 0.3, mesh: [15, 15, 25]}\n";

  std::vector<double> snapshot_values(const std::string& name) const {
    std::vector<double> values;
    {
      const Hdf5File file(Folder{folder}.list_snapshots().back().path, {});
      const Shape shape = file.shape("/VTKHDF", name);
      file.read("/VTKHDF",
                {.name = name,
                 .shape = shape,
                 .owned = {Shape(shape.size()), shape},
                 .set = [&](const Box& /*piece*/, auto all) { values.assign(all.begin(), all.end()); }});
    }
    wait_for_all();
    return values;
  }
};

template <class Value>
Value value_at(const std::string& bytes, std::size_t place) {
  Value value{};
  std::memcpy(&value, &bytes.at(place), sizeof value);
  return value;
}

TEST_F(MdOutputsParallel, TheAtomsSharesAddUpToTheEnergyAndTheVirial) {
  for (const Variant& variant : {all_variants[0], all_variants[3]}) {
    auto options = variant.options();
    options.emplace_back("output.fields=true");
    const Node results = run_md(system + "stages: [{run: {steps: 0, initial_temperature: 0}}]", options);
    const auto energies = snapshot_values("PointData/energy"), virials = snapshot_values("PointData/virial");
    EXPECT_NEAR(std::accumulate(energies.begin(), energies.end(), 0.0), number(results["energy.potential"]),
                1e-9);
    for (std::size_t part = 0; part < 6; ++part) {
      double sum = 0;
      for (std::size_t atom = 0; atom < energies.size(); ++atom) sum += virials[6 * atom + part];
      EXPECT_NEAR(68568.415 * sum / (36.8 * 23 * 23), number(results["pressure_tensor"].children[part]),
                  1e-8);
    }
    EXPECT_EQ(snapshot_values("Vertices/Offsets").back(), 200);
    EXPECT_EQ(snapshot_values("PointData/force")[3 * 77 + 1], dumped("fx").at(78)[1]);
  }
}

TEST_F(MdOutputsParallel, TwoAtomsShareTheirPairEvenly) {
  const Sample three{.lengths = {30, 30, 30},
                     .atoms = {{.id = 1, .position = {1, 5, 5}},
                               {.id = 2, .position = {15, 15, 15}},
                               {.id = 3, .position = {29, 5, 5}}},
                     .types = {1},
                     .parameters = "pair_style lj/cut 5\npair_coeff 1 1 1 2\nmass 1 1\n"};
  run_md(input_of(three) + "stages: [{run: {steps: 0}}]", {"output.fields=true"});
  const auto virials = snapshot_values("PointData/virial");
  EXPECT_THAT((Triple{virials[0], virials[6], virials[12]}),
              testing::Pointwise(testing::DoubleNear(1e-11), Triple{12, 0, 12}));
}

TEST_F(MdOutputsParallel, TheDcdFileCountsItsFramesAndMatchesTheDump) {
  run_md(system + "stages: [{run: {steps: 25, dt: 5}}]", {"output.trajectory={steps: 10}"});
  const std::string bytes = read_file(folder / md::dcd_name);
  constexpr std::size_t header = 92 + 92 + 12, record = 8 + 4 * 200, frame = 56 + 3 * record;
  EXPECT_EQ(bytes.size(), header + 3 * frame);
  EXPECT_EQ(bytes.substr(4, 4), "CORD");
  EXPECT_THAT((value_at<std::array<int, 4>>(bytes, 8)), testing::ElementsAre(3, 0, 10, 20));
  EXPECT_FLOAT_EQ(value_at<float>(bytes, 44), 5 / 48.88821F);
  EXPECT_DOUBLE_EQ(value_at<double>(bytes, header + 2 * frame + 44), 23);
  EXPECT_EQ(value_at<int>(bytes, bytes.size() - 4), 800);
  EXPECT_FLOAT_EQ(value_at<float>(bytes, bytes.size() - 8), static_cast<float>(dumped("xu").at(200)[2]));
}

TEST_F(MdOutputsParallel, TheFinalDataFileCarriesOn) {
  const Node first = run_md(system + "stages: [{run: {steps: 40, dt: 5}}]");
  const auto positions = dumped("xu");
  const Node second =
      run_md(system + "stages: [{run: {steps: 0}}]",
             {"system.data=" + scratch.write("next.data", read_file(folder / md::data_name)).string()});
  for (const Node& energy : first["energy"].children)
    EXPECT_NEAR(number(second["energy"][energy.key]), number(energy), 1e-10);
  EXPECT_LT(gap_between(dumped("xu"), positions).largest, 1e-12);
}

TEST_F(MdOutputsParallel, TheFinalDataFileHasTheCoefficientsInForce) {
  const std::string sections =
      "\nPair Coeffs\n\n1 lj9_6 1 1\n2 lj9_6 1 1\n3 lj9_6 1 1\n\nBond Coeffs\n\n1 1 1\n"
      "\nAngle Coeffs\n\n1 harmonic 1 1\n2 harmonic 1 1\n\nDihedral Coeffs\n\n1 quadratic 1 1\n2 quadratic 1 "
      "1\n";
  const std::string yaml = system + "stages: [{run: {steps: 0}}]";
  const Node first =
      run_md(yaml, {"system.data=" + scratch.write("first.data", sample.data() + sections).string()});
  const Path styles =
      scratch.write("styles.parm", sample.parameters.substr(0, sample.parameters.find("mass")));
  const Node second =
      run_md(yaml, {"system.data=" + scratch.write("next.data", read_file(folder / md::data_name)).string(),
                    "system.parameters=" + styles.string()});
  EXPECT_NEAR(number(second["energy.potential"]), number(first["energy.potential"]), 1e-10);
}

TEST_F(MdOutputsParallel, TheMinimiserAddsNoFramesAndNoTime) {
  run_md(system + "stages: [{minimize: {steps: 25}}, {run: {steps: 30, dt: 5}}]",
         {"output.trajectory={time: 50}"});
  EXPECT_THAT((value_at<std::array<int, 4>>(read_file(folder / md::dcd_name), 8)),
              testing::ElementsAre(3, 10, 10, 30));
}

TEST_F(MdOutputsParallel, ResumingCutsOffLaterFramesAndRefusesAChangedTrajectory) {
  const std::string yaml =
      system + "output: {trajectory: {steps: 2}, checkpoint: {steps: 4}}\nstages: [{run: {steps: 7}}]";
  run(md::module(), yaml, scratch / "whole", {.set = {"stages.0.run.steps=10"}});
  run(md::module(), yaml, folder);
  ranks().on_root([&] { std::filesystem::remove(Folder{folder}.list_checkpoints().back().path); });
  EXPECT_EQ(run(md::module(), yaml, folder, {.set = {"stages.0.run.steps=10"}, .resume = true}), Exit::done);
  for (const char* file : {md::dcd_name, md::dump_name})
    EXPECT_TRUE(read_file(folder / file) == read_file(scratch / "whole" / file)) << file;
  wait_for_all();
  damage(folder / md::dump_name, 0.99);
  EXPECT_THAT(failure_of([&] {
                run(md::module(), yaml, folder, {.set = {"stages.0.run.steps=12"}, .resume = true});
              }).what(),
              HasSubstr("was changed after the run wrote it"));
}

}  // namespace
}  // namespace karpos::test
