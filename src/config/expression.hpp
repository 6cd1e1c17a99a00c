#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>

namespace karpos {

using Constants = std::map<std::string, double>;

/// Where and when an expression is evaluated.
struct Point {
  std::array<double, 3> position{};  ///< x, y, z
  std::array<double, 3> index{};     ///< i, j, k
  std::array<double, 3> spacing{};   ///< dx, dy, dz
  double time = 0;                   ///< t
};

/// A number, or a formula in the members of `Point`, `pi` and the user's constants.
/// One object serves one thread; copies are independent.
class Expression {
 public:
  explicit Expression(double value = 0);

  /// Throws std::invalid_argument with the cause if `formula` is not a single valid expression.
  Expression(const std::string& formula, std::shared_ptr<const Constants> constants);

  Expression(const Expression& other);
  Expression& operator=(const Expression& other);
  ~Expression();

  double operator()(const Point& point) const;

  bool varies_along(int axis) const { return varies_along_[axis]; }
  bool varies_in_space() const { return varies_along_ != std::array{false, false, false}; }
  bool varies_in_time() const { return varies_in_time_; }
  bool is_constant() const { return formula_.empty(); }

  /// The formula, which is empty for a constant; and another one that may use the same constants.
  const std::string& formula() const { return formula_; }
  Expression sibling(const std::string& formula) const { return {formula, constants_}; }

  /// Text that is the same for two expressions if they compute the same thing in the same words.
  std::string signature() const;

  /// Whether a name is free for a constant: well formed, and no variable or function.
  static bool is_free_name(const std::string& name);

 private:
  struct Compiled;
  Compiled& compiled() const;

  double value_ = 0;
  std::string formula_;  ///< Empty for a constant.
  std::shared_ptr<const Constants> constants_;
  std::array<bool, 3> varies_along_{};
  bool varies_in_time_ = false;
  mutable std::unique_ptr<Compiled> compiled_;  ///< Made on first use.
};

}  // namespace karpos
