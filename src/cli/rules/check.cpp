#include <cstdio>
#include <nlohmann/json.hpp>

#include "rules/rulebook.h"
#include "src/base/text.h"
#include "src/cli/commands.h"
#include "src/cli/output.h"
#include "src/cli/rules/rule_file.h"
#include "src/cli/rules/rule_result.h"

namespace ebbwork::cli {
namespace {

Json verdict_json(const Json& error, const Json& warnings, const Json& unknown) {
  return {{"valid", error.is_null()},
          {"error", error},
          {"warnings", warnings},
          {"unknown_sensors", unknown}};
}

void show_verdict(RuleFile file, bool json) {
  rules::Interpreter interpreter(std::move(file.compiled.program));
  rules::Machine machine;
  const rules::Moment moment{static_cast<double>(device::usable_cores())};
  std::vector<rules::Reading> unknown =
      rules::evaluate_now(interpreter, machine, machine, moment).readings;
  std::erase_if(unknown, [](const rules::Reading& reading) { return reading.value.has_value(); });
  if (json) {
    Json names = Json::array();
    for (const rules::Reading& reading : unknown) names.push_back(reading.origin.text);
    print_json(verdict_json(nullptr, rules::headlines_of(file.compiled.warnings), names));
    return;
  }
  file.print_warnings();
  file.note_if_empty();
  for (const rules::Reading& reading : unknown) {
    const rules::Origin& at = reading.origin;
    print(fmt::format("{}:{}:{}: note: {} is {}\n", printable(at.file), at.line, at.column, at.text,
                      explain_unknown(reading)));
  }
  print(fmt::format("{}: no errors\n", printable(file.path.native())));
}

}  // namespace

int check_rules(const sdk::Apps& apps, const RulesOptions& options, const CommonOptions& common) {
  try {
    show_verdict(RuleFile(options.name, apps), common.json);
  } catch (const InputError& error) {
    if (common.json) print_json(verdict_json(error.what(), Json::array(), Json::array()));
    throw;
  }
  return kExitDone;
}

}  // namespace ebbwork::cli
