#include "support/decay.hpp"

#include <csignal>
#include <numeric>

namespace karpos::test {
namespace {

class Decay final : public Simulation {
 public:
  Decay(const Node& input, const Communicator& ranks)
      : input_(input),
        ranks_(ranks),
        count_(input["count"].integer()),
        first_(count_ * ranks.rank() / ranks.size()),
        values_(count_ * (ranks.rank() + 1) / ranks.size() - first_) {}

  void initialise() override {
    std::iota(values_.begin(), values_.end(), input_["initial.lowest"].real() + static_cast<double>(first_));
  }

  State state() override {
    const auto at = [this](const Box& piece) { return values_.begin() + (piece.first[0] - first_); };
    const Array array{
        .name = "u",
        .shape = {count_},
        .owned = {{first_}, {std::ssize(values_)}},
        .get = [at](const Box& piece, auto to) { std::copy_n(at(piece), to.size(), to.begin()); },
        .set = [at](const Box& piece, auto from) { std::copy(from.begin(), from.end(), at(piece)); }};
    return {{array}, {{"dt", &last_dt_}}};
  }

  void begin_stage(const Node& stage, const Clock& /*clock*/) override { settles_ = stage.key == "settle"; }

  void advance(Leg& leg) override {
    while (leg.is_open()) {
      const Clock& clock = leg.clock();
      last_dt_[0] = std::min(1.1 * last_dt_[0], 0.07);
      const double time = std::min(clock.time + last_dt_[0], leg.landing_time());
      for (double& value : values_) value *= 1 - input_["rate"].real() * (time - clock.time);
      if (leg.count_step(time)) leg.record(measure());
      if (settles_ && measure()[0] < 1) leg.end_stage();
      if (is_cue("signal_at", clock) && ranks_.rank() == ranks_.size() - 1) std::raise(SIGUSR1);
      if (is_cue("nan_at", clock)) std::fill(values_.begin(), values_.end(), NAN);
      if (is_cue("fail_at", clock)) throw numerical_error("failed on cue");
    }
  }

  std::vector<Column> columns() const override { return {{"largest", "Decay"}}; }

  std::vector<double> measure() override {
    std::vector largest{values_.empty() ? 0 : values_.back()};
    ranks_.maximum(largest);
    return largest;
  }

  Results results() override { return {{"u.largest", measure()[0]}, {"seed", input_["seed"].integer()}}; }
  double work_per_step() const override { return static_cast<double>(count_); }

  std::optional<GridSnapshot> snapshot() override {
    const Array line = state().arrays.front();
    const Array grid{"u",
                     {1, 1, count_},
                     {{0, 0, first_}, {1, 1, std::ssize(values_)}},
                     false,
                     [line](const Box& piece, auto to) {
                       line.get({{piece.first[2]}, {piece.count[2]}}, to);
                     }};
    return GridSnapshot{.cells = {count_, 0, 0}, .spacing = {1, 1, 1}, .cell_data = {grid}};
  }

 private:
  bool is_cue(const char* key, const Clock& clock) const {
    return input_.has(key) && input_[key].integer() == clock.step;
  }

  Node input_;
  Communicator ranks_;
  std::int64_t count_, first_;
  std::vector<double> values_, last_dt_{0.01};
  bool settles_ = false;
};

}  // namespace

Module decay_module() {
  return {.name = "decay",
          .work_unit = "value-steps",
          .keys = {Key::integer("count", "values").at_least(1).defaults_to("5"),
                   Key::real("rate", "of decay").defaults_to("1"), Key::integer("signal_at", "step"),
                   Key::integer("nan_at", "step"), Key::integer("fail_at", "step"),
                   Key::file("notes", "an input file"), Key::expression("shape", "unused"),
                   Key::section("initial", "start", {Key::real("lowest", "first value").defaults_to("1")})
                       .defaults_to("{}")},
          .stages = {timed_stage("run", "decay", "s", {}), Key::section("settle", "decay to below 1", {})},
          .memory = [](const Node& input) { return 8 * static_cast<double>(input["count"].integer()); },
          .create = [](const Node& input,
                       const Communicator& ranks) { return std::make_unique<Decay>(input, ranks); }};
}

}  // namespace karpos::test
