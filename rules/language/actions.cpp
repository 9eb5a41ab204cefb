#include "rules/language/actions.h"

#include <array>

#include "rules/language/expressions.h"

namespace ebbwork::rules {
namespace {

// What a statement does to one of its targets when it runs.
struct Change {
  const Program& program;
  Limits& limits;
  double target;  // the number of an AppPattern or of a GPU, or kEvery
  double value;
  const Origin& origin;

  [[nodiscard]] double percent() const { return std::clamp(value, 0.0, 100.0); }

  [[nodiscard]] std::vector<AppLimits*> apps() const {
    std::vector<AppLimits*> named;
    for (std::size_t i = 0; i < program.apps.size(); ++i) {
      if (target == kEvery ||
          program.app_patterns[static_cast<std::size_t>(target)].matches(program.apps[i]))
        named.push_back(&limits.apps[i]);
    }
    return named;
  }

  void set_for_gpus(auto limit, auto new_value) const {
    if (is_gpu_number(target)) {
      limits.single_out(static_cast<int>(target)).*limit = {new_value, origin};
    } else if (target == kEvery) {
      limits.other_gpus.*limit = {new_value, origin};
      for (GpuLimits& gpu : limits.gpus) gpu.*limit = {new_value, origin};
    }
  }
};

using Effect = void (*)(const Change&);

// The instruction pops a value, and then that many targets.
void emit_change(const Parser& parser, const Token& name, std::size_t targets, Effect effect) {
  parser.state.actions += targets;
  if (parser.state.actions > kMostActions) {
    parser.fail(name.span, fmt::format("the rules set more than {} limits", kMostActions));
  }
  Origin origin = parser.origin_of(parser.since(name.span));
  origin.condition = parser.block().condition;
  parser.emit([targets, effect, origin](Evaluation& evaluation) {
    const double value = evaluation.pop();
    for (std::size_t i = 0; i < targets; ++i) {
      const Change change{evaluation.program, evaluation.result.limits, evaluation.pop(), value,
                          origin};
      if (evaluation.live() && known(value)) effect(change);
    }
  });
}

// Parses the second argument of an action that sets a throttle, and returns it if it is constant.
std::optional<double> parse_percent(Parser& parser) {
  parser.require(",");
  const Operand value = parse_expression(parser, Type::kNumber);
  const double percent = value.constant.value_or(100);
  if (percent < 0 || percent > 100) {
    parser.fail(value.span, fmt::format("the throttle is {:g}%, expected 0% to 100%", percent));
  }
  if (parser.at(",")) parser.fail_here("one value is enough; 12.5 has a point");
  if (percent > 0 && percent < 1 && !parser.ends_in_percent(value.span)) {
    parser.warn(value.span,
                fmt::format("this throttle is {:g}%; did you mean {:g}%?", percent, 100 * percent));
  }
  return value.constant;
}

// `hint` is what to say about a word that resembles none of the names.
void parse_choice(Parser& parser, const Names& names, std::string_view what,
                  std::string_view hint = "") {
  const std::string_view word = parser.peek().text;
  const auto found = std::ranges::find(names, to_lower(word));
  if (found == names.end() && (word.empty() || parser.peek().starts_line || parser.at(")"))) {
    parser.fail_expecting(one_of(names));
  }
  if (found == names.end()) {
    parser.fail_here(fmt::format("the {} is {}, expected {}{}", what, excerpt(word), one_of(names),
                                 did_you_mean(word, names, hint)));
  }
  parser.take();
  parser.emit_constant(static_cast<double>(found - names.begin()));
}

// Returns a throttle that is set on the way here and that a setThrottle could raise, or null.
const EarlierThrottle* find_raised(const Parser& parser, const Targets& apps, double percent) {
  for (const double app : apps) {
    for (const Block& block : parser.state.open_blocks) {
      for (const EarlierThrottle& earlier : block.throttles) {
        const bool same_app = earlier.app == app || earlier.app == kEvery || app == kEvery;
        const bool unexpected = earlier.is_lowering || earlier.source != &parser.source();
        if (same_app && unexpected && earlier.least_percent < percent) return &earlier;
      }
    }
  }
  return nullptr;
}

// The next five functions parse an action's arguments. They push its targets and then its value,
// and return the number of targets.

std::size_t parse_app_throttle(Parser& parser, const Token& name) {
  const Targets apps = parse_apps(parser);
  const std::optional<double> percent = parse_percent(parser);
  const bool lowers = name.key == "lowerthrottle";
  // 100% under a condition is plainly meant to lift other throttles.
  const bool lifts = percent == 100 && !parser.block().condition.empty();
  if (const EarlierThrottle* earlier = find_raised(parser, apps, percent.value_or(100));
      earlier != nullptr && !lowers && !lifts) {
    parser.warn(
        name.span,
        fmt::format("this replaces the throttle from {}:{}, even when that is lower; to keep "
                    "the lower one, write lowerThrottle",
                    printable(earlier->source->name), earlier->line));
  }
  if (lowers || parser.state.open_files.size() > 1) {
    for (const double app : apps) {
      parser.block().throttles.push_back(
          {app, percent.value_or(0), lowers, &parser.source(), name.span.line});
    }
  }
  return 1;
}

std::size_t parse_gpu_throttle(Parser& parser, const Token& /*name*/) {
  parse_gpu(parser);
  parse_percent(parser);
  return 1;
}

std::size_t parse_gpu_list(Parser& parser, const Token& name) {
  std::size_t count = 1;
  for (parse_gpu(parser); parser.accept(","); ++count) parse_gpu(parser);
  parser.emit_constant(truth(name.key == "excludegpu"));
  return count;
}

std::size_t parse_pause(Parser& parser, const Token& /*name*/) {
  const bool has_duration = parser.at(Token::Kind::kWord) && is_digit(parser.peek().text.front());
  if (!has_duration) parse_apps(parser);
  if (has_duration || parser.at(",")) {
    parser.fail_here(
        "pause takes one app's name at most, and lasts as long as its condition; for a "
        "duration, write if linger(CONDITION, 10min), or run `ebbwork pause 10min`");
  }
  parser.emit_constant(1);
  return 1;
}

std::size_t parse_cores(Parser& parser, const Token& /*name*/) {
  parser.emit_constant(kEvery);
  parse_choice(parser, names_of(Cores()), "kind of core");
  return 1;
}

void set_throttle(const Change& change) {
  for (AppLimits* app : change.apps()) app->throttle_percent = {change.percent(), change.origin};
}

void lower_throttle(const Change& change) {
  for (AppLimits* app : change.apps()) {
    if (change.percent() < app->throttle_percent.value)
      app->throttle_percent = {change.percent(), change.origin};
  }
}

void set_gpu_throttle(const Change& change) {
  change.set_for_gpus(&GpuLimits::throttle_percent, change.percent());
}

void set_gpu_exclusion(const Change& change) {
  change.set_for_gpus(&GpuLimits::excluded, change.value != 0);
}

void pause_apps(const Change& change) {
  for (AppLimits* app : change.apps()) app->paused = {true, change.origin};
}

void use_cores(const Change& change) {
  change.limits.cores = {static_cast<Cores>(change.value), change.origin};
}

struct Action {
  std::string_view name;
  Expect first_argument;
  std::size_t (*parse_arguments)(Parser&, const Token& name);
  Effect effect;
};

constexpr auto kActions = std::to_array<Action>({
    {"setThrottle", Expect::kName, parse_app_throttle, set_throttle},
    {"lowerThrottle", Expect::kName, parse_app_throttle, lower_throttle},
    {"setGPUThrottle", Expect::kCode, parse_gpu_throttle, set_gpu_throttle},
    {"excludeGPU", Expect::kCode, parse_gpu_list, set_gpu_exclusion},
    {"includeGPU", Expect::kCode, parse_gpu_list, set_gpu_exclusion},
    {"pause", Expect::kName, parse_pause, pause_apps},
    {"useCores", Expect::kCode, parse_cores, use_cores},
});

struct Setting {
  std::string_view name;
  void (*parse_value)(Parser&, const Setting&);
  Effect effect;

  // For a choice, this is what to say about a word that resembles none of the choices. For an
  // amount, it is the range in words.
  std::string_view hint = {};
  double least = 0;
  double most = kEvery;
};

template <class Choice>
void parse_choice(Parser& parser, const Setting& setting) {
  parse_choice(parser, names_of(Choice()), setting.name, setting.hint);
}

Operand parse_amount(Parser& parser, const Setting& setting, Type type) {
  const Operand amount = parse_expression(parser, type);
  if (amount.constant && (*amount.constant < setting.least || *amount.constant > setting.most)) {
    parser.fail(amount.span, fmt::format("{} is {}, expected {}", setting.name,
                                         format_value(*amount.constant, type), setting.hint));
  }
  return amount;
}

void parse_duration(Parser& parser, const Setting& setting) {
  parse_amount(parser, setting, Type::kDuration);
}

void parse_threads(Parser& parser, const Setting& setting) {
  if (parser.at("all")) parser.fail_here("for all the threads, write granted");
  const Operand count = parse_amount(parser, setting, Type::kNumber);
  if (count.constant && parser.ends_in_percent(count.span)) {
    parser.fail(count.span, "numthreads is a count; for half of them, write granted / 2");
  }
  if (!count.constant && count.with_one_cpu <= 0 && parser.block().runs_with_one_cpu) {
    parser.warn(count.span,
                fmt::format("on this machine this can leave no thread, which stops all work on the "
                            "CPUs; to keep one, write max(1, {})",
                            parser.origin_of(count.span).text));
  }
}

// A computed value is brought into the setting's range.
constexpr auto kSettings = std::to_array<Setting>({
    {"numthreads", parse_threads,
     [](const Change& change) {
       change.limits.threads = {std::max(change.value, 0.0), change.origin};
     },
     "0 or more"},
    {"priority", parse_choice<Priority>,
     [](const Change& change) {
       change.limits.priority = {static_cast<Priority>(change.value), change.origin};
     }},
    {"placement", parse_choice<Placement>,
     [](const Change& change) {
       change.limits.placement = {static_cast<Placement>(change.value), change.origin};
     },
     "; to keep to the efficiency cores, write useCores(efficiency)"},
    {"handBackAfter", parse_duration,
     [](const Change& change) {
       change.limits.hand_back_after_s = {std::max(change.value, 0.0), change.origin};
     },
     "0s or more"},
    {"returnAfter", parse_duration,
     [](const Change& change) {
       change.limits.return_after_s = {std::clamp(change.value, 1.0, kSecondsPerDay),
                                       change.origin};
     },
     "1s to 24h", 1, kSecondsPerDay},
});

}  // namespace

Names action_names() {
  return names_in(kActions);
}

Names setting_names() {
  return names_in(kSettings);
}

bool parse_action(Parser& parser, const Token& name) {
  const Action* const action = find_named(kActions, name.key);
  if (action == nullptr) return false;
  parser.require("(", action->first_argument);
  const std::size_t targets = action->parse_arguments(parser, name);
  parser.require(")");
  emit_change(parser, name, targets, action->effect);
  return true;
}

bool parse_setting(Parser& parser, const Token& name) {
  const Setting* const setting = find_named(kSettings, name.key);
  if (setting == nullptr) return false;
  parser.require("=");
  parser.emit_constant(kEvery);
  setting->parse_value(parser, *setting);
  emit_change(parser, name, 1, setting->effect);
  return true;
}

}  // namespace ebbwork::rules
