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

}  // namespace

int check_rules(const Arguments& args) try {
  RuleFile file(args);
  const rules::RuleResult result = file.evaluate(args);
  Json unknown = Json::array();
  std::string text;
  for (const rules::Reading& reading : result.readings) {
    if (reading.value) continue;
    const rules::Origin& at = reading.origin;
    unknown.push_back(at.text);
    text += fmt::format("{}:{}:{}: note: {} is {}\n", printable(at.file), at.line, at.column,
                        at.text, explain_unknown(reading));
  }
  if (!args.json) {
    file.print_warnings();
    file.note_if_empty();
  }
  print_either(args, verdict_json(nullptr, result.warnings, unknown),
               text + printable(file.path.native()) + ": no errors\n");
  return kExitDone;
} catch (const InputError& error) {
  print_either(args, verdict_json(error.what(), Json::array(), Json::array()), "");
  throw;
}

}  // namespace ebbwork::cli
