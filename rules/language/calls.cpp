// The functions that expressions can call.

#include <array>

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
    {"latch", parse_latch},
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
