#include "rules/language/actions.h"

#include <algorithm>

#include "rules/language/compiler.h"
#include "rules/sensors/program_names.h"
#include "src/base/text.h"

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
    targets = apps_to_pause();
    draft_.emit_constant(1);
  } else if (!about_gpus) {
    op = name.key == "setthrottle" ? Op::kSetThrottle : Op::kLowerThrottle;
    targets = throttle_of_apps(op, name, !condition.empty());
  } else if (name.key == "setgputhrottle") {
    op = Op::kSetGpuThrottle;
    targets = gpu();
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
    choice(
        "the placement", names_of(Placement()),
        "; no rule chooses cores, but ebbwork keeps to those that taskset, or CPUAffinity= in the "
        "client's systemd unit, allows");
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
std::vector<double> Actions::apps() {
  if (lexer_.at(")") || lexer_.accept("all")) {
    draft_.emit_constant(kEvery);
    return {kEvery};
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
  std::vector<double> numbers;
  for (std::size_t i = 0; i < apps.size(); ++i) {
    if (!matches_glob(to_lower(pattern), to_lower(apps[i]))) continue;
    draft_.emit_constant(numbers.emplace_back(static_cast<double>(i)));
  }
  if (!numbers.empty()) return numbers;
  const std::string cause = fmt::format("there is no app {}", excerpt(pattern));
  if (bare && closest(pattern, apps)) lexer_.fail(name.span, cause + did_you_mean(pattern, apps));
  draft_.warn(lexer_.source(), name.span,
              fmt::format("{} here, so this does nothing; write all, or {}", cause, one_of(apps)));
  return {};
}

std::size_t Actions::apps_to_pause() {
  const auto refuse = [this] {
    lexer_.fail(lexer_.peek().span,
                "pause takes one app's name at most, and lasts as long as its condition; for a "
                "duration, write if linger(CONDITION, 10min), or run `ebbwork pause 10min`");
  };
  if (lexer_.peek().kind == Token::Kind::kWord && is_digit(lexer_.peek().text.front())) refuse();
  const std::size_t count = apps().size();
  if (lexer_.at(",")) refuse();
  return count;
}

std::size_t Actions::throttle_of_apps(Op op, const Token& name, bool in_branch) {
  const std::vector<double> targets = apps();
  lexer_.require(",");
  const std::optional<double> percent = throttle().constant;
  const Source& source = lexer_.source();
  // 100% under a condition is plainly meant to lift other throttles.
  const bool may_be_slip = op == Op::kSetThrottle && !(in_branch && percent == 100);
  for (const double app : targets) {
    const Flow::Throttle* const earlier = draft_.flow.raised_by(app, percent.value_or(100), source);
    if (!may_be_slip || earlier == nullptr) continue;
    draft_.warn(
        source, name.span,
        fmt::format("this replaces the throttle from {}:{}, even when that is lower; to keep "
                    "the lower one, write lowerThrottle",
                    printable(earlier->source->name), earlier->line));
    break;
  }
  const bool combines = op == Op::kLowerThrottle;
  if (combines || &source != &draft_.sources.front()) {
    for (const double app : targets) {
      draft_.flow.add({app, percent.value_or(0), combines, &source, name.span.line});
    }
  }
  return targets.size();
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
  if (!count.constant && count.with_one_cpu <= 0 && draft_.flow.runs_with_one_cpu()) {
    draft_.warn(lexer_.source(), count.span,
                fmt::format("on this machine this can leave no thread, which stops all work on the "
                            "CPUs; to keep one, write max(1, {})",
                            lexer_.origin_of(count.span).text));
  }
}

Operand Actions::throttle() {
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
  return value;
}

void Actions::choice(std::string_view what, std::span<const std::string_view> names,
                     std::string_view advice) {
  const std::string_view word = lexer_.peek().text;
  const auto found = std::ranges::find(names, to_lower(word));
  if (found == names.end() && (word.empty() || lexer_.peek().starts_line)) {
    lexer_.fail_expecting(one_of(names));
  }
  if (found == names.end()) {
    lexer_.fail(lexer_.peek().span, fmt::format("{} is {}, expected {}{}", what, excerpt(word),
                                                one_of(names), did_you_mean(word, names, advice)));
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
