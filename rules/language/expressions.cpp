// Operators and operands.
#include "rules/language/expressions.h"

#include <algorithm>
#include <array>

#include "rules/language/compiler.h"
#include "rules/sensors/sensors.h"
#include "src/base/text.h"

namespace ebbwork::rules {
namespace {

constexpr auto kComparisons = std::to_array<std::pair<std::string_view, Op>>({
    {"==", Op::kEqual},
    {"!=", Op::kUnequal},
    {"<", Op::kLess},
    {"<=", Op::kLessOrEqual},
    {">", Op::kGreater},
    {">=", Op::kGreaterOrEqual},
});

std::optional<Op> comparison_at(const Lexer& lexer) {
  for (const auto& [symbol, op] : kComparisons) {
    if (lexer.at(symbol)) return op;
  }
  return std::nullopt;
}

// As in 2.000rpm. Someone who meant a fraction would hardly write its last zero.
bool has_thousands_point(std::string_view literal) {
  const std::string_view number = literal.substr(0, literal.find_first_not_of("0123456789."));
  return number.size() > 4 && number[number.size() - 4] == '.' && number.ends_with('0') &&
         !number.starts_with('0');
}

}  // namespace

bool Expressions::is_keyword(std::string_view key) {
  constexpr auto kKeywords =
      std::to_array<std::string_view>({"if", "then", "elseif", "else", "endif", "and", "or", "not",
                                       "true", "false", "all", "include"});
  return std::ranges::find(kKeywords, key) != kKeywords.end();
}

Operand Expressions::parse() {
  Operand left = conjunction();
  while (lexer_.accept("or")) {
    check(left, Type::kTruth);
    left = combine(Op::kOr, Type::kTruth, left, conjunction());
  }
  return left;
}

Operand Expressions::parse(Type expected) {
  const Operand operand = parse();
  if (lexer_.at("=")) lexer_.fail(lexer_.peek().span, "to compare, write ==");
  check(operand, expected);
  return operand;
}

Operand Expressions::parse_gpu_number() {
  const Operand gpu = parse(Type::kNumber);
  const double number = gpu.constant.value_or(0);
  if (number < 0 || number > kHighestGpuNumber || number != std::floor(number)) {
    lexer_.fail(gpu.span, fmt::format("the GPU is {}, expected a number from `ebbwork devices`, "
                                      "0 to {}",
                                      number, kHighestGpuNumber));
  }
  return gpu;
}

void Expressions::check(const Operand& operand, Type expected) const {
  if (operand.type == expected) return;
  if (operand.type == Type::kNumber) lexer_.fail_at_decimal_comma();
  lexer_.fail(operand.span,
              fmt::format("this is {}, expected {}", describe(operand.type), describe(expected)));
}

void Expressions::require_quantity(const Operand& operand) const {
  const Type type = operand.type;
  if (type == Type::kNumber || type == Type::kDuration || type == Type::kSize) return;
  lexer_.fail(operand.span, fmt::format("this is {}, which is not for arithmetic", describe(type)));
}

Operand Expressions::constant(Type type, double value, const Span& span) {
  draft_.emit_constant(value);
  return {type, span, value, value};
}

// Except in a product, the two sides are of one type.
Operand Expressions::combine(Op op, Type type, const Operand& left, const Operand& right) {
  if (op != Op::kMultiply && op != Op::kDivide) check(right, left.type);
  draft_.emit(op);
  Operand result{type, lexer_.since(left.span)};
  result.with_one_cpu = apply(op, left.with_one_cpu, right.with_one_cpu);
  if (!left.constant || !right.constant) return result;
  result.constant = apply(op, *left.constant, *right.constant);
  if (!known(*result.constant)) lexer_.fail(right.span, "this divides by zero, or is too large");
  return result;
}

Operand Expressions::conjunction() {
  Operand left = negation();
  while (lexer_.accept("and")) {
    check(left, Type::kTruth);
    const Operand right = negation();
    const double earliest = std::max(left.earliest, right.earliest);
    const double latest = std::min(left.latest, right.latest);
    left = combine(Op::kAnd, Type::kTruth, left, right);
    if (earliest > latest) {
      draft_.warn(lexer_.source(), left.span,
                  "this is never true; across midnight, write during(22:00-6:00)");
    } else {
      std::tie(left.earliest, left.latest) = std::pair(earliest, latest);
    }
  }
  return left;
}

Operand Expressions::negation() {
  if (!lexer_.at("not")) return comparison();
  const Nesting nesting(draft_, lexer_);
  const Operand falsehood = constant(Type::kTruth, 0, lexer_.take().span);
  return combine(Op::kEqual, Type::kTruth, falsehood, negation());
}

Operand Expressions::comparison() {
  const Operand left = sum();
  const std::optional<Op> op = comparison_at(lexer_);
  if (!op) return left;
  const Span symbol = lexer_.take().span;
  const bool ordered = left.type != Type::kTruth && left.type != Type::kDay;
  if (left.type == Type::kName || (!ordered && op != Op::kEqual && op != Op::kUnequal)) {
    lexer_.fail(symbol, fmt::format("{} cannot be compared like this{}", describe(left.type),
                                    left.type == Type::kDay ? "; write during(mon-fri)" : ""));
  }
  const Operand right = sum();
  Operand result = combine(*op, Type::kTruth, left, right);
  if (left.type == Type::kTime && !left.constant && right.constant) {
    if (op == Op::kGreater || op == Op::kGreaterOrEqual) result.earliest = *right.constant;
    if (op == Op::kLess || op == Op::kLessOrEqual) result.latest = *right.constant;
  }
  if (comparison_at(lexer_)) lexer_.fail(lexer_.peek().span, "join two comparisons with and");
  return result;
}

Operand Expressions::sum() {
  Operand left = product();
  while (lexer_.at("+") || lexer_.at("-")) {
    require_quantity(left);
    const Op op = lexer_.take().key == "+" ? Op::kAdd : Op::kSubtract;
    left = combine(op, left.type, left, product());
  }
  return left;
}

Operand Expressions::product() {
  Operand left = primary();
  while (lexer_.at("*") || lexer_.at("/")) {
    const Op op = lexer_.take().key == "*" ? Op::kMultiply : Op::kDivide;
    const Operand right = primary();
    for (const Operand& factor : {left, right}) {
      require_quantity(factor);
      if (op == Op::kMultiply && lexer_.ends_in_percent(factor.span)) {
        draft_.warn(lexer_.source(), factor.span,
                    "50% is the number 50; for half of something, multiply by 0.5");
      }
    }
    if (op == Op::kDivide && right.type == left.type) {
      left = combine(op, Type::kNumber, left, right);
    } else if (op == Op::kMultiply && left.type == Type::kNumber) {
      left = combine(op, right.type, left, right);
    } else {
      check(right, Type::kNumber);
      left = combine(op, left.type, left, right);
    }
  }
  return left;
}

Operand Expressions::primary() {
  if (lexer_.at("-")) {
    const Nesting nesting(draft_, lexer_);
    const Operand zero = constant(Type::kNumber, 0, lexer_.take().span);
    return combine(Op::kSubtract, Type::kNumber, zero, primary());
  }
  if (lexer_.at("(")) {
    const Nesting nesting(draft_, lexer_);
    const Span start = lexer_.take().span;
    Operand inner = parse();
    lexer_.require(")");
    inner.span = lexer_.since(start);
    return inner;
  }
  const Token::Kind kind = lexer_.peek().kind;
  if (kind == Token::Kind::kEnd || kind == Token::Kind::kSymbol ||
      (is_keyword(lexer_.peek().key) && !word_literal(lexer_.peek().key))) {
    lexer_.fail_expecting("a value");
  }
  const Token token = lexer_.take();
  if (kind == Token::Kind::kQuoted) return program_name(token);
  if (kind == Token::Kind::kWord) return lexer_.at("(") ? call(token) : named(token);
  if (has_thousands_point(token.text)) {
    draft_.warn(lexer_.source(), token.span,
                "this point is a decimal point; write thousands without one");
  }
  return constant(token.literal.type, token.literal.value, token.span);
}

// A variable hides a sensor or a day of its name, so that new sensors break no old file.
Operand Expressions::named(const Token& name) {
  if (const Draft::Variable* variable = draft_.use_variable(name)) {
    if (variable->varies && !draft_.flow.is_always_set(variable->index)) {
      draft_.warn_of_latch(lexer_.source(), name);
    }
    draft_.emit(Op::kLoad, variable->index);
    return {variable->type, name.span, variable->constant, variable->with_one_cpu};
  }
  if (name.key == "numthreads") {
    draft_.emit(Op::kThreads);
    return {Type::kNumber, name.span};
  }
  if (const std::optional<Literal> literal = word_literal(name.key)) {
    return constant(literal->type, literal->value, name.span);
  }
  if (const SensorInfo* info = find_sensor(name.key)) return sensor(*info, name, false);

  std::vector<std::string_view> names = function_names();
  if (std::ranges::count(names, name.key, to_lower) > 0) lexer_.require("(");
  if (is_among(name.key, "weekend weekends weekdays"))
    lexer_.fail(name.span, "write days as in during(sat-sun)");
  names.insert(names.end(), day_names().begin(), day_names().end());
  for (const auto& [key, variable] : draft_.variables) names.push_back(variable.name.text);
  lexer_.fail(name.span, fmt::format("{} is not a sensor, or a variable set above{}",
                                     excerpt(name.text), hint_for_unknown(name.text, names)));
}

Operand Expressions::program_name(const Token& name) {
  constexpr std::size_t kLongestName = 255;
  std::vector<std::string>& names = draft_.program.names;
  if (trim(name.text).empty() || name.text.size() > kLongestName) {
    lexer_.fail(name.span, fmt::format("a name has 1 to {} characters", kLongestName));
  }
  if (names.size() == kMostNames) {
    lexer_.fail(name.span, fmt::format("the rules name more than {} programs", kMostNames));
  }
  if (trim(name.text) != name.text) {
    draft_.warn(lexer_.source(), name.span,
                "the space at the start or the end is part of this name");
  }
  names.emplace_back(name.text);
  return constant(Type::kName, static_cast<double>(names.size() - 1), name.span);
}

}  // namespace ebbwork::rules
