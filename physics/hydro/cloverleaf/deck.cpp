#include "hydro/cloverleaf/deck.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "hydro/cloverleaf/deck_words.hpp"
#include "hydro/problem.hpp"

namespace karpos::hydro::cloverleaf {
namespace {

/// Builds the input that a deck stands for.
class Translator {
 public:
  Translator(DeckWords deck, Diagnostics& diagnostics) : deck_(std::move(deck)), diagnostics_(diagnostics) {
    // A deck does not name its dimension.
    const auto is_solid = [](const Settings& settings) {
      return std::any_of(settings.values.begin(), settings.values.end(), [](const auto& entry) {
        return entry.first.front() == 'z' || entry.second.text == "cuboid" || entry.second.text == "sphere";
      });
    };
    bool is_3d = is_solid(deck_.run);
    for (const auto& [number, state] : deck_.states) is_3d = is_3d || is_solid(state);
    axes_.assign(axis_names.begin(), axis_names.begin() + (is_3d ? 3 : 2));
  }

  Node translate() {
    const Settings& run = deck_.run;
    set(input_, "module", word("hydro"));
    set(input_, "scheme", word("cloverleaf"));
    set(input_, "mesh.cells", per_axis(run, "_cells", "10"));
    set(input_, "mesh.origin", per_axis(run, "min", "0"));
    set(input_, "mesh.size", sizes());
    for (const std::string& axis : axes_) set(input_, "boundaries." + axis, word("wall"));
    set(input_, "initial.states", states());
    for (const auto& [keyword, path] :
         std::map<std::string, std::string>{{"initial_timestep", "time_step.initial"},
                                            {"max_timestep", "time_step.maximum"},
                                            {"timestep_rise", "time_step.rise"}}) {
      if (run.has(keyword)) set(input_, path, run.values.at(keyword));
    }
    if (const Node test = value(run, "test_problem", "0"); parse_real(test.text) != 0)
      set(input_, "test_problem", test);

    Node stage{.location = run.where}, steps = value(run, "end_step", "640000");
    if (parse_real(steps.text) == 0) steps.text = "1";  // CloverLeaf always takes a step
    set(stage, "run.steps", steps);
    set(stage, "run.time", value(run, "end_time", "10"));
    set(input_, "stages", list({stage}));
    set_cadence("output.series", value(run, "summary_frequency", "10"), "true");
    set_cadence("output.fields", value(run, "visit_frequency", "0"), "false");
    forget_overrides(input_);
    return input_;
  }

 private:
  Node word(const std::string& content) const { return Node::scalar(content, deck_.run.where); }

  static Node value(const Settings& settings, const std::string& keyword, const std::string& fallback) {
    return settings.has(keyword) ? settings.values.at(keyword) : Node::scalar(fallback, settings.where);
  }

  static Node list(const std::vector<Node>& items) {
    return {.shape = Node::Shape::list, .children = items, .location = items.front().location};
  }

  void set(Node& tree, const std::string& path, const Node& content) {
    tree.set(path, content, content.location, diagnostics_);
  }

  static void forget_overrides(Node& node) {
    node.overridden = false;
    for (Node& child : node.children) forget_overrides(child);
  }

  /// The values of x<suffix>, y<suffix> and so on. With no fallback they must be there.
  Node per_axis(const Settings& settings, const std::string& suffix, const std::string& fallback = {}) {
    std::vector<Node> items;
    for (const std::string& axis : axes_) {
      if (fallback.empty() && !settings.has(axis + suffix))
        diagnostics_.error(settings.where, text("this state needs '", axis, suffix, "'"));
      items.push_back(value(settings, axis + suffix, fallback));
    }
    return list(items);
  }

  Node sizes() {
    const Node lower = per_axis(deck_.run, "min", "0");
    Node size = per_axis(deck_.run, "max", "100");
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      Node& length = size.children[axis];
      const double difference =
          parse_real(length.text).value_or(0) - parse_real(lower.children[axis].text).value_or(0);
      if (difference <= 0)
        diagnostics_.error(length.location,
                           text("'", axes_[axis], "max' must be above '", axes_[axis], "min'"));
      length.text = exact_digits(difference);
    }
    return size;
  }

  void set_cadence(const std::string& path, const Node& frequency, const std::string& if_zero) {
    if (parse_real(frequency.text) == 0) {
      set(input_, path, word(if_zero));
    } else {
      set(input_, path + ".steps", frequency);
    }
  }

  Node states() {
    if (deck_.states.empty())
      diagnostics_.error(deck_.run.where, "the deck has no state",
                         "add one such as: state 1 density=1 energy=1");
    Node all{.shape = Node::Shape::list, .location = deck_.run.where};
    std::int64_t previous = 0;
    for (const auto& [number, state] : deck_.states) {
      if (number != previous + 1)
        diagnostics_.error(state.where, text("state ", number, " has no state ", number - 1, " before it"));
      previous = number;
      Node item{.location = state.where};
      const Node density = value(state, "density", "0"), energy = value(state, "energy", "0");
      if (parse_real(density.text) <= 0)
        diagnostics_.error(density.location, text("state ", number, " needs a density above 0"));
      if (parse_real(energy.text) < 0)
        diagnostics_.error(energy.location, text("state ", number, " has a negative energy"));
      set(item, "density", density);
      set(item, "energy", energy);
      set(item, "velocity", per_axis(state, "vel", "0"));
      if (number > 1) set_shape(item, state);
      all.children.push_back(item);
    }
    return all;
  }

  void set_shape(Node& item, const Settings& state) {
    const Node shape = value(state, "geometry", "");
    if (shape.text == "rectangle" || shape.text == "cuboid") {
      set(item, "box.lower", per_axis(state, "min"));
      set(item, "box.upper", per_axis(state, "max"));
    } else if (shape.text == "circle" || shape.text == "sphere") {
      if (!state.has("radius")) diagnostics_.error(state.where, "this state needs 'radius'");
      set(item, "ball.center", per_axis(state, "min"));
      set(item, "ball.radius", value(state, "radius", ""));
    } else if (shape.text == "point") {
      set(item, "point", per_axis(state, "min"));
    } else {
      diagnostics_.error(
          shape.location,
          state.has("geometry") ? "unknown geometry " + quote(shape.text) : "this state needs 'geometry'",
          "the shapes are rectangle, circle, point, cuboid and sphere");
    }
  }

  DeckWords deck_;
  Diagnostics& diagnostics_;
  std::vector<std::string> axes_;
  Node input_{.location = deck_.run.where};
};

}  // namespace

std::optional<Node> read_deck(const std::shared_ptr<const Source>& source) {
  Diagnostics diagnostics;
  const auto words = read_deck_words(source, diagnostics);
  if (!words) {
    const std::string name = lower_case(std::filesystem::path(source->name).filename().string());
    if (name.starts_with("clover") && name.ends_with(".in"))
      refuse({source}, "the deck has no line '*clover'",
             source->content.find('\0') == std::string::npos ? "" : "it is not plain text; save it as UTF-8");
    return std::nullopt;
  }
  const Node input = Translator(*words, diagnostics).translate();
  diagnostics.throw_errors();
  return input;
}

}  // namespace karpos::hydro::cloverleaf
