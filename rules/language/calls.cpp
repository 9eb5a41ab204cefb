// The functions that expressions can call.

#include <algorithm>
#include <utility>

#include "rules/language/expressions.h"
#include "rules/sensors/sensors.h"
#include "src/base/text.h"
#include "src/platform/system.h"

namespace ebbwork::rules {

std::vector<std::string_view> Expressions::function_names() {
  std::vector<std::string_view> names = {"isRunning", "during", "held", "linger",
                                         "keepBelow", "min",    "max"};
  for (const SensorInfo& info : all_sensors()) names.push_back(info.name);
  return names;
}

Operand Expressions::call(const Token& name) {
  const Nesting nesting(draft_, lexer_);
  lexer_.require("(", name.key == "isrunning" ? Expect::kName : Expect::kCode);
  Operand result;
  if (name.key == "isrunning") {
    result = is_running();
  } else if (name.key == "during") {
    result = during(name);
  } else if (name.key == "held" || name.key == "linger") {
    result = timer(name.key == "held" ? Op::kHeld : Op::kLinger);
  } else if (name.key == "keepbelow") {
    result = keep_below();
  } else if (name.key == "min" || name.key == "max") {
    result = extreme(name.key == "min" ? Op::kMin : Op::kMax);
  } else if (const SensorInfo* info = find_sensor(name.key)) {
    result = sensor(*info, name, info->per_gpu && !lexer_.at(")") && !lexer_.accept("all"));
  } else {
    lexer_.fail(name.span, fmt::format("there is no function {}{}", excerpt(name.text),
                                       hint_for_unknown(name.text, function_names())));
  }
  lexer_.require(")");
  result.span = lexer_.since(name.span);
  return result;
}

Operand Expressions::sensor(const SensorInfo& info, const Token& name, bool of_one_gpu) {
  if (of_one_gpu) parse_gpu_number();
  draft_.emit(of_one_gpu ? Op::kSenseGpu : Op::kSense, &info - all_sensors().data(),
              lexer_.origin_of(name.span));
  if (info.name == "gpuLoad" && !draft_.in_keep_below) {
    draft_.warn(
        lexer_.source(), name.span,
        "gpuLoad includes ebbwork's own work, so on a GPU that ebbwork uses this rule can set "
        "itself off; to give way to another program, use isRunning");
  }
  Operand reading{info.type, name.span};
  if (info.name == "granted") reading.with_one_cpu = 1;
  if (info.name == "cores") reading.with_one_cpu = online_cores();
  return reading;
}

Operand Expressions::is_running() {
  draft_.emit_constant(0);
  do {
    const Token::Kind kind = lexer_.peek().kind;
    if (kind != Token::Kind::kWord && kind != Token::Kind::kQuoted) {
      lexer_.fail_expecting("a program's name, in quotes if it is a path");
    }
    const Token name = lexer_.take(Expect::kName);
    if (draft_.variables.contains(name.key)) {
      if (named(name).type != Type::kName) {
        lexer_.fail(
            name.span,
            fmt::format("{0} is a variable, and holds no name; for the program, write \"{0}\"",
                        name.text));
      }
    } else {
      program_name(name);
      draft_.bare_programs.insert(name.key);
    }
    const bool goes_on = lexer_.peek().kind == Token::Kind::kWord || lexer_.at("/");
    if (goes_on && !lexer_.at("then")) {
      lexer_.fail(name.span, "put commas between names, and quotes around one with a space or a /");
    }
    draft_.emit(Op::kRunning, 0, lexer_.origin_of(name.span));
    draft_.emit(Op::kOr);
  } while (lexer_.accept(",", Expect::kName));
  return {Type::kTruth, {}};
}

// Any days, then any ranges of hours.
Operand Expressions::during(const Token& name) {
  std::size_t chosen = 0;
  const auto at_day = [this] {
    const Token& token = lexer_.peek();
    return word_literal(token.key) && !draft_.variables.contains(token.key);
  };
  bool more = true;
  for (; more && at_day(); more = lexer_.accept(",")) chosen |= days();
  if (chosen == 0) chosen = 0x7f;

  draft_.emit_constant(0);
  do {
    if (more) {
      hours();
    } else {
      draft_.emit_constant(0);
      draft_.emit_constant(kSecondsPerDay);
    }
    draft_.emit(Op::kDuring, chosen, lexer_.origin_of(name.span));
    draft_.emit(Op::kOr);
  } while (lexer_.accept(","));
  return {Type::kTruth, {}};
}

void Expressions::hours() {
  constexpr double kHour = 3600;
  const Operand from = primary();
  check(from, Type::kTime);
  if (!lexer_.accept("to")) lexer_.require("-");
  const std::string end = to_lower(lexer_.peek().text);
  const Operand until = primary();
  check(until, Type::kTime);
  if (!from.constant || !until.constant || *until.constant < kHour) return;
  if (end.starts_with('0') || end.ends_with('m')) return;
  // 9:00-5:00 reads as a working day on a 12-hour clock.
  const double afternoon = *until.constant + 12 * kHour;
  if (*from.constant >= 13 * kHour || *from.constant <= *until.constant ||
      afternoon <= *from.constant || afternoon >= kSecondsPerDay) {
    return;
  }
  draft_.warn(lexer_.source(), until.span,
              fmt::format("this is {0} on the next morning; did you mean {1}? If not, write {0}am",
                          format_value(*until.constant, Type::kTime),
                          format_value(afternoon, Type::kTime)));
}

// A day, or a range of days, with a bit for each.
std::size_t Expressions::days() {
  const auto take_day = [this] {
    const std::optional<Literal> day = word_literal(lexer_.peek().key);
    if (!day || day->type != Type::kDay) lexer_.fail_expecting(describe(Type::kDay));
    lexer_.take();
    return static_cast<std::size_t>(day->value);
  };
  std::size_t day = take_day();
  const std::size_t last = lexer_.accept("-") || lexer_.accept("to") ? take_day() : day;
  std::size_t bits = std::size_t{1} << last;
  for (; day != last; day = (day + 1) % 7) bits |= std::size_t{1} << day;
  return bits;
}

Operand Expressions::extreme(Op op) {
  Operand result = parse();
  require_quantity(result);
  lexer_.require(",");
  do {
    result = combine(op, result.type, result, parse());
  } while (lexer_.accept(","));
  return result;
}

Operand Expressions::timer(Op op) {
  parse(Type::kTruth);
  lexer_.require(",");
  parse(Type::kDuration);
  draft_.emit(op, draft_.program.memories++);
  return {Type::kTruth, {}};
}

Operand Expressions::keep_below() {
  const bool nested = std::exchange(draft_.in_keep_below, true);
  const Operand reading = parse(Type::kNumber);
  lexer_.require(",");
  const Operand target = parse(Type::kNumber);
  draft_.in_keep_below = nested;
  if (target.constant.value_or(1) <= 0) lexer_.fail(target.span, "the target must be above 0");
  if (reading.constant) {
    draft_.warn(
        lexer_.source(), reading.span,
        "the reading comes first and then the target, as in keepBelow(cpuTemperature, 75C)");
  }
  draft_.emit(Op::kKeepBelow, draft_.program.memories++);
  return {Type::kNumber, {}};
}

}  // namespace ebbwork::rules
