#include "run/job.hpp"

#include <algorithm>
#include <utility>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "config/resolve.hpp"
#include "config/yaml.hpp"

namespace karpos {
namespace {

constexpr std::size_t most_runs = 10'000;

void apply(const std::string& assignment, Node& tree, Diagnostics& diagnostics) {
  const auto equals = assignment.find('=');
  const std::string value = equals == std::string::npos ? "" : assignment.substr(equals + 1);
  const auto source = std::make_shared<Source>(
      Source{"--set " + assignment.substr(0, equals), value, std::filesystem::current_path()});
  if (equals == std::string::npos) {
    diagnostics.error({source}, "expected key=value");
    return;
  }
  const std::string path(trim(assignment.substr(0, equals)));
  // The keys of a sweep hold dots of their own.
  const std::string sweep = "sweep.";
  if (lower_case(path).starts_with(sweep)) {
    Node entry = parse_yaml(source, diagnostics);
    entry.key = path.substr(sweep.size());
    entry.key_location = {source};
    Node entries =
        tree.has("sweep") && tree["sweep"].is_map() ? tree["sweep"] : Node{.shape = Node::Shape::map};
    std::erase_if(entries.children,
                  [&](const Node& old) { return comparable_key(old.key) == comparable_key(entry.key); });
    entries.children.push_back(entry);
    tree.set("sweep", entries, {source}, diagnostics);
  } else {
    tree.set(path, parse_yaml(source, diagnostics), {source}, diagnostics);
  }
}

Node parse(const std::shared_ptr<const Source>& source, const std::vector<Module>& modules,
           Diagnostics& diagnostics) {
  for (const Module& module : modules) {
    if (!module.read_other_format) continue;
    if (const auto input = module.read_other_format(source)) return *input;
  }
  return parse_yaml(source, diagnostics);
}

const Module& module_of(const Node& tree, const std::vector<Module>& modules) {
  if (const Node* name = tree.find("module")) return find_module(modules, name->text, name->location);
  for (const Node& entry : tree.children) {
    if (closest_word(entry.key, {"module"}) && comparable_key(entry.key) != "model") {
      refuse(entry.key_location, "unknown key " + quote(entry.key), "did you mean 'module'?");
    }
  }
  refuse(tree.location, "missing key 'module'",
         "'karpos explain' lists the modules, and 'karpos init' the examples");
}

const Module& model_of(const Node& tree, const Module& module) {
  const Node* name = tree.find("model");
  if (name == nullptr || module.other_models.empty()) return module;
  if (const Module* model = module.find_model(name->text)) return *model;
  std::vector<std::string> names;
  for (const Module* model : all_models({&module, 1})) names.push_back(model->model);
  refuse(name->location, "unknown model " + quote(name->text), "the models are " + join(names, ", "));
}

bool is_zip(const Node& entry) { return comparable_key(entry.key) == "zip"; }

}  // namespace

Job::Job(const std::shared_ptr<const Source>& source, const std::vector<std::string>& assignments,
         const std::vector<Module>& modules, bool resumes)
    : title_(std::filesystem::path(source->name).stem().string()) {
  Diagnostics diagnostics;
  parsed_ = parse(source, modules, diagnostics);
  if (!parsed_.is_map()) {
    refuse(parsed_.location, "expected lines of the form 'key: value'",
           "'karpos init' lists examples to start from");
  }
  for (const std::string& assignment : assignments) apply(assignment, parsed_, diagnostics);
  module_ = &model_of(parsed_, module_of(parsed_, modules));
  check_runs(resumes, diagnostics);
}

Job::Job(const Module& module, const std::vector<std::string>& files,
         const std::vector<std::string>& assignments, bool resumes)
    : module_(&module), parsed_{.shape = Node::Shape::map} {
  const std::filesystem::path first(files.front());
  title_ = (first.extension() == ".gz" ? first.stem() : first).stem().string();
  const Location where{std::make_shared<Source>(
      Source{"karpos " + module.command->name, "", std::filesystem::current_path()})};
  Diagnostics diagnostics;
  parsed_.set("module", Node::scalar(module.name, where), where, diagnostics);
  for (std::size_t index = 0; index < files.size(); ++index) {
    parsed_.set(module.command->file_keys.at(index), Node::scalar(files[index], where), where, diagnostics);
  }
  for (const std::string& assignment : assignments) apply(assignment, parsed_, diagnostics);
  check_runs(resumes, diagnostics);
}

void Job::check_runs(bool resumes, Diagnostics& diagnostics) {
  schema_ = module_->schema(resumes);

  const Node sweep = parsed_.has("sweep") ? parsed_["sweep"] : Node{};
  if (sweep.is_map() || sweep.shape == Node::Shape::nothing) parsed_.erase("sweep");
  if (sweep.is_map()) read_sweep(sweep, diagnostics);
  for (std::size_t run = 0; run < runs_; ++run) {
    const Node settings = resolve_run(run, diagnostics);
    if (diagnostics.error_count() == 0) {
      memory_ = std::max(memory_, module_->memory(settings));
      required_memory_ = std::max(required_memory_, module_->required_memory(settings));
    }
    if (run == 0) resolved_ = settings;
  }
  diagnostics.throw_errors(text("'karpos explain ", module_->topic(), "' lists every key."));
  warnings_ = diagnostics.warnings();
  if (is_sweep()) resolved_.set("sweep", resolved_sweep(sweep), {}, diagnostics);
}

void Job::read_sweep(const Node& sweep, Diagnostics& diagnostics) {
  std::vector<Node> lists, zipped;
  bool zip_all = false;
  for (const Node& entry : sweep.children) {
    if (!is_zip(entry)) {
      lists.push_back(entry);
    } else if (entry.is_map()) {
      zipped = entry.children;
    } else {
      const Node holder{.shape = Node::Shape::map, .children = {entry}};
      const auto errors_before = diagnostics.error_count();
      const Node flag = resolve(Key::section("", "", {Key::flag("zip", "")}), holder, diagnostics);
      zip_all = diagnostics.error_count() == errors_before && flag["zip"].flag();
    }
  }
  if (zip_all) zipped = std::exchange(lists, {});
  // The last key changes fastest.
  add_sweep_axes(zipped, diagnostics);
  for (auto list = lists.rbegin(); list != lists.rend(); ++list) add_sweep_axes({*list}, diagnostics);
}

void Job::add_sweep_axes(const std::vector<Node>& together, Diagnostics& diagnostics) {
  std::vector<SweepAxis> added;
  for (const Node& values : together) {
    const std::string top = comparable_key(split(values.key, '.').front());
    const auto overlaps = [&](const SweepAxis& other) {
      const std::string a = lower_case(values.key) + '.', b = lower_case(other.values.key) + '.';
      return a.starts_with(b) || b.starts_with(a);
    };
    std::string fault;
    if (!values.is_list() || values.children.empty()) {
      fault = "needs a list of values to sweep, such as [1, 2, 3]";
    } else if (top == "module" || top == "model" || top == "sweep") {
      fault = "cannot be swept";
    } else if (std::any_of(axes_.begin(), axes_.end(), overlaps) ||
               std::any_of(added.begin(), added.end(), overlaps)) {
      fault = "overlaps another key of the sweep";
    } else if (!added.empty() && values.children.size() != added.front().values.children.size()) {
      fault = text("has ", counted(std::ssize(values.children), "value"), ", but is zipped with a list of ",
                   added.front().values.children.size());
    } else if (runs_ * values.children.size() > most_runs) {
      fault = text("takes the sweep past the limit of ", most_runs, " runs");
    } else {
      added.push_back({values, runs_});
      continue;
    }
    diagnostics.error(values.key_location, text(quote(values.key), ' ', fault));
  }
  if (!added.empty()) runs_ *= added.front().values.children.size();
  axes_.insert(axes_.begin(), added.begin(), added.end());
}

Node Job::resolve_run(std::size_t run, Diagnostics& diagnostics) const {
  Node tree = parsed_;
  for (const SweepAxis& axis : axes_) {
    tree.set(axis.values.key, axis.values.children[axis.position(run)], axis.values.key_location,
             diagnostics);
  }
  return resolve(schema_, tree, diagnostics);
}

Input Job::input(std::size_t run) const {
  Diagnostics known_to_be_clean;
  Input input{module_, resolve_run(run, known_to_be_clean), title_};
  if (!is_sweep()) return input;
  input.title += text(", point ", run);
  const auto is_seed = [](const SweepAxis& axis) { return comparable_key(axis.values.key) == "seed"; };
  if (std::none_of(axes_.begin(), axes_.end(), is_seed)) {
    // 48 bits pass unharmed through programs that read every number as a double.
    Node seed = input.settings["seed"];
    seed.value = static_cast<std::int64_t>(hash_at(run, seed.integer()) >> 16);
    seed.text = text(seed.integer());
    input.settings.set("seed", seed, {}, known_to_be_clean);
  }
  return input;
}

std::vector<Node> Job::swept_values(std::size_t run) const {
  const Node settings = input(run).settings;
  std::vector<Node> values;
  for (const SweepAxis& axis : axes_) {
    values.push_back(settings[axis.values.key]);
    values.back().key = axis.values.key;
  }
  return values;
}

/// The sweep with its values resolved, so that their paths are absolute too.
Node Job::resolved_sweep(const Node& sweep) const {
  Node resolved = sweep;
  for (Node& entry : resolved.children) {
    if (is_zip(entry)) {
      entry = resolved_sweep(entry);
      continue;
    }
    const auto axis = std::find_if(axes_.begin(), axes_.end(),
                                   [&](const SweepAxis& each) { return each.values.key == entry.key; });
    for (std::size_t position = 0; position < entry.children.size(); ++position) {
      entry.children[position] = input(position * axis->stride).settings[entry.key];
    }
  }
  return resolved;
}

}  // namespace karpos
