// The parts of the compiler that deal with expressions.
#pragma once

#include <functional>
#include <string_view>

#include "rules/language/parser.h"

namespace ebbwork::rules {

// An operator or function of two values. An unknown operand gives an unknown result, unless the
// other operand decides an `and` or an `or`.
using Operation = double (*)(double left, double right);

template <class Function>
double operation(double left, double right) {
  const double result = Function()(left, right);
  return known(left) && known(right) && std::isfinite(result) ? result : kUnknown;
}

inline double logical_and(double left, double right) {
  return left == 0 || right == 0 ? 0 : operation<std::logical_and<>>(left, right);
}

inline double logical_or(double left, double right) {
  return left == 1 || right == 1 ? 1 : operation<std::logical_or<>>(left, right);
}

// Whether this word cannot be the name of a variable.
inline bool is_keyword(std::string_view key) {
  return is_among(key, "if then elseif else endif and or not true false all include");
}

// These are in expressions.cpp.
Operand parse_expression(Parser& parser);
Operand parse_expression(Parser& parser, Type expected);
Operand parse_primary(Parser& parser);
void parse_gpu(Parser& parser);  // a number, or all
void require_type(const Parser& parser, const Operand& operand, Type expected);
void require_quantity(const Parser& parser, const Operand& operand);
Operand emit_word(Parser& parser, const Token& name);
Operand emit_program_name(const Parser& parser, const Token& name);

// Emits an operation on the two operands that were compiled last. Its result has the given type.
Operand emit_operation(const Parser& parser, Operation apply, Type type, const Operand& left,
                       const Operand& right);

// These are in calls.cpp. The names include those of the sensors.
Names function_names();
Operand parse_call(Parser& parser, const Token& name);
Operand parse_sensor(Parser& parser, const Token& name, const SensorInfo& sensor, bool names_gpu);

// This is in during.cpp, and parses the arguments of during().
Operand parse_during(Parser& parser, const Token& name);

// These are in steadiness.cpp, and parse the arguments of held(), linger(), latch() and
// keepBelow().
Operand parse_held(Parser& parser, const Token& name);
Operand parse_linger(Parser& parser, const Token& name);
Operand parse_latch(Parser& parser, const Token& name);
Operand parse_keep_below(Parser& parser, const Token& name);

}  // namespace ebbwork::rules
