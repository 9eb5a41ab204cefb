// The functions that expressions can call.

#include <array>
#include <bitset>

#include "rules/language/expressions.h"
#include "src/platform/system.h"

namespace ebbwork::rules {
namespace {

Operand parse_is_running(Parser& parser, const Token& /*name*/) {
  parser.emit_constant(0);
  do {
    const Token name =
        parser.take_name("a program's name, in quotes if it is a path", Expect::kName);
    if (!parser.state.variables.contains(name.key)) {
      emit_program_name(parser, name);
      parser.state.bare_programs.insert(name.key);
    } else if (emit_word(parser, name).type != Type::kName) {
      parser.fail(
          name.span,
          fmt::format("{0} is a variable, and holds no name; for the program, write \"{0}\"",
                      name.text));
    }
    if ((parser.at(Token::Kind::kWord) && !parser.at("then")) || parser.at("/")) {
      parser.fail(name.span, "put commas between names, and quotes around one with a space or a /");
    }
    parser.emit_binary([origin = parser.origin_of(name.span)](Evaluation& evaluation, double so_far,
                                                              double program) {
      return logical_or(so_far, evaluation.is_running(origin, program));
    });
  } while (parser.accept(",", Expect::kName));
  return {Type::kTruth};
}

using Weekdays = std::bitset<7>;  // Monday is first

std::size_t parse_day(Parser& parser) {
  const std::optional<Literal> day = word_literal(parser.peek().key);
  if (!day || day->type != Type::kDay) parser.fail_expecting(describe(Type::kDay));
  parser.take();
  return static_cast<std::size_t>(day->value);
}

// Parses a day or a range of days, and adds it to `days`.
void parse_days(Parser& parser, Weekdays& days) {
  std::size_t day = parse_day(parser);
  const std::size_t last = parser.accept("-") || parser.accept("to") ? parse_day(parser) : day;
  for (days.set(last); day != last; day = (day + 1) % 7) days.set(day);
}

void parse_hours(Parser& parser) {
  constexpr double kHour = 3600;
  const Operand from = parse_primary(parser);
  require_type(parser, from, Type::kTime);
  if (!parser.accept("to")) parser.require("-");
  const std::string end = to_lower(parser.peek().text);
  const Operand until = parse_primary(parser);
  require_type(parser, until, Type::kTime);
  if (!from.constant || !until.constant || end.starts_with('0') || end.ends_with('m')) return;
  // Someone who uses a 12-hour clock may write 9:00-5:00 for a working day.
  const double afternoon = *until.constant + 12 * kHour;
  if (*until.constant >= kHour && *until.constant < *from.constant && *from.constant < 13 * kHour &&
      afternoon < kSecondsPerDay) {
    parser.warn(
        until.span,
        fmt::format("this is {0} on the next morning; did you mean {1}? If not, write {0}am",
                    format_value(*until.constant, Type::kTime),
                    format_value(afternoon, Type::kTime)));
  }
}

// Hours that cross midnight belong to the day on which they start.
double is_during(Evaluation& evaluation, const Origin& origin, Weekdays days, double from,
                 double until) {
  const double day = evaluation.sense(origin, *find_sensor("weekday"));
  const double time = evaluation.sense(origin, *find_sensor("time"));
  if (!known(day) || !known(time) || !known(from) || !known(until)) return kUnknown;
  const auto today = static_cast<std::size_t>(day);
  if (from < until) return truth(days[today] && time >= from && time < until);
  return truth((days[today] && time >= from) || (days[(today + 6) % 7] && time < until));
}

// The arguments are any days, followed by any ranges of hours.
Operand parse_during(Parser& parser, const Token& name) {
  Weekdays days;
  bool more = true;
  for (; more && word_literal(parser.peek().key) &&
         !parser.state.variables.contains(parser.peek().key);
       more = parser.accept(",")) {
    parse_days(parser, days);
  }
  if (days.none()) days.set();

  parser.emit_constant(0);
  do {
    if (more) {
      parse_hours(parser);
    } else {
      parser.emit_constant(0);
      parser.emit_constant(kSecondsPerDay);
    }
    parser.emit_binary([days, origin = parser.origin_of(name.span)](Evaluation& evaluation,
                                                                    double from, double until) {
      return logical_or(evaluation.pop(), is_during(evaluation, origin, days, from, until));
    });
  } while (parser.accept(","));
  return {Type::kTruth};
}

// `Choose` is std::ranges::min or max.
template <const auto& Choose>
Operand parse_extreme(Parser& parser, const Token& /*name*/) {
  Operand result = parse_expression(parser);
  require_quantity(parser, result);
  parser.require(",");
  do {
    result = emit_operation(parser, operation<std::decay_t<decltype(Choose)>>, result.type, result,
                            parse_expression(parser));
  } while (parser.accept(","));
  return result;
}

struct BuiltInFunction {
  std::string_view name;
  Operand (*parse_arguments)(Parser&, const Token& name);
};

constexpr auto kFunctions = std::to_array<BuiltInFunction>({
    {"isRunning", parse_is_running},
    {"during", parse_during},
    {"held", parse_held},
    {"linger", parse_linger},
    {"keepBelow", parse_keep_below},
    {"min", parse_extreme<std::ranges::min>},
    {"max", parse_extreme<std::ranges::max>},
});

}  // namespace

Names function_names() {
  return names_in(all_sensors(), names_in(kFunctions));
}

Operand parse_call(Parser& parser, const Token& name) {
  const Nesting nesting(parser);
  parser.require("(", name.key == "isrunning" ? Expect::kName : Expect::kCode);
  Operand result;
  if (const BuiltInFunction* function = find_named(kFunctions, name.key)) {
    result = function->parse_arguments(parser, name);
  } else if (const SensorInfo* sensor = find_sensor(name.key)) {
    result = parse_sensor(parser, name, *sensor, sensor->per_gpu && !parser.at(")"));
  } else {
    parser.fail(name.span, fmt::format("there is no function {}{}", excerpt(name.text),
                                       hint_for_unknown(name.text, function_names())));
  }
  parser.require(")");
  result.span = parser.since(name.span);
  return result;
}

Operand parse_sensor(Parser& parser, const Token& name, const SensorInfo& sensor, bool names_gpu) {
  if (names_gpu) parse_gpu(parser);
  parser.emit([&sensor, names_gpu, origin = parser.origin_of(name.span)](Evaluation& evaluation) {
    const double gpu = names_gpu ? evaluation.pop() : kEvery;
    const std::optional<int> number =
        is_gpu_number(gpu) ? std::optional(static_cast<int>(gpu)) : std::nullopt;
    evaluation.push(number || gpu == kEvery ? evaluation.sense(origin, sensor, number) : kUnknown);
  });
  if (!sensor.feedback_warning.empty() && !parser.state.in_keep_below)
    parser.warn(name.span, std::string(sensor.feedback_warning));
  Operand reading{sensor.type, name.span};
  if (sensor.name == "granted") reading.with_one_cpu = 1;
  if (sensor.name == "cores") reading.with_one_cpu = online_cores();
  return reading;
}

}  // namespace ebbwork::rules
