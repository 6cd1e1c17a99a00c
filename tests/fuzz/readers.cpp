#include "fuzz/readers.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <complex>
#include <fstream>

#include "base/text.hpp"
#include "config/yaml.hpp"
#include "hydro/module.hpp"
#include "lattice/gauge/files.hpp"
#include "lattice/module.hpp"
#include "md/files/data_reader.hpp"
#include "md/files/parameters.hpp"
#include "md/model/builder.hpp"
#include "md/model/interactions.hpp"
#include "md/module.hpp"
#include "micromagnetics/module.hpp"
#include "micromagnetics/ovf/reader.hpp"
#include "run/job.hpp"
#include "solvers/market/read.hpp"
#include "solvers/module/input.hpp"
#include "solvers/module/module.hpp"

namespace karpos::test {
namespace {

/// Never touches the disk, and leaves nothing behind after a crash.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content) { append_to_file(path(), content); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  Path path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_ = memfd_create("sample", MFD_CLOEXEC);
};

template <class Range>
std::string bytes_of(const Range& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0])};
}

void require(bool holds, const std::string& fault) {
  if (!holds) throw std::logic_error(fault);
}

/// Checking an input of molecular dynamics builds its atoms; this one does so only if they are few.
Module quick_md() {
  Module quick = md::module();
  const auto is_small = [](const Node& input) {
    return input.has("system.data") || md::built_counts(input["system"])[md::atom_kind] <= 3000;
  };
  quick.check = [=, check = quick.check](const Node& input, Diagnostics& diagnostics) {
    if (is_small(input)) check(input, diagnostics);
  };
  quick.memory = [=, memory = quick.memory](const Node& input) {
    return is_small(input) ? memory(input) : 0;
  };
  return quick;
}

double most_runs_in(const Node& sweep) {
  if (!sweep.is_map()) return std::max(1.0, static_cast<double>(sweep.children.size()));
  double runs = 1;
  for (const Node& entry : sweep.children) runs *= most_runs_in(entry);
  return runs;
}

std::shared_ptr<const Source> source_of(const std::string& content) {
  Source source = *read_source(MemoryFile(content).path(), content.size());
  source.folder = std::filesystem::absolute("config");
  return std::make_shared<Source>(source);
}

std::string input_meaning(const std::shared_ptr<const Source>& source) {
  static const std::vector modules{hydro::module(), lattice::module(), linear_system::module(), quick_md(),
                                   micromagnetics::module()};
  std::string resolved = to_yaml(Job(source, {}, modules).resolved());
  try {
    const std::string again = to_yaml(Job(source_of(resolved), {}, modules).resolved());
    require(again == resolved, text("the resolved input\n", resolved, "reads back as\n", again));
  } catch (const Error& error) {
    require(false, text("the resolved input\n", resolved, "does not read back: ", error.what()));
  }
  return resolved;
}

/// A document that is one scalar is taken as a formula, which gives formulas many more tries.
std::string yaml_meaning(const std::string& content) {
  const auto source = source_of(content);
  Diagnostics diagnostics;
  const Node tree = parse_yaml(source, diagnostics);
  if (tree.has("sweep") && most_runs_in(tree["sweep"]) > 16) return {};
  if (!tree.is_scalar()) return input_meaning(source);
  try {
    const Expression formula(tree.text, std::make_shared<Constants>(Constants{{"width", 2}}));
    return text(formula({.position = {1, 2, 3}}), ' ', formula.signature());
  } catch (const std::invalid_argument& fault) {
    throw input_error(fault.what());
  }
}

/// A sample is a data file, a line of dashes and a parameter file.
std::string lammps_meaning(const std::string& content) {
  const std::size_t dashes = std::min(content.find("\n---"), content.size());
  const md::System system = md::read_data(MemoryFile(content.substr(0, dashes)).path(), {});
  if (std::ranges::max(system.type_counts) > 100) return {};
  const MemoryFile parameters(content.substr(std::min(dashes + 4, content.size())));
  const md::ForceField field = md::force_field_of(system, md::read_commands(parameters.path()), {});
  const md::System doubled = md::replicate(system, {2, 1, 1});
  const md::Interactions all = md::interactions_of(doubled, field, 1);
  std::string meaning = text(md::count_lipids(doubled), join(field.names, " "), bytes_of(field.masses),
                             bytes_of(all.pairs.numbers), bytes_of(doubled.atoms));
  for (const md::TermTable* terms : {&all.bonds, &all.angles, &all.dihedrals, &all.special_pairs})
    meaning += bytes_of(terms->atoms) + bytes_of(terms->coefficients);
  return meaning;
}

/// As the matrix if it is square, and else as the right-hand sides of a grid.
std::string market_meaning(const std::string& content) {
  namespace market = solvers::market;
  const MemoryFile file(content);
  const market::Header header = market::read_header(file.path());
  const bool is_square = header.rows == header.columns;
  Node input;
  Diagnostics none;
  input.set(is_square ? "matrix.file" : "rhs.file", {.value = file.path()}, {}, none);
  if (!is_square) input.set("matrix.poisson.0", {.value = std::int64_t{header.rows}}, {}, none);
  const bool is_complex = linear_system::sizes_of(input).is_complex;
  const auto rows = solvers::Partition::even({}, header.rows);
  if (!is_square)
    return header.rows > 1000 ? "" : bytes_of(market::read_columns<std::complex<double>>(file.path(), rows));
  const auto shown = [](const auto& matrix) {
    return bytes_of(matrix.offsets) + bytes_of(matrix.columns) + bytes_of(matrix.values);
  };
  return is_complex ? shown(market::read_matrix<std::complex<double>>(file.path(), rows))
                    : shown(market::read_matrix<double>(file.path(), rows));
}

std::string ovf_meaning(const std::string& content) {
  const MemoryFile file(content);
  micromagnetics::ovf::Reader reader(file.path(), {3, 2, 1});
  std::string meaning = bytes_of(reader.cells());
  reader.read([&](const auto& cell, const auto& value) {
    for (int axis = 0; axis < 3; ++axis)
      require(cell[axis] >= 0 && cell[axis] < reader.cells()[axis], "a cell lies outside the mesh");
    meaning += bytes_of(cell) + bytes_of(value);
  });
  return meaning;
}

/// A checksum that fails is dropped, and a file that lacks its extents is given some.
std::string gauge_meaning(const std::string& content) {
  const MemoryFile file(content);
  lattice::GaugeHeader header;
  try {
    header = lattice::read_gauge_header(file.path(), {});
  } catch (const Error&) {
    header = lattice::read_gauge_header(file.path(), {{1, 1, 1, 2}});
  }
  require(header.data_start + header.data_bytes() <= content.size(), "the header promises too much");
  const lattice::Layout layout({}, header.extents, {});
  try {
    return bytes_of(lattice::read_links(file.path(), header, layout));
  } catch (const Error&) {
    header.checksums.reset();
    return bytes_of(lattice::read_links(file.path(), header, layout));
  }
}

std::string saved_on_windows(const std::string& content) {
  return "\xEF\xBB\xBF" + join(split(content, '\n'), "\r\n");
}

std::string gzipped(const std::string& content) {
  const MemoryFile packed("");
  gzFile file = gzopen(packed.path().c_str(), "wb1");
  gzwrite(file, content.data(), content.size());
  gzclose(file);
  return text(std::ifstream(packed.path()).rdbuf());
}

}  // namespace

bool Reader::try_out(const std::string& content) const {
  const auto outcome = [&](const std::string& variant) -> std::optional<std::string> {
    try {
      return meaning(variant);
    } catch (const Error& error) {
      require(error.status() == Exit::bad_input, error.what());
      return std::nullopt;
    }
  };
  const auto found = outcome(content);
  if (!found) return false;
  const bool is_plain = std::ranges::all_of(
      content, [](char byte) { return (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\t'; });
  if (is_text && is_plain)
    require(outcome(saved_on_windows(content)) == found, "Windows changes its meaning");
  if (may_be_gzipped && !content.starts_with('\x1f'))
    require(outcome(gzipped(content)) == found, "gzip changes its meaning");
  return true;
}

std::string with_extreme_number(std::string content, unsigned seed) {
  static const auto extremes = split(
      "0 -1 1 2 3 0.5 65536 1000000 1e9 -1e9 2147483647 2147483648 4294967296 1e14 1e15 9223372036854775807 "
      "1e19 "
      "1e-9 1e-300 5e-324 1e300 -1e300 1.7e308 -1.7e308",
      ' ');
  std::vector<std::pair<std::size_t, std::size_t>> numbers;
  for (std::size_t start = 0, end = 0;
       (start = content.find_first_of("0123456789", end)) != std::string::npos;) {
    end = std::min(content.find_first_not_of("0123456789.e-", start), content.size());
    numbers.emplace_back(start, end - start);
  }
  if (numbers.empty()) return content;
  const auto [start, length] = numbers[seed / extremes.size() % numbers.size()];
  return content.replace(start, length, extremes[seed % extremes.size()]);
}

const std::vector<Reader>& all_readers() {
  static const std::vector<Reader> readers{
      {"yaml", yaml_meaning, true},
      {"clover", [](const std::string& content) { return input_meaning(source_of(content)); }, true},
      {"lammps", lammps_meaning, true},
      {"market", market_meaning, true, true},
      {"ovf", ovf_meaning, true, true},
      {"nersc", gauge_meaning},
      {"ildg", gauge_meaning},
      {"milc", gauge_meaning}};
  return readers;
}

}  // namespace karpos::test
