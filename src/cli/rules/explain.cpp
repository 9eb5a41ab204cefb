#include "src/cli/places.h"
#include "src/cli/rules/rule_file.h"
#include "src/cli/rules/rule_result.h"
#include "src/cli/rules/week.h"

namespace ebbwork::cli {

int explain_rules(const Arguments& args) {
  if (args.week) return explain_week(args);
  const rules::RuleResult result = args.rules.empty()
                                       ? evaluate_active_rules(args, likeliest_state_dir(args))
                                       : RuleFile(args).evaluate(args);
  print_either(args, rule_result_json(result), format_rule_result(result));
  return result.error ? kExitBadInput : kExitDone;
}

}  // namespace ebbwork::cli
