#include "md/benchmarks.hpp"

#include "base/text.hpp"
#include "parallel/backend.hpp"

namespace karpos::md {

std::vector<Benchmark> benchmarks() {
  const std::map<std::string, std::string> examples{
#include "examples.inc"
  };
  std::vector<Benchmark> cases;
  const auto add = [&](const std::string& example, const std::string& size,
                       std::vector<std::string> assignments) {
    assignments.emplace_back();
    for (const char* precision : {"double", "mixed"}) {
      assignments.back() = text("precision=", precision);
      cases.push_back({.name = text(example, ' ', size, ' ', precision),
                       .input = examples.at("md/" + example),
                       .bytes_per_work = 96,
                       .check = "temperature",
                       .assignments = assignments,
                       // Each pair within the cut-off, once: 27 an atom of 25 operations, or 95 of 33.
                       .flops_per_work = example == "melt" ? 675.0 : 3135.0,
                       // The minimiser takes another path at the slightest difference.
                       .check_tolerance = example == "bilayer" ? 0.02 : 1e-8});
    }
  };
  add("melt", "32k", {"stages.0.run.steps=100"});
  add("bilayer", "32k", {"stages.1.run.steps=100", "system.replicate=[3, 3, 1]"});
  cases.insert(cases.end(), {cases[0].as_whole_run(), cases[3].as_whole_run({"stages.0.minimize.steps=100",
                                                                             "stages.1.run.steps=300"})});
  if (Backend::is_gpu()) {
    add("melt", "1M", {"stages.0.run.steps=200", "system.lattice.cells=[64, 64, 64]"});
    add("bilayer", "1M", {"stages.1.run.steps=100", "system.replicate=[7, 7, 6]"});
  }
  return cases;
}

}  // namespace karpos::md
