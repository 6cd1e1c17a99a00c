#include "run/module.hpp"

#include "base/text.hpp"

namespace karpos {
namespace {

/// Adds the checkpoint as a start that excludes every other key of the section.
Key with_checkpoint(Key initial, bool resumes) {
  const auto own_names = initial.child_names();
  initial.children.push_back(Key::file("checkpoint", "start a new run from the fields of this checkpoint"));
  initial.children.back().may_be_missing = resumes;
  for (Key::Alternatives& group : initial.alternatives) group.names.emplace_back("checkpoint");
  if (initial.alternatives.empty()) {
    for (const std::string& name : own_names) initial = initial.at_most_one_of({name, "checkpoint"});
  }
  return initial;
}

}  // namespace

std::vector<const Module*> all_models(std::span<const Module> modules) {
  std::vector<const Module*> all;
  for (const Module& module : modules) {
    all.push_back(&module);
    for (const Module& other : module.other_models) all.push_back(&other);
  }
  return all;
}

Benchmark Benchmark::as_whole_run(const std::vector<std::string>& more) const {
  Benchmark whole = *this;
  whole.name += ", whole run";
  whole.assignments.insert(whole.assignments.end(), more.begin(), more.end());
  whole.is_whole_run = true;
  return whole;
}

const Module* Module::find_model(const std::string& model_name) const {
  for (const Module* each : all_models({this, 1})) {
    if (!each->model.empty() && each->model == lower_case(trim(model_name))) return each;
  }
  return nullptr;
}

Key Module::schema(bool resumes) const {
  constexpr std::size_t most_stages = 10'000;
  std::vector<Key> all{
      Key::choice("module", "the kind of simulation", {name}).required(),
      Key::choice("precision", "floating-point precision of the fields", precisions)
          .defaults_to(precisions.front()),
      Key::integer("seed", "key of the random numbers").at_least(0).defaults_to("12345"),
      Key::dictionary("constants", "names for use in any number or expression; each may use those above it",
                      Key::real("", ""))};
  for (const Key& key : keys) all.push_back(key.name == "initial" ? with_checkpoint(key, resumes) : key);
  const Key stage_list = Key::one_of("stages", "what to do, in order", stages).list(1, most_stages);
  all.push_back(default_stages.empty() ? stage_list.required() : stage_list.defaults_to(default_stages));

  std::vector<Key> cadences{Cadence::key("series", "rows of series.csv").defaults_to(default_series),
                            Cadence::key("fields", "snapshots for ParaView").defaults_to("true"),
                            Cadence::key("checkpoint", "checkpoints", true).defaults_to("{minutes: 15}")};
  cadences.insert(cadences.end(), outputs.begin(), outputs.end());
  cadences.insert(cadences.end(), output_options.begin(), output_options.end());
  all.push_back(Key::section("output", "what is written, and how often", cadences).defaults_to("{}"));
  all.push_back(Key::dictionary("sweep",
                                "dotted keys, each with a list of values to run; `zip: true` pairs the lists",
                                Key::anything("", "")));
  const Key schema = Key::section(name, help, all);
  return check ? schema.checked_by(check) : schema;
}

std::vector<Key> length_keys(const std::string& time_unit) {
  return {Key::integer("steps", "length of the stage; 0 only measures").at_least(0).at_most(1e14),
          Key::real("time", "length of the stage in time").in(time_unit).at_least(0)};
}

Key timed_stage(const std::string& name, const std::string& help, const std::string& time_unit,
                const std::vector<Key>& keys) {
  std::vector<Key> all = length_keys(time_unit);
  all.insert(all.end(), keys.begin(), keys.end());
  return Key::section(name, help, all).exactly_one_of({"steps", "time"});
}

const Module& find_module(const std::vector<Module>& modules, const std::string& name,
                          const Location& where) {
  std::vector<std::string> names;
  for (const Module& module : modules) {
    if (module.name == lower_case(trim(name))) return module;
    names.push_back(module.name);
  }
  const auto near = closest_word(name, names);
  refuse(where, "unknown module " + quote(name),
         near ? text("did you mean '", *near, "'?") : "the modules are " + join(names, ", "));
}

}  // namespace karpos
