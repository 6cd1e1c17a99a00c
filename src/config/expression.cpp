#include "config/expression.hpp"

#include <muParser.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numbers>
#include <stdexcept>
#include <vector>

#include "base/text.hpp"

namespace karpos {
namespace {

constexpr std::size_t longest_formula = 4000;
constexpr std::size_t longest_name = 64;
constexpr std::array position_names{"x", "y", "z"};
constexpr std::array index_names{"i", "j", "k"};
constexpr std::array spacing_names{"dx", "dy", "dz"};

bool is_word(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

/// muparser reads a lone `=` as an assignment, which would turn a mistyped test into a wrong value.
bool assigns(const std::string& formula) {
  for (auto at = formula.find('='); at != std::string::npos; at = formula.find('=', at + 1)) {
    const bool ends_operator = at > 0 && std::string_view("=<>!").find(formula[at - 1]) != std::string::npos;
    if (!ends_operator && formula[at + 1] != '=') return true;
  }
  return false;
}

/// Python and Fortran write a power as `**`.
std::string with_carets(std::string formula) {
  for (auto at = formula.find("**"); at != std::string::npos; at = formula.find("**", at)) {
    formula.replace(at, 2, " ^");
  }
  return formula;
}

}  // namespace

struct Expression::Compiled {
  Point point;
  mu::Parser parser;

  Compiled() {
    parser.ClearConst();
    parser.DefineConst("pi", std::numbers::pi);
    parser.DefineFun("floor", static_cast<double (*)(double)>(std::floor));
    parser.DefineFun("ceil", static_cast<double (*)(double)>(std::ceil));
    parser.DefineFun("erf", static_cast<double (*)(double)>(std::erf));
    parser.DefineFun(
        "sinc", +[](double angle) { return angle == 0 ? 1 : std::sin(angle) / angle; });
    parser.DefineVar("t", &point.time);
    for (int axis = 0; axis < 3; ++axis) {
      parser.DefineVar(position_names[axis], &point.position[axis]);
      parser.DefineVar(index_names[axis], &point.index[axis]);
      parser.DefineVar(spacing_names[axis], &point.spacing[axis]);
    }
  }

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const auto& entry : parser.GetVar()) all.push_back(entry.first);
    for (const auto& entry : parser.GetConst()) all.push_back(entry.first);
    for (const auto& entry : parser.GetFunDef()) all.push_back(entry.first);
    return all;
  }
};

Expression::Expression(double value) : value_(value) {}

Expression::Expression(const std::string& formula, std::shared_ptr<const Constants> constants)
    : formula_(with_carets(std::string(trim(formula)))), constants_(std::move(constants)) {
  if (const auto number = parse_real(formula_)) {
    *this = Expression(*number);
    return;
  }
  if (formula_.size() > longest_formula) {
    throw std::invalid_argument(text("it is longer than ", longest_formula, " characters"));
  }
  if (assigns(formula_)) throw std::invalid_argument("'=' assigns; write '==' to compare");
  try {
    const mu::Parser& parser = compiled().parser;
    const auto used = parser.GetUsedVar();
    for (const auto& [name, address] : used) {
      if (address != nullptr) continue;
      const auto near = closest_word(name, compiled().names());
      throw std::invalid_argument(
          text("'", name, "' is not defined", near ? "; did you mean '" + *near + "'?" : ""));
    }
    value_ = parser.Eval();
    if (parser.GetNumResults() != 1) {
      throw std::invalid_argument("a comma separates values; write decimals with a point");
    }
    for (int axis = 0; axis < 3; ++axis) {
      varies_along_[axis] = used.contains(position_names[axis]) || used.contains(index_names[axis]);
    }
    varies_in_time_ = used.contains("t");
    if (used.empty()) formula_.clear();
  } catch (const mu::ParserError& error) {
    // muparser takes an unknown function for a variable, and stumbles on its bracket.
    const std::string_view before =
        trim(std::string_view(formula_).substr(0, formula_.rfind('(', error.GetPos())));
    const std::string name(std::find_if_not(before.rbegin(), before.rend(), is_word).base(), before.end());
    if (error.GetCode() == mu::ecUNEXPECTED_PARENS && error.GetToken() == "(" && !name.empty())
      throw std::invalid_argument(text("'", name, "' is not a function"));
    throw std::invalid_argument(error.GetMsg());
  }
  compiled_.reset();
}

Expression::Expression(const Expression& other) { *this = other; }

Expression& Expression::operator=(const Expression& other) {
  if (this == &other) return *this;
  value_ = other.value_;
  formula_ = other.formula_;
  constants_ = other.constants_;
  varies_along_ = other.varies_along_;
  varies_in_time_ = other.varies_in_time_;
  compiled_.reset();
  return *this;
}

Expression::~Expression() = default;

Expression::Compiled& Expression::compiled() const {
  if (!compiled_) {
    compiled_ = std::make_unique<Compiled>();
    for (const auto& [name, value] : *constants_) compiled_->parser.DefineConst(name, value);
    compiled_->parser.SetExpr(formula_);
  }
  return *compiled_;
}

double Expression::operator()(const Point& point) const {
  if (is_constant()) return value_;
  Compiled& program = compiled();
  program.point = point;
  return program.parser.Eval();
}

std::string Expression::signature() const {
  if (is_constant()) return exact_digits(value_);
  std::string result, word;
  for (const char letter : formula_ + ' ') {
    if (is_word(letter)) {
      word += letter;
      continue;
    }
    const auto constant = constants_->find(word);
    result += constant == constants_->end() ? word : text('(', exact_digits(constant->second), ')');
    if (letter != ' ') result += letter;
    word.clear();
  }
  return result;
}

bool Expression::is_free_name(const std::string& name) {
  static const std::vector<std::string> taken = Compiled().names();
  return !name.empty() && name.size() <= longest_name && std::all_of(name.begin(), name.end(), is_word) &&
         std::isdigit(name.front()) == 0 && std::count(taken.begin(), taken.end(), name) == 0;
}

}  // namespace karpos
