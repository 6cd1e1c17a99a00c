#include "grid/moving_pattern.hpp"

#include <limits>

namespace karpos {
namespace {

/// Values that repeat along the axes whose stride is zero, or else one number.
struct Repeating {
  const double* values = nullptr;
  Vector<std::int64_t> stride{};
  double number = 0;

  static Repeating of(const Field<double>& field, const Block& block, const Expression& expression) {
    const auto stride = [&](int axis, std::int64_t stored) {
      return expression.varies_along(block.order[axis]) ? stored : 0;
    };
    return {field.at(0, 0, 0), {stride(0, 1), stride(1, field.row_stride), stride(2, field.plane_stride)}};
  }

  template <class T>
  KARPOS_INLINE T at(int i, int j, int k) const {
    if (values == nullptr) return T(number);
    const double* const row = values + j * stride.y + k * stride.z;
    return stride.x == 0 ? T(*row) : load<T>(row + i);
  }
};

struct FollowRecipe {
  using T = Pack<double>;
  using Step = Recipe::Step;
  Step steps[Recipe::most_steps];
  int count;
  Repeating parts[Recipe::most_parts];
  Field<double> result;

  KARPOS_INLINE static T of_one(Step step, T a) {
    using std::abs, std::cos, std::exp, std::log, std::sin, std::sqrt, std::tanh;
    switch (step) {
      case Step::negate:
        return -a;
      case Step::square:
        return a * a;
      case Step::sin:
        return sin(a);
      case Step::cos:
        return cos(a);
      case Step::sinc:
        return select(a == T(0), T(1), sin(a) / a);
      case Step::exp:
        return exp(a);
      case Step::log:
        return log(a);
      case Step::sqrt:
        return sqrt(a);
      case Step::tanh:
        return tanh(a);
      default:
        return abs(a);
    }
  }

  KARPOS_INLINE static T of_two(Step step, T a, T b) {
    const T yes(1), no(0);
    switch (step) {
      case Step::add:
        return a + b;
      case Step::subtract:
        return a - b;
      case Step::multiply:
        return a * b;
      case Step::divide:
        return a / b;
      case Step::min:
        return select(b < a, b, a);
      case Step::max:
        return select(a < b, b, a);
      case Step::less:
        return select(a < b, yes, no);
      case Step::at_most:
        return select(a <= b, yes, no);
      case Step::greater:
        return select(a > b, yes, no);
      case Step::at_least:
        return select(a >= b, yes, no);
      case Step::equal:
        return select(a == b, yes, no);
      case Step::unequal:
        return select(a == b, no, yes);
      case Step::both:
        return select(a == no || b == no, no, yes);
      case Step::either:
        return select(a == no && b == no, no, yes);
      default:
        break;
    }
    // xsimd's own power is wrong at zero.
    double powers[pack_width<double>];
    for (int index = 0; index < pack_width<double>; ++index)
      powers[index] = std::pow(lane(a, index), lane(b, index));
    return load<T>(powers);
  }

  KOKKOS_FUNCTION void operator()(int i, int j, int k) const {
    T below[Recipe::deepest_stack], top(0);
    for (int index = 0, part = 0, height = 0; index < count; ++index) {
      const Step step = steps[index];
      if (step == Step::next_part) {
        below[height++] = top;
        top = parts[part++].at<T>(i, j, k);
      } else if (step == Step::choose) {
        height -= 2;
        top = select(below[height] == T(0), top, below[height + 1]);
      } else {
        top = step < Step::add ? of_one(step, top) : of_two(step, below[--height], top);
      }
    }
    store(result.at(i, j, k), top);
  }
};

template <class Real>
struct SpreadOut {
  Repeating from;
  double scale, largest;
  Field<Real> field;
  int component;
  int* has_overflowed;

  KARPOS_INLINE void operator()(int i, int j, int k) const {
    const double value = scale * from.at<double>(i, j, k);
    if (!(abs(value) <= largest)) Kokkos::atomic_exchange(has_overflowed, 1);
    *field.at(i, j, k, component) = static_cast<Real>(value);
  }
};

}  // namespace

MovingPattern::MovingPattern(Node expression, const Mesh& mesh)
    : source_(std::move(expression)),
      mesh_(mesh),
      recipe_(Recipe::of(source_.expression())),
      distinct_(distinct_points(mesh.block, source_.expression()).extent()),
      has_overflowed_("pattern::has_overflowed") {
  if (!recipe_) return;
  whole_ = Field<double>("pattern::whole", Layout::of<double>(distinct_, 1));
  try {
    for (const Expression& part : recipe_->parts) {
      Field<double>& values = parts_.emplace_back();
      if (!part.varies_in_space()) continue;
      const Mesh points{distinct_points(mesh.block, part), mesh.origin, mesh.spacing};
      values = Field<double>("pattern::part", Layout::of<double>(points.block.extent(), 1));
      Node named = source_;
      named.value = std::make_shared<const Expression>(part);
      karpos::sample(named, 0, 1, points, values, 0);
    }
  } catch (const Error&) {
    recipe_.reset();  // a part that is not finite may lie in a branch that is not taken
  }
}

template <class Real>
void MovingPattern::sample(double time, double scale, const Field<Real>& field, int component) const {
  if (recipe_) {
    FollowRecipe kernel{.count = static_cast<int>(recipe_->steps.size()), .result = whole_};
    std::copy(recipe_->steps.begin(), recipe_->steps.end(), kernel.steps);
    for (std::size_t index = 0; index < parts_.size(); ++index) {
      const Expression& part = recipe_->parts[index];
      kernel.parts[index] = part.varies_in_space()
                                ? Repeating::of(parts_[index], mesh_.block, part)
                                : Repeating{.number = part({.spacing = mesh_.spacing, .time = time})};
    }
    for_each_pack<double>("pattern::combine", distinct_, kernel);
    for_each_point(
        "pattern::spread", mesh_.block.extent(),
        SpreadOut<Real>{Repeating::of(whole_, mesh_.block, source_.expression()), scale,
                        std::numeric_limits<Real>::max(), field, component, has_overflowed_.data()});
    int has_overflowed = 0;
    Kokkos::deep_copy(has_overflowed, has_overflowed_);
    if (has_overflowed == 0) return;
  }
  // This also names the point where a value is not finite.
  karpos::sample(source_, time, scale, mesh_, field, component);
}

template void MovingPattern::sample(double, double, const Field<float>&, int) const;
template void MovingPattern::sample(double, double, const Field<double>&, int) const;

}  // namespace karpos
