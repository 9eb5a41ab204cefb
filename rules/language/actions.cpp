#include "ebbwork/rules/language/actions.h"

#include <algorithm>

#include "ebbwork/base/text.h"
#include "ebbwork/rules/language/compiler.h"
#include "ebbwork/rules/sensors/program_names.h"

namespace ebbwork::rules {

std::vector<std::string_view> Actions::call_names() {
  return {"setThrottle", "lowerThrottle", "setGPUThrottle", "excludeGPU", "includeGPU", "pause"};
}

std::vector<std::string_view> Actions::setting_names() {
  return {"numthreads", "priority", "placement", "handBackAfter", "returnAfter"};
}

bool Actions::parse_call(const Token& name, const std::string& condition) {
  if (std::ranges::count(call_names(), name.key, to_lower) == 0) return false;
  const bool about_gpus = name.key.find("gpu") != std::string::npos;
  lexer_.require("(", about_gpus ? Expect::kCode : Expect::kName);
  Op op = Op::kExcludeGpu;
  std::size_t targets = 0;
  if (name.key == "pause") {
    op = Op::kPause;
    targets = apps();
    draft_.emit_constant(1);
  } else if (name.key.ends_with("throttle")) {
    op = name.key == "setthrottle" ? Op::kSetThrottle : Op::kLowerThrottle;
    if (about_gpus) op = Op::kSetGpuThrottle;
    targets = about_gpus ? gpu() : apps();
    lexer_.require(",");
    throttle();
  } else {
    do targets += gpu();
    while (lexer_.accept(","));
    draft_.emit_constant(name.key == "excludegpu" ? 1 : 0);
  }
  lexer_.require(")");
  emit(op, targets, name, condition);
  return true;
}

bool Actions::parse_setting(const Token& name, const std::string& condition) {
  if (std::ranges::count(setting_names(), name.key, to_lower) == 0) return false;
  lexer_.require("=");
  draft_.emit_constant(kEvery);
  Op op = Op::kSetThreads;
  if (name.key == "numthreads") {
    threads();
  } else if (name.key == "priority") {
    op = Op::kSetPriority;
    choice("the priority", names_of(Priority()));
  } else if (name.key == "placement") {
    op = Op::kSetPlacement;
    choice("the placement", names_of(Placement()));
  } else if (name.key == "handbackafter") {
    op = Op::kSetHandBackAfter;
    amount("handBackAfter", Type::kDuration, 0, kEvery, "0s or more");
  } else {
    op = Op::kSetReturnAfter;
    amount("returnAfter", Type::kDuration, 1, kSecondsPerDay, "1s to 24h");
  }
  emit(op, 1, name, condition);
  return true;
}

// One file may serve dispatchers with different apps, so an app that this one lacks is no error,
// unless it looks like a slip.
std::size_t Actions::apps() {
  if (lexer_.at(")") || lexer_.accept("all")) {
    draft_.emit_constant(kEvery);
    return 1;
  }
  const Token name = lexer_.peek();
  std::string pattern(name.text);
  if (const Draft::Variable* variable = draft_.use_variable(name)) {
    const bool fixed = variable->type == Type::kName && variable->constant;
    pattern = fixed ? draft_.program.names[static_cast<std::size_t>(*variable->constant)] : "";
  }
  const bool bare = name.kind == Token::Kind::kWord;
  if (pattern.empty() ||
      (bare ? !is_letter(pattern[0]) && pattern[0] != '*' : name.kind != Token::Kind::kQuoted)) {
    lexer_.fail(name.span, "expected an app's name, or all, as in setThrottle(all, 50%)");
  }
  lexer_.take();
  const std::vector<std::string_view> apps(draft_.program.apps.begin(), draft_.program.apps.end());
  std::size_t count = 0;
  for (std::size_t i = 0; i < apps.size(); ++i) {
    if (!matches_glob(to_lower(pattern), to_lower(apps[i]))) continue;
    draft_.emit_constant(static_cast<double>(i));
    ++count;
  }
  if (count > 0) return count;
  const std::string cause = fmt::format("there is no app {}", excerpt(pattern));
  if (bare && closest(pattern, apps)) lexer_.fail(name.span, cause + did_you_mean(pattern, apps));
  draft_.warn(lexer_.source(), name.span,
              fmt::format("{} here, so this does nothing; write all, or {}", cause, one_of(apps)));
  return 0;
}

std::size_t Actions::gpu() {
  if (lexer_.accept("all")) {
    draft_.emit_constant(kEvery);
  } else {
    expressions_.parse_gpu_number();
  }
  return 1;
}

void Actions::threads() {
  if (lexer_.at("all")) lexer_.fail(lexer_.peek().span, "for all the threads, write granted");
  const Operand count = amount("numthreads", Type::kNumber, 0, kEvery, "0 or more");
  if (count.constant && lexer_.ends_in_percent(count.span)) {
    lexer_.fail(count.span, "numthreads is a count; for half of them, write granted / 2");
  }
}

void Actions::throttle() {
  const Operand value = expressions_.parse(Type::kNumber);
  const double percent = value.constant.value_or(100);
  if (percent < 0 || percent > 100) {
    lexer_.fail(value.span, fmt::format("the throttle is {:g}%, expected 0% to 100%", percent));
  }
  if (lexer_.at(",")) lexer_.fail(lexer_.peek().span, "one value is enough; 12.5 has a point");
  if (percent > 0 && percent < 1 && !lexer_.ends_in_percent(value.span)) {
    draft_.warn(lexer_.source(), value.span,
                fmt::format("this throttle is {:g}%; did you mean {:g}%?", percent, 100 * percent));
  }
}

void Actions::choice(std::string_view what, std::span<const std::string_view> names) {
  const std::string_view word = lexer_.peek().text;
  const auto found = std::ranges::find(names, to_lower(word));
  if (found == names.end() && (word.empty() || lexer_.peek().starts_line)) {
    lexer_.fail_expecting(one_of(names));
  }
  if (found == names.end()) {
    lexer_.fail(lexer_.peek().span, fmt::format("{} is {}, expected {}{}", what, excerpt(word),
                                                one_of(names), did_you_mean(word, names)));
  }
  lexer_.take();
  draft_.emit_constant(static_cast<double>(found - names.begin()));
}

Operand Actions::amount(std::string_view what, Type type, double least, double most,
                        std::string_view range) {
  const Operand operand = expressions_.parse(type);
  const double value = operand.constant.value_or(least);
  if (value >= least && value <= most) return operand;
  lexer_.fail(operand.span,
              fmt::format("{} is {}, expected {}", what, format_value(value, type), range));
}

void Actions::emit(Op op, std::size_t targets, const Token& name, const std::string& condition) {
  draft_.actions += targets;
  if (draft_.actions > kMostActions) {
    lexer_.fail(name.span, fmt::format("the rules set more than {} limits", kMostActions));
  }
  Origin origin = lexer_.origin_of(lexer_.since(name.span));
  origin.condition = condition;
  draft_.emit(op, targets, std::move(origin));
}

}  // namespace ebbwork::rules
