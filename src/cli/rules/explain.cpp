#include "governor/status.h"
#include "src/cli/places.h"
#include "src/cli/rules/rule_file.h"
#include "src/cli/rules/rule_result.h"

namespace ebbwork::cli {
namespace {

// The last state directory that has rules, or else the last of all. The clients' ones come last.
fs::path likeliest_state_dir(const Arguments& args) {
  std::optional<fs::path> with_rules;
  const Visits visits = for_each_rules_dir(args, false, [&](const fs::path& dir) {
    if (!follows_machine(dir) &&
        (fs::exists(dir / rules::kActiveRules) || fs::exists(dir / governor::kSocketName)))
      with_rules = dir;
  });
  if (with_rules) return *with_rules;
  if (!visits.failures.empty()) throw Error(visits.failures.front());
  return visits.succeeded.empty() ? args.offline_state_dir() : visits.succeeded.back();
}

}  // namespace

int explain_rules(const Arguments& args) {
  const rules::RuleResult result = args.rules.empty()
                                       ? evaluate_active_rules(args, likeliest_state_dir(args))
                                       : RuleFile(args).evaluate(args);
  print_either(args, rule_result_json(result), format_rule_result(result));
  return result.error ? kExitBadInput : kExitDone;
}

}  // namespace ebbwork::cli
