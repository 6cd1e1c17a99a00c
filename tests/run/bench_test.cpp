#include "run/bench.hpp"

#include "config/yaml.hpp"
#include "support/decay.hpp"
#include "support/support.hpp"

namespace karpos::test {

TEST(Bench, ReportsARateAndTheCheckValue) {
  const Scratch scratch;
  Module module = decay_module();
  module.benchmarks = {
      {"still", "{module: decay, count: 7, rate: 0, stages: [{run: {steps: 3}}]}", 16, "largest"}};
  module.time_kernels = [](const Communicator& /*ranks*/) {
    return std::vector<KernelTiming>{{"sum", {4, 1, 2}, 10, 30}};
  };
  run_benchmarks({module}, scratch / "bench.json", ranks());
  const Node report = parse_yaml(read_file(scratch / "bench.json"));
  EXPECT_EQ(report["cases.0.unit"].text, "value-steps/s");
  EXPECT_EQ(number(report["cases.0.check"]), 7);
  EXPECT_DOUBLE_EQ(number(report["cases.0.share_of_copy"]),
                   16 * number(report["cases.0.rate"]) / number(report["copy_bytes_per_second"]));
  EXPECT_EQ(number(report["cases.1.rate"]), 5);
  EXPECT_DOUBLE_EQ(number(report["cases.1.share_of_copy"]), 15 / number(report["copy_bytes_per_second"]));
}

}  // namespace karpos::test
