// `ebbwork pause`, and `resume`, which ends a pause.

#include "rules/language/values.h"
#include "rules/stored.h"
#include "src/cli/output.h"
#include "src/cli/places.h"

namespace ebbwork::cli {
namespace {

int set_pause(std::optional<WallTime> end, const Arguments& args) {
  std::string text;
  Visits visits = for_each_rules_dir(args, true, [&](const fs::path& dir) {
    std::string state = rules::load_pause(dir, wall_time()) ? "resumed, as far as the rules allow"
                                                            : "was not paused by hand";
    rules::save_pause(dir, end);
    const bool is_projects = protocol::is_machine_state_dir(dir.parent_path());
    if (!end && is_projects && rules::load_pause(dir.parent_path(), wall_time())) {
      throw Error(dir.native() +
                  ": all that client's projects are paused; resume them with --boinc-dir");
    }
    if (end) {
      state =
          "paused " + rules::describe_pause(rules::load_pause(dir, {}).value_or(*end), wall_time());
    }
    if (!is_projects || dir == args.offline_state_dir())
      text += fmt::format("{}: {}\n", printable(dir.native()), state);
  });
  print_either(args,
               {{"state_dirs", visits.succeeded},
                {"paused", visits.failures.empty() ? Json(end.has_value()) : Json()},
                {"failures", visits.failures}},
               visits.failures.empty() ? text : "");
  return visits.report_change();
}

}  // namespace

int pause(const Arguments& args) {
  if (!args.duration) return set_pause(rules::kUntilResumed, args);
  const Seconds length(rules::parse_value(*args.duration, rules::Type::kDuration, "the duration"));
  return set_pause(wall_time() + length, args);
}

int resume(const Arguments& args) {
  return set_pause(std::nullopt, args);
}

}  // namespace ebbwork::cli
