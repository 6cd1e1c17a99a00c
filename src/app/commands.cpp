#include "app/commands.hpp"

#include <iomanip>

#include "base/text.hpp"
#include "config/explain.hpp"
#include "config/yaml.hpp"
#include "io/hdf5.hpp"
#include "parallel/backend.hpp"

namespace karpos {
namespace {

template <class Value>
std::string listed(std::string_view name, const Value& value, int width) {
  return text(std::left, std::setw(width), name, ' ', value, '\n');
}

std::string write_example(const std::vector<Example>& examples, const Example& input) {
  const std::string file = Path(input.name).filename().string() + ".yaml";
  std::vector<std::string> names{file};
  std::vector contents{input.content};
  for (const Example& other : examples) {
    if (!other.name.starts_with(text(input.name, '.'))) continue;
    names.push_back(Path(other.name).filename());
    contents.push_back(other.content);
  }
  for (const std::string& name : names) {
    if (std::filesystem::exists(name))
      throw input_error(text("'", name, "' exists already; it was left as it is"));
  }
  for (std::size_t at = 0; at < names.size(); ++at) write_atomically(names[at], contents[at]);
  return text("wrote ", join(names, ", "), "; try 'karpos run ", file, "'\n");
}

}  // namespace

std::string check_command(const Job& job) {
  const std::string runs = job.is_sweep() ? text("# runs: ", job.runs(), '\n') : "";
  const std::string note =
      job.module().memory_note && !job.is_sweep() ? job.module().memory_note(job.resolved()) : "";
  return text(to_yaml(job.resolved()), runs, "# memory: ", readable_bytes(job.memory()), '\n',
              note.empty() ? "" : text("# ", note, '\n'));
}

std::string explain_command(const std::vector<Module>& modules, const std::string& topic) {
  if (topic.empty()) {
    std::string list;
    for (const Module* module : all_models(modules)) list += listed(module->topic(), module->help, 22);
    return list +
           "\n'karpos explain MODULE' lists a module's keys, and 'karpos explain MODULE.KEY' describes "
           "one.\n";
  }
  const auto dot = topic.find('.');
  const Module& module = find_module(modules, topic.substr(0, dot));
  const std::string path = dot == std::string::npos ? "" : topic.substr(dot + 1),
                    first = path.substr(0, path.find('.'));
  if (const Module* model = module.find_model(first))
    return explain(model->schema(), path.substr(first.size()));
  return explain(module.schema(), path);
}

std::string key_reference(const std::vector<Module>& modules) {
  std::string page =
      "# Keys\n\n`karpos explain --markdown` writes this page from the schemas. `N` is a position in a list, "
      "from 0.\n";
  for (const Module* module : all_models(modules))
    page += text("\n## ", module->topic(), "\n\n", key_table(module->schema()));
  return page;
}

std::string init_command(const std::vector<Example>& examples, const std::string& name) {
  std::string list;
  std::vector<std::string> names;
  for (const Example& example : examples) {
    if (Path(example.name).has_extension()) continue;
    if (name == example.name || name == Path(example.name).filename())
      return write_example(examples, example);
    names.emplace_back(example.name);
    list += listed(example.name, trim(example.content.substr(1, example.content.find('\n'))), 32);
  }
  if (name.empty()) return list + "\n'karpos init NAME' writes one into the current folder.\n";
  const auto near = closest_word(name, names);
  throw input_error(text("there is no example ", quote(name), "; ",
                         near ? "did you mean '" + *near + "'?" : "'karpos init' lists them"));
}

std::string info_command(const std::vector<Module>& modules, const Communicator& ranks) {
  std::vector<std::string> names(modules.size());
  std::transform(modules.begin(), modules.end(), names.begin(), std::mem_fn(&Module::name));
  const int bits = Backend::vector_bits();
  const std::vector<std::pair<std::string, std::string>> facts{
      {"version", KARPOS_VERSION},
      {"backend", Backend::name()},
      {"device", Backend::device()},
      {"ranks", text(ranks.size())},
      {"threads", text(Backend::threads())},
      {"vector width", bits == 0 ? "one value a GPU thread" : text(bits, " bits")},
      {"Kokkos", Backend::kokkos_version()},
      {"MPI", MpiSession::library() + (!Backend::is_gpu() || ranks.size() == 1 ? ""
                                       : Backend::sends_from_device() ? ", with messages in GPU memory"
                                                                      : ", with messages through the host")},
      {"HDF5", Hdf5File::library_version()},
      {"libraries", KARPOS_LIBRARIES},
      {"modules", join(names, ", ")}};
  std::string lines;
  for (const auto& [name, value] : facts) lines += listed(name + ':', value, 13);
  return lines;
}

}  // namespace karpos
