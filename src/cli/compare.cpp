#include <nlohmann/json.hpp>

#include "src/cli/commands.h"
#include "src/cli/output.h"

namespace ebbwork::cli {
namespace {

int print_verdict(const sdk::Verdict& verdict, const CommonOptions& common) {
  Json json = {{"verdict", verdict.name}};
  json.update(verdict.json.empty() ? Json{{"remarks", verdict.remarks}}
                                   : Json::parse(verdict.json));
  std::string text = format_table(verdict.table);
  for (const std::string& remark : verdict.remarks) text += printable(remark) + '\n';
  common.json ? print_json(json) : print(text + printable(verdict.name) + '\n');
  return verdict.passes ? kExitDone : kExitFailed;
}

// An app may have a verdict for a result that cannot be opened. Otherwise that is bad input.
sdk::Verdict judge_unreadable(const sdk::App& app, const sdk::Input& expected,
                              const InputError& error) {
  std::optional<sdk::Verdict> verdict;
  try {
    verdict = app.judge(expected, {error.diagnostic().file, {}});
  } catch (const InputError& refusal) {
    if (refusal.diagnostic().file == expected.name) throw;
  }
  if (!verdict) throw InputError(error);
  return {verdict->name, verdict->passes, {error.what()}};
}

}  // namespace

int compare(const sdk::App& app, const CompareOptions& options, const CommonOptions& common) {
  const sdk::Input expected =
      sdk::take_output(app.info(), options.expected, open_input(options.expected));
  sdk::Input actual;
  try {
    actual = sdk::take_output(app.info(), options.actual, open_input(options.actual));
  } catch (const InputError& error) {
    return print_verdict(judge_unreadable(app, expected, error), common);
  }
  if (const auto verdict = app.judge(expected, actual)) return print_verdict(*verdict, common);

  const std::optional<std::string> difference = app.compare(expected, actual);
  if (common.json) {
    print_json({{"verdict", difference ? "different" : "the same"},
                {"reason", difference ? Json(*difference) : Json()}});
  } else {
    print(difference ? fmt::format("different: {}\n", printable(*difference)) : "the same\n");
  }
  return difference ? kExitFailed : kExitDone;
}

}  // namespace ebbwork::cli
