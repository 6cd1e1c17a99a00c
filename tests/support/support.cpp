#include "support/support.hpp"

#include <cstdlib>
#include <fstream>
#include <list>

#include "base/text.hpp"
#include "config/yaml.hpp"
#include "parallel/backend.hpp"
#include "run/launch.hpp"

namespace karpos::test {

namespace fs = std::filesystem;

Communicator& ranks() {
  static Communicator world;
  return world;
}

Path Scratch::write(const std::string& name, const std::string& content) const {
  wait_for_all();
  ranks().on_root([&] {
    fs::create_directories((path() / name).parent_path());
    std::ofstream(path() / name, std::ios::binary) << content;
  });
  return path() / name;
}

std::string read_file(const Path& path) {
  return ranks().from_root([&] { return text(std::ifstream(path, std::ios::binary).rdbuf()); });
}

std::map<std::string, std::string> read_tree(const Path& folder) {
  wait_for_all();
  std::map<std::string, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file())
      files[fs::relative(entry, folder).string()] = text(std::ifstream(entry.path()).rdbuf());
  }
  wait_for_all();
  return files;
}

std::vector<std::vector<double>> read_rows(const Path& path) {
  const auto lines = split(trim(read_file(path)), '\n');
  std::vector<std::vector<double>> rows;
  for (const std::string& line : std::span(lines).subspan(1)) {
    rows.emplace_back();
    for (const std::string& cell : split(line, ','))
      rows.back().push_back(parse_real(trim(cell)).value_or(NAN));
  }
  return rows;
}

void damage(const Path& file, double where) {
  std::string content = read_file(file);
  char& byte = content.at(static_cast<std::size_t>(where * static_cast<double>(content.size() - 1)));
  byte = static_cast<char>(~byte);
  ranks().on_root([&] { write_atomically(file, content); });
}

Error failure_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error;
  }
  return {Exit::done, "no error"};
}

Job job_of(const Module& module, const std::string& yaml, const std::vector<std::string>& assignments,
           bool resumes) {
  static std::list<std::vector<Module>> kept;  // a job points at its module
  return {std::make_shared<Source>(Source{"test.yaml", yaml, fs::current_path()}), assignments,
          kept.emplace_back(1, module), resumes};
}

Exit run(const Module& module, const std::string& yaml, const Path& folder, const RunOptions& options) {
  const Session session{ranks(), {options.wall_time, Stopwatch()}, options.resume};
  return launch(job_of(module, yaml, options.set, options.resume), "test.yaml", {folder}, options.overwrite,
                session);
}

Node read_summary(const Path& folder) { return parse_yaml(read_file(folder / "summary.json")); }

double number(const Node& scalar) { return parse_real(scalar.text).value_or(NAN); }

Path reference_file(const std::string& name) {
  const char* folder = std::getenv("KARPOS_REFERENCE_DATA");
  return Path(folder == nullptr ? "../shared" : folder) / name;
}

bool may_skip() { return std::getenv("CI") == nullptr && !Backend::is_gpu(); }

std::string Dice::mutate(std::string original) {
  constexpr std::string_view likely = " \t\r\n:,-[]{}#&*!|>'\"%=.e019\0\xff";
  for (int edits = between(1, 4); edits > 0 && !original.empty(); --edits) {
    const auto at = static_cast<std::size_t>(between(0, static_cast<int>(original.size()) - 1));
    const char byte = coin() ? likely[between(0, likely.size() - 1)] : static_cast<char>(between(0, 255));
    switch (between(0, 3)) {
      case 0:
        original[at] = byte;
        break;
      case 1:
        original.erase(at, between(1, 8));
        break;
      case 2:
        original.insert(at, original.substr(at, between(1, 30)));
        break;
      default:
        original.insert(at, 1, byte);
    }
  }
  return original;
}

}  // namespace karpos::test
