#pragma once

#include <string_view>

#include "rules/language/parser.h"
#include "rules/sensors/sensors.h"

namespace ebbwork::rules {

// Compiles the expression that starts at the lexer's token. All throw RuleError.
class Expressions {
public:
  Expressions(Lexer& lexer, Draft& draft) : lexer_(lexer), draft_(draft) {}

  Operand parse();
  Operand parse(Type expected);
  Operand parse_gpu_number();

  // Whether it is a word that cannot be a variable.
  static bool is_keyword(std::string_view key);

private:
  void check(const Operand& operand, Type expected) const;
  void require_quantity(const Operand& operand) const;
  Operand constant(Type type, double value, const Span& span);
  Operand combine(Op op, Type type, const Operand& left, const Operand& right);

  // From the loosest binding to the tightest.
  Operand conjunction();
  Operand negation();
  Operand comparison();
  Operand sum();
  Operand product();
  Operand primary();
  Operand named(const Token& name);
  Operand program_name(const Token& name);

  // These are in calls.cpp.
  static std::vector<std::string_view> function_names();
  Operand call(const Token& name);
  Operand sensor(const SensorInfo& info, const Token& name, bool of_one_gpu);
  Operand is_running();
  Operand during(const Token& name);
  std::size_t days();
  Operand extreme(Op op);
  void hours();
  Operand timer(Op op);
  Operand keep_below();

  Lexer& lexer_;
  Draft& draft_;
};

}  // namespace ebbwork::rules
