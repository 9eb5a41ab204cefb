#include <nlohmann/json.hpp>

#include "rules/rulebook.h"
#include "rules/sensors/assumptions.h"
#include "src/cli/commands.h"
#include "src/cli/places.h"
#include "src/cli/rules/rule_file.h"
#include "src/cli/rules/rule_result.h"

namespace ebbwork::cli {
namespace {

// The last that has rules, which is a client's if any has; otherwise the last of all.
fs::path likeliest_state_dir(const CommonOptions& common) {
  fs::path chosen = common.offline_state_dir();
  bool has_rules = false;
  const std::vector<std::string> failures =
      for_each_state_dir(common, false, [&](const fs::path& dir) {
        const bool these = fs::exists(dir / rules::kActiveRules);
        if (these || !has_rules) chosen = dir;
        has_rules |= these;
      });
  if (!failures.empty() && !has_rules) throw Error(failures.front());
  return chosen;
}

}  // namespace

int explain_rules(const sdk::Apps& apps, const RulesOptions& options, const CommonOptions& common) {
  rules::Machine machine;
  rules::Assumptions sensors(machine);
  for (const std::string& assumption : options.assumptions) sensors.add(assumption);
  const rules::Moment moment{static_cast<double>(device::usable_cores())};

  rules::RuleResult rule_result;
  if (options.name.empty()) {
    rule_result = rules::Rulebook(likeliest_state_dir(common), {}, sdk::names_of(apps))
                      .evaluate(machine, sensors, moment);
  } else {
    RuleFile file(options.name, apps);
    rules::Interpreter interpreter(std::move(file.compiled.program));
    rule_result = rules::evaluate_now(interpreter, machine, sensors, moment);
    rule_result.file = file.path;
    rule_result.warnings = rules::headlines_of(file.compiled.warnings);
  }
  common.json ? print_json(rule_result_json(rule_result)) : print(format_rule_result(rule_result));
  return rule_result.error ? kExitBadInput : kExitDone;
}

}  // namespace ebbwork::cli
