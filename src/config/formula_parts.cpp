#include "config/formula_parts.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace karpos {
namespace {

constexpr std::size_t most_terms = 16;
constexpr int most_depth = 64;

int depth_change(char letter) { return letter == '(' ? 1 : letter == ')' ? -1 : 0; }
bool is_in_word(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '.'; }

/// Whether the sign at this place stands between two operands, and not before one or inside a number.
bool is_binary(std::string_view formula, std::size_t at) {
  const std::string_view before = trim(formula.substr(0, at));
  if (before.empty() || before.back() == ')') return !before.empty();
  std::size_t start = before.size();
  while (start > 0 && is_in_word(before[start - 1])) --start;
  if (start == before.size()) return false;
  const bool is_number = std::isdigit(before[start]) != 0 || before[start] == '.';
  return !is_number || std::tolower(before.back()) != 'e';
}

using Step = Recipe::Step;
using StepNames = std::map<std::string, Step, std::greater<>>;  // so that "<=" is tried before "<"

/// A formula's outermost operation, and the formulas of its operands. Brackets alone have no step.
struct Operation {
  std::optional<Step> step;
  std::vector<std::string> operands;
};

std::optional<Operation> as_choice(const std::string& formula) {
  int depth = 0, open_choices = 0;
  std::size_t mark = 0;
  for (std::size_t at = 0; at < formula.size(); ++at) {
    if ((depth += depth_change(formula[at])) > 0) continue;
    if (formula[at] == '?' && open_choices++ == 0) mark = at;
    if (formula[at] == ':' && --open_choices == 0) {
      return {{Step::choose,
               {formula.substr(0, mark), formula.substr(mark + 1, at - mark - 1), formula.substr(at + 1)}}};
    }
  }
  return std::nullopt;
}

/// Splits at the last of these operators, or for a power at the first.
std::optional<Operation> as_infix(const std::string& formula, const StepNames& operators) {
  std::optional<Operation> found;
  int depth = 0;
  for (std::size_t at = 0; at < formula.size() && !(found && found->step == Step::power); ++at) {
    if ((depth += depth_change(formula[at])) > 0) continue;
    for (const auto& [name, step] : operators) {
      if (formula.compare(at, name.size(), name) != 0 || !is_binary(formula, at)) continue;
      found = {step, {formula.substr(0, at), formula.substr(at + name.size())}};
      break;
    }
  }
  return found;
}

std::optional<Operation> outermost(const std::string& formula) {
  static const std::vector<StepNames> by_precedence{{{"||", Step::either}},
                                                    {{"&&", Step::both}},
                                                    {{"<", Step::less},
                                                     {"<=", Step::at_most},
                                                     {">", Step::greater},
                                                     {">=", Step::at_least},
                                                     {"==", Step::equal},
                                                     {"!=", Step::unequal}},
                                                    {{"+", Step::add}, {"-", Step::subtract}},
                                                    {{"*", Step::multiply}, {"/", Step::divide}}};
  static const StepNames functions{{"sin", Step::sin},   {"cos", Step::cos},   {"sinc", Step::sinc},
                                   {"exp", Step::exp},   {"ln", Step::log},    {"log", Step::log},
                                   {"sqrt", Step::sqrt}, {"tanh", Step::tanh}, {"abs", Step::abs},
                                   {"min", Step::min},   {"max", Step::max}};
  if (auto choice = as_choice(formula)) return choice;
  for (const StepNames& operators : by_precedence) {
    if (auto infix = as_infix(formula, operators)) return infix;
  }
  if (formula.front() == '+') return {{std::nullopt, {formula.substr(1)}}};
  if (formula.front() == '-') return {{Step::negate, {formula.substr(1)}}};
  if (auto power = as_infix(formula, {{"^", Step::power}}))
    return trim(power->operands[1]) == "2" ? Operation{Step::square, {power->operands[0]}} : *power;
  const std::size_t open = formula.find('(');
  const std::string name = formula.substr(0, open),
                    inside = formula.substr(open + 1, formula.size() - open - 2);
  if (name.empty()) return {{std::nullopt, {inside}}};
  const auto function = functions.find(name);
  if (function == functions.end()) return std::nullopt;
  if (function->second < Step::add) return {{function->second, {inside}}};
  // The earlier arguments of min or max make another such call.
  auto call = as_infix(inside, {{",", function->second}});
  if (!call) return {{std::nullopt, {inside}}};
  call->operands[0] = text(name, '(', call->operands[0], ')');
  return call;
}

struct Product {
  std::string in_space = "1", in_time = "1";
};
using Products = std::optional<std::vector<Product>>;

/// Multiplies out. A divisor must be one product.
Products joined(std::vector<Product> left, Step step, const std::vector<Product>& right) {
  if (step == Step::add || step == Step::subtract) {
    for (const Product& term : right)
      left.push_back({term.in_space, step == Step::add ? term.in_time : text("-(", term.in_time, ')')});
    return left;
  }
  if (step != Step::multiply && (step != Step::divide || right.size() > 1)) return std::nullopt;
  const char* const operation = step == Step::multiply ? ")*(" : ")/(";
  std::vector<Product> all;
  for (const Product& one : left) {
    for (const Product& other : right)
      all.push_back({text('(', one.in_space, operation, other.in_space, ')'),
                     text('(', one.in_time, operation, other.in_time, ')')});
  }
  return all;
}

Products expand(const Expression& part, int depth) {
  if (!part.varies_in_time()) return {{{.in_space = part.formula()}}};
  if (!part.varies_in_space()) return {{{.in_time = part.formula()}}};
  const auto operation = depth > most_depth ? std::nullopt : outermost(part.formula());
  if (!operation) return std::nullopt;
  const auto& [step, operands] = *operation;
  Products first = expand(part.sibling(operands.front()), depth + 1);
  if (!first || !step) return first;
  if (step == Step::negate) return joined({}, Step::subtract, *first);
  const Products second =
      operands.size() == 2 ? expand(part.sibling(operands.back()), depth + 1) : std::nullopt;
  Products all = second ? joined(*first, *step, *second) : std::nullopt;
  return all && all->size() <= most_terms ? all : std::nullopt;
}

/// `height` values lie on the stack already.
bool add_steps(Recipe& recipe, const Expression& part, int height, int depth) {
  if (height >= Recipe::deepest_stack || depth > Recipe::most_steps) return false;
  if (!part.varies_in_space() || !part.varies_in_time()) {
    recipe.parts.push_back(part);
    recipe.steps.push_back(Step::next_part);
    return recipe.parts.size() <= Recipe::most_parts;
  }
  const auto operation = outermost(part.formula());
  if (!operation) return false;
  for (const std::string& operand : operation->operands) {
    if (!add_steps(recipe, part.sibling(operand), height++, depth + 1)) return false;
  }
  if (operation->step) recipe.steps.push_back(*operation->step);
  return recipe.steps.size() <= Recipe::most_steps;
}

/// From `at`, the last place in this direction before a bracket or an operator that binds less than a
/// comparison.
std::ptrdiff_t operand_end(const std::string& formula, std::ptrdiff_t at, int direction) {
  for (int depth = 0; at + direction >= 0 && at + direction < std::ssize(formula); at += direction) {
    const char next = formula[at + direction];
    depth += direction * depth_change(next);
    if (depth < 0 || (depth == 0 && std::string_view(",?:&|").find(next) != std::string::npos)) break;
  }
  return at;
}

}  // namespace

std::optional<std::vector<SeparableTerm>> separate(const Expression& expression) {
  if (!expression.varies_in_time()) return {{{expression, Expression(1)}}};
  try {
    const Products products = expand(expression, 0);
    if (!products) return std::nullopt;
    std::vector<SeparableTerm> terms;
    for (const auto& [in_space, in_time] : *products)
      terms.push_back({expression.sibling(in_space), expression.sibling(in_time)});
    return terms;
  } catch (const std::invalid_argument&) {
    return std::nullopt;  // the brackets took a part past the longest formula
  }
}

std::optional<Recipe> Recipe::of(const Expression& expression) {
  Recipe recipe;
  return add_steps(recipe, expression, 0, 0) ? std::optional(recipe) : std::nullopt;
}

std::vector<Expression> switches_in(const Expression& expression) {
  const std::string& formula = expression.formula();
  std::vector<Expression> switches;
  const auto add = [&](std::ptrdiff_t first, std::ptrdiff_t last) {
    const Expression part = expression.sibling(formula.substr(first, last + 1 - first));
    if (part.varies_in_time() && !part.varies_in_space()) switches.push_back(part);
  };
  for (std::ptrdiff_t at = 0; at < std::ssize(formula); ++at) {
    if (formula[at] == '<' || formula[at] == '>')
      add(operand_end(formula, at, -1), operand_end(formula, at, 1));
    if (at > 0 && is_in_word(formula[at - 1])) continue;
    for (const std::string_view call : {"sign(", "floor(", "ceil(", "rint("}) {
      if (!std::string_view(formula).substr(at).starts_with(call)) continue;
      std::ptrdiff_t last = at + std::ssize(call) - 1;
      for (int depth = 1; depth > 0;) depth += depth_change(formula[++last]);
      add(at, last);
    }
  }
  return switches;
}

}  // namespace karpos
