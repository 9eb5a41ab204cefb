// Operators and operands, by recursive descent. The operators that bind most tightly come first.
#include "rules/language/expressions.h"
#include "src/base/lists.h"

#include <array>

namespace ebbwork::rules {
namespace {

struct Comparison {
  std::string_view name;
  Operation apply;
};

constexpr auto kComparisons = std::to_array<Comparison>({
    {"==", operation<std::equal_to<>>},
    {"!=", operation<std::not_equal_to<>>},
    {"<", operation<std::less<>>},
    {"<=", operation<std::less_equal<>>},
    {">", operation<std::greater<>>},
    {">=", operation<std::greater_equal<>>},
});

// Recognises a number such as 2.000rpm. Someone who meant a fraction would hardly end it in zero.
bool has_thousands_point(std::string_view literal) {
  const std::string_view number = literal.substr(0, literal.find_first_not_of("0123456789."));
  return number.size() > 4 && number[number.size() - 4] == '.' && number.ends_with('0') &&
         !number.starts_with('0');
}

// Compiles `-x` as `0 - x`, and `not x` as `false == x`.
Operand parse_prefixed(Parser& parser, Type type, Operation apply, Operand (*parse)(Parser&)) {
  const Nesting nesting(parser);
  const Operand zero = parser.emit_constant(0, type, parser.take().span);
  return emit_operation(parser, apply, type, zero, parse(parser));
}

Operand parse_product(Parser& parser) {
  Operand left = parse_primary(parser);
  while (parser.at("*") || parser.at("/")) {
    const bool divides = parser.take().key == "/";
    const Operand right = parse_primary(parser);
    for (const Operand& factor : {left, right}) {
      require_quantity(parser, factor);
      if (!divides && parser.ends_in_percent(factor.span)) {
        parser.warn(factor.span, "50% is the number 50; for half of something, multiply by 0.5");
      }
    }
    // One side must be a plain number, except that a quantity can be divided by one of its kind.
    Type type = divides ? Type::kNumber : right.type;
    if (left.type != (divides ? right.type : Type::kNumber)) {
      require_type(parser, right, Type::kNumber);
      type = left.type;
    }

    left =
        emit_operation(parser, divides ? operation<std::divides<>> : operation<std::multiplies<>>,
                       type, left, right);
  }
  return left;
}

Operand parse_sum(Parser& parser) {
  Operand left = parse_product(parser);
  while (parser.at("+") || parser.at("-")) {
    require_quantity(parser, left);
    const Operation apply =
        parser.take().key == "+" ? operation<std::plus<>> : operation<std::minus<>>;
    left = emit_operation(parser, apply, left.type, left, parse_product(parser));
  }
  return left;
}

Operand parse_comparison(Parser& parser) {
  const Operand left = parse_sum(parser);
  const Comparison* const comparison = find_named(kComparisons, parser.peek().key);
  if (comparison == nullptr) return left;
  const Token symbol = parser.take();
  const bool ordered = left.type != Type::kTruth && left.type != Type::kDay;
  if (left.type == Type::kName || (!ordered && !is_among(symbol.key, "== !="))) {
    parser.fail(symbol.span, fmt::format("{} cannot be compared like this{}", describe(left.type),
                                         left.type == Type::kDay ? "; write during(mon-fri)" : ""));
  }
  const Operand right = parse_sum(parser);
  Operand result = emit_operation(parser, comparison->apply, Type::kTruth, left, right);
  if (left.type == Type::kTime && !left.constant && right.constant) {
    if (symbol.key.starts_with('>')) result.earliest = *right.constant;
    if (symbol.key.starts_with('<')) result.latest = *right.constant;
  }
  if (find_named(kComparisons, parser.peek().key) != nullptr)
    parser.fail_here("join two comparisons with and");
  return result;
}

Operand parse_negation(Parser& parser) {
  return parser.at("not")
             ? parse_prefixed(parser, Type::kTruth, operation<std::equal_to<>>, parse_negation)
             : parse_comparison(parser);
}

Operand parse_conjunction(Parser& parser) {
  Operand left = parse_negation(parser);
  while (parser.accept("and")) {
    require_type(parser, left, Type::kTruth);
    const Operand right = parse_negation(parser);
    const double earliest = std::max(left.earliest, right.earliest);
    const double latest = std::min(left.latest, right.latest);
    left = emit_operation(parser, logical_and, Type::kTruth, left, right);
    if (earliest > latest) {
      parser.warn(left.span, "this is never true; across midnight, write during(22:00-6:00)");
    } else {
      std::tie(left.earliest, left.latest) = std::pair(earliest, latest);
    }
  }
  return left;
}

}  // namespace

Operand parse_expression(Parser& parser) {
  Operand left = parse_conjunction(parser);
  while (parser.accept("or")) {
    require_type(parser, left, Type::kTruth);
    left = emit_operation(parser, logical_or, Type::kTruth, left, parse_conjunction(parser));
  }
  return left;
}

Operand parse_expression(Parser& parser, Type expected) {
  const Operand operand = parse_expression(parser);
  if (parser.at("=")) parser.fail_here("to compare, write ==");
  require_type(parser, operand, expected);
  return operand;
}

Operand parse_primary(Parser& parser) {
  if (parser.at("-"))
    return parse_prefixed(parser, Type::kNumber, operation<std::minus<>>, parse_primary);
  if (parser.at("(")) {
    const Nesting nesting(parser);
    const Span start = parser.take().span;
    Operand inner = parse_expression(parser);
    parser.require(")");
    inner.span = parser.since(start);
    return inner;
  }
  if (parser.at(Token::Kind::kEnd) || parser.at(Token::Kind::kSymbol) ||
      (is_keyword(parser.peek().key) && !word_literal(parser.peek().key))) {
    parser.fail_expecting("a value");
  }
  const Token token = parser.take();
  if (token.kind == Token::Kind::kQuoted) return emit_program_name(parser, token);
  if (token.kind == Token::Kind::kWord)
    return parser.at("(") ? parse_call(parser, token) : emit_word(parser, token);
  if (has_thousands_point(token.text)) {
    parser.warn(token.span, "this point is a decimal point; write thousands without one");
  }
  return parser.emit_constant(token.literal.value, token.literal.type, token.span);
}

void parse_gpu(Parser& parser) {
  const Operand gpu =
      parser.accept("all") ? parser.emit_constant(kEvery) : parse_expression(parser, Type::kNumber);
  if (gpu.constant && gpu.constant != kEvery && !is_gpu_number(*gpu.constant)) {
    parser.fail(gpu.span,
                fmt::format("the GPU is {}, expected a number from `ebbwork devices`, 0 to {}",
                            *gpu.constant, kHighestGpuNumber));
  }
}

void require_type(const Parser& parser, const Operand& operand, Type expected) {
  if (operand.type == expected) return;
  if (operand.type == Type::kNumber) parser.fail_at_decimal_comma();
  if (expected == Type::kDate)
    parser.fail(operand.span, "write dates as in during(jul 1 - jul 14)");
  parser.fail(operand.span,
              fmt::format("this is {}, expected {}", describe(operand.type), describe(expected)));
}

void require_quantity(const Parser& parser, const Operand& operand) {
  const Type type = operand.type;
  if (type == Type::kNumber || type == Type::kDuration || type == Type::kSize) return;
  parser.fail(operand.span, fmt::format("this is {}, which is not for arithmetic", describe(type)));
}

Operand emit_operation(const Parser& parser, Operation apply, Type type, const Operand& left,
                       const Operand& right) {
  // Except in a product or a quotient, the two sides must have the same type.
  if (apply != operation<std::multiplies<>> && apply != operation<std::divides<>>)
    require_type(parser, right, left.type);
  parser.emit_binary([apply](Evaluation&, double a, double b) { return apply(a, b); });
  Operand result{type, parser.since(left.span), std::nullopt,
                 apply(left.with_one_cpu, right.with_one_cpu)};
  if (!left.constant || !right.constant) return result;
  result.constant = apply(*left.constant, *right.constant);
  if (!known(*result.constant)) parser.fail(right.span, "this divides by zero, or is too large");
  return result;
}

// A variable hides a sensor or a day of the same name, so that a new sensor breaks no old file.
Operand emit_word(Parser& parser, const Token& name) {
  if (Variable* const variable = parser.use_variable(name)) {
    if (variable->varies && parser.state.find_assignment(variable->index) == nullptr) {
      parser.warn_of_forgetting(*variable, name);
    }
    parser.emit([index = variable->index](Evaluation& evaluation) { evaluation.load(index); });
    const Operand& value = variable->last_value;
    return variable->is_conditional
               ? Operand{value.type, name.span}
               : Operand{value.type, name.span, value.constant, value.with_one_cpu};
  }
  if (name.key == "numthreads") {
    parser.emit([granted = find_sensor("granted")](Evaluation& evaluation) {
      evaluation.push(
          evaluation.result.limits.threads.value.value_or(evaluation.sensors.read(*granted, {})));
    });
    return {Type::kNumber, name.span};
  }
  if (const std::optional<Literal> literal = word_literal(name.key)) {
    return parser.emit_constant(literal->value, literal->type, name.span);
  }
  if (const SensorInfo* sensor = find_sensor(name.key))
    return parse_sensor(parser, name, *sensor, false);

  Names names = function_names();
  if (contains(names, name.key, to_lower)) parser.require("(");
  if (is_among(name.key, "weekend weekends weekdays"))
    parser.fail(name.span, "write days as in during(sat-sun)");
  names.insert(names.end(), kDayNames.begin(), kDayNames.end());
  for (const auto& [key, variable] : parser.state.variables) names.push_back(variable.name.text);
  parser.fail(name.span, fmt::format("{} is not a sensor, or a variable set above{}",
                                     excerpt(name.text), hint_for_unknown(name.text, names)));
}

Operand emit_program_name(const Parser& parser, const Token& name) {
  constexpr std::size_t kLongestName = 255;
  std::vector<std::string>& names = parser.state.program.names;
  if (trim(name.text).empty() || name.text.size() > kLongestName) {
    parser.fail(name.span, fmt::format("a name has 1 to {} characters", kLongestName));
  }
  if (names.size() == kMostNames) {
    parser.fail(name.span, fmt::format("the rules name more than {} programs", kMostNames));
  }
  if (trim(name.text) != name.text) {
    parser.warn(name.span, "the space at the start or the end is part of this name");
  }
  names.emplace_back(name.text);
  return parser.emit_constant(static_cast<double>(names.size() - 1), Type::kName, name.span);
}

}  // namespace ebbwork::rules
