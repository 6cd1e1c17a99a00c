#pragma once

#include "grid/moving_pattern.hpp"
#include "micromagnetics/cells/magnet.hpp"

namespace karpos::micromagnetics::cells {

template <class Real>
struct AddPattern {
  Field<Real> pattern, sum;
  Real weight;
  bool is_first;

  KARPOS_INLINE void operator()(int i, int j, int k) const {
    using T = Pack<Real>;
    store(sum.at(i, j, k),
          T(weight) * load<T>(pattern.at(i, j, k)) + (is_first ? T(0) : load<T>(sum.at(i, j, k))));
  }
};

/// Keeps a coefficient at `factor` times an expression of the input. A sum of patterns in space times
/// functions of time is cheaper than any other mix.
template <class Real>
class Signal {
 public:
  Signal(Node source, double factor, Coefficient<Real>& target, const Mesh& mesh, const Layout& layout,
         const Communicator& ranks)
      : source_(std::move(source)), factor_(factor), target_(target), mesh_(mesh), ranks_(ranks) {
    const Expression whole = source_.expression();
    if (!whole.varies_in_space()) {
      courses_ = {whole};
      return;
    }
    for (const auto& [in_space, in_time] : separate(whole).value_or(std::vector<SeparableTerm>{})) {
      Node pattern = source_;
      pattern.value = std::make_shared<const Expression>(in_space);
      patterns_.emplace_back("drive::pattern", layout);
      ranks_.together([&] { sample(pattern, 0, factor_, mesh_, patterns_.back(), 0); });
      courses_.push_back(in_time);
    }
    if (courses_.empty()) mix_.emplace(source_, mesh_);
    sum_ = patterns_.size() == 1 ? patterns_.front() : Field<Real>("drive::sum", layout);
    target_ = {1, sum_.at(0, 0, 0)};
  }

  /// The fields of one component that it would keep.
  static int fields(const Expression& whole) {
    if (!whole.varies_in_space()) return 0;
    const auto terms = separate(whole);
    return terms && terms->size() > 1 ? static_cast<int>(terms->size()) + 1 : 1;
  }

  void set_time(double time) {
    if (mix_) return ranks_.together([&] { mix_->sample(time, factor_, sum_, 0); });
    if (courses_.size() == 1) {
      target_.scale = value(courses_.front(), time, patterns_.empty() ? factor_ : 1);
      return;
    }
    for (std::size_t term = 0; term < patterns_.size(); ++term) {
      for_each_pack<Real>("drive::add", mesh_.block.extent(),
                          AddPattern<Real>{patterns_[term], sum_, value(courses_[term], time, 1), term == 0});
    }
  }

 private:
  Real value(const Expression& course, double time, double scale) const {
    const auto number = static_cast<Real>(scale * course({.spacing = mesh_.spacing, .time = time}));
    if (!std::isfinite(number))
      refuse(source_.location, text(quote(source_.text), " is not finite at t = ", time, " s"));
    return number;
  }

  Node source_;
  double factor_;
  Coefficient<Real>& target_;
  Mesh mesh_;
  Communicator ranks_;
  std::vector<Expression> courses_;
  std::vector<Field<Real>> patterns_;
  std::optional<MovingPattern> mix_;
  Field<Real> sum_;
};

/// Keeps a magnet's forces at what one stage asks for.
template <class Real>
class Drive {
 public:
  Drive(const Node& input, const Node& stage, Magnet<Real>& magnet, const Communicator& ranks, double time)
      : magnet_(magnet), ranks_(ranks), time_(time) {
    Forces<Real>& forces = magnet.forces() = {};
    if (const Node* field = drive_of(input, stage, "field"))
      bind(field->children.front(), forces.applied, field->has("B") ? 1 / mu0 : 1);
    if (const Node* temperature = drive_of(input, stage, "temperature")) {
      bind(*temperature, forces.temperature);
      temperature_location_ = temperature->location;
    }
    if (const Node* flow = drive_of(input, stage, "zhang_li")) {
      forces.drift_is_current = flow->has("J");
      bind(flow->children.front(), forces.drift,
           flow->has("J") ? -bohr_magneton * mu0 / elementary_charge : 1);
      bind((*flow)["beta"], forces.beta);
      if (flow->has("P")) bind((*flow)["P"], forces.drift_polarisation);
    }
    if (const Node* layer = drive_of(input, stage, "slonczewski")) {
      bind_transfer(*layer, "P", forces.transfers[0]);
      bind((*layer)["Lambda"], forces.transfers[0].asymmetry);
      bind((*layer)["epsilon_prime"], forces.transfers[0].field_like);
    }
    if (const Node* metal = drive_of(input, stage, "spin_orbit")) {
      bind_transfer(*metal, "theta_SH", forces.transfers[1]);
      bind((*metal)["field_like"], forces.transfers[1].field_ratio);
    }
    require_warmth();
  }

  bool varies_in_time() const { return !moving_.empty(); }

  void set_time(double time) {
    if (time == std::exchange(time_, time)) return;
    for (const std::size_t index : moving_) signals_[index].set_time(time);
    require_warmth();
  }

  /// The last time before the first jump from `start` to `end`, and the first time after it, if there is a
  /// jump.
  std::optional<std::pair<double, double>> jump_between(double start, double end) const {
    const auto has_jumped = [&](double time) {
      return std::ranges::any_of(switches_, [&](const Expression& each) {
        const Triple& spacing = magnet_.mesh().spacing;
        return each({.spacing = spacing, .time = start}) != each({.spacing = spacing, .time = time});
      });
    };
    if (!has_jumped(end)) return std::nullopt;
    std::pair span{start, end};
    for (int halving = 0; halving < 50; ++halving) {
      const double middle = std::midpoint(span.first, span.second);
      (has_jumped(middle) ? span.second : span.first) = middle;
    }
    return span;
  }

 private:
  void bind(const Node& source, Coefficient<Real>& target, double factor = 1) {
    signals_.emplace_back(source, factor, target, magnet_.mesh(), magnet_.storage().scalars, ranks_)
        .set_time(time_);
    const Expression whole = source.expression();
    if (whole.varies_in_time()) moving_.push_back(signals_.size() - 1);
    for (const Expression& each : switches_in(whole)) switches_.push_back(each);
  }

  void bind(const Node& list, VectorCoefficient<Real>& target, double factor = 1) {
    for (int axis = 0; axis < 3; ++axis) bind(list.children[axis], target.parts[axis], factor);
  }

  void bind_transfer(const Node& settings, const std::string& polarisation, SpinTransfer<Real>& transfer) {
    const double thickness =
        settings.has("thickness") ? settings["thickness"].real() : magnet_.grid().edge(2);
    transfer.strength = static_cast<Real>(reduced_planck / (elementary_charge * thickness));
    bind(settings["J"], transfer.current);
    bind(settings[polarisation], transfer.polarisation);
    bind(settings["p"], transfer.spin);
  }

  /// A temperature that is negative in some cells only shows as an m that is not finite.
  void require_warmth() const {
    const Coefficient<Real>& temperature = magnet_.forces().temperature;
    if (temperature.cells == nullptr && temperature.scale < 0)
      refuse(temperature_location_,
             text("the temperature falls to ", temperature.scale, " K at t = ", time_, " s"));
  }

  Magnet<Real>& magnet_;
  Communicator ranks_;
  double time_;
  std::deque<Signal<Real>> signals_;
  std::vector<std::size_t> moving_;
  std::vector<Expression> switches_;
  Location temperature_location_;
};

}  // namespace karpos::micromagnetics::cells
