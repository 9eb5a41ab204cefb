// `ebbwork pause`, `throttle` and `resume`.

#include "src/cli/by_hand.h"

#include <fmt/format.h>

#include "rules/language/values.h"
#include "rules/stored.h"
#include "src/cli/output.h"

namespace ebbwork::cli {
namespace {

// Reads words such as "90min", "for 1 hour" or "until 18:00".
WallTime end_from(std::span<const std::string> words) {
  if (words.empty()) return rules::kUntilResumed;
  const std::string all = fmt::to_string(fmt::join(words, " "));
  const std::string first = to_lower(all.substr(0, all.find(' ')));
  const std::string_view rest = trim(std::string_view(all).substr(first.size()));
  const WallTime time = wall_time();
  if (first != "until") {
    return time + Seconds(rules::parse_value(first == "for" ? rest : all, rules::Type::kDuration,
                                             "the duration"));
  }
  const Seconds time_of_day(rules::parse_value(rest, rules::Type::kTime, "the time"));
  const WallTime today = local_time_on(time, 0, time_of_day);
  return today > time ? today : local_time_on(time, 1, time_of_day);
}

// `change` returns the new state of the place in words.
ManualChange change_each_place(const Arguments& args,
                               const std::function<std::string(const fs::path&)>& change) {
  ManualChange outcome;
  outcome.visits = for_each_rules_dir(args, true, [&](const fs::path& dir) {
    const std::string state = change(dir);
    if (!protocol::is_machine_state_dir(dir.parent_path()) || dir == args.offline_state_dir())
      outcome.text += fmt::format("{}: {}\n", printable(dir.native()), state);
  });
  return outcome;
}

int report_manual_change(ManualChange change, const char* field, const Json& value,
                         const Arguments& args) {
  const bool failed = !change.visits.failures.empty();
  print_either(args,
               {{"state_dirs", change.visits.succeeded},
                {field, failed ? Json() : value},
                {"failures", change.visits.failures}},
               failed ? "" : change.text);
  return change.visits.report_change();
}

void require_no_machine_throttle(const fs::path& dir) {
  if (protocol::is_machine_state_dir(dir.parent_path()) &&
      rules::load_throttle(dir.parent_path(), wall_time()))
    throw Error(dir.native() +
                ": all that client's projects are throttled; end that with --boinc-dir");
}

std::string describe_throttle(const rules::ManualThrottle& throttle) {
  return fmt::format("throttled to {}% {}", throttle.percent,
                     rules::describe_pause(throttle.end, wall_time()));
}

}  // namespace

ManualChange pause_until(WallTime end, const Arguments& args) {
  return change_each_place(args, [end](const fs::path& dir) {
    rules::save_pause(dir, end);
    return "paused " + rules::describe_pause(rules::load_pause(dir, {}).value_or(end), wall_time());
  });
}

ManualChange resume_work(const Arguments& args) {
  return change_each_place(args, [](const fs::path& dir) -> std::string {
    const bool was_paused = rules::load_pause(dir, wall_time()).has_value();
    const std::optional<rules::ManualThrottle> throttle = rules::load_throttle(dir, wall_time());
    rules::save_pause(dir, std::nullopt);
    if (!was_paused) rules::save_throttle(dir, std::nullopt);
    if (protocol::is_machine_state_dir(dir.parent_path()) &&
        rules::load_pause(dir.parent_path(), wall_time())) {
      throw Error(dir.native() +
                  ": all that client's projects are paused; resume them with --boinc-dir");
    }
    if (!was_paused && throttle) require_no_machine_throttle(dir);
    if (was_paused && throttle) return "resumed, but still " + describe_throttle(*throttle);
    return was_paused || throttle ? "resumed, as far as the rules allow" : "was not paused by hand";
  });
}

int pause(const Arguments& args) {
  return report_manual_change(pause_until(end_from(args.words), args), "paused", true, args);
}

int resume(const Arguments& args) {
  return report_manual_change(resume_work(args), "paused", false, args);
}

int throttle(const Arguments& args) {
  std::optional<rules::ManualThrottle> wanted;
  if (to_lower(args.percent) != "off" || !args.words.empty()) {
    // The sign may have been typed as a word of its own.
    const std::span<const std::string> words =
        std::span(args.words).subspan(!args.words.empty() && args.words.front() == "%" ? 1 : 0);
    wanted = {rules::parse_value(args.percent, rules::Type::kNumber, "the throttle"),
              end_from(words)};
    if (wanted->percent > 100) {
      throw InputError(
          "", fmt::format("the throttle is {}, expected 0% to 100%", excerpt(args.percent)));
    }
  }
  const auto change = [&wanted](const fs::path& dir) {
    rules::save_throttle(dir, wanted);
    if (!wanted) require_no_machine_throttle(dir);
    return wanted ? describe_throttle(*wanted) : "not throttled by hand";
  };
  return report_manual_change(change_each_place(args, change), "throttle",
                              wanted ? number_json(wanted->percent) : Json(100), args);
}

}  // namespace ebbwork::cli
