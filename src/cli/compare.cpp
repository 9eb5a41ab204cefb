#include "src/cli/offline/inputs.h"
#include "src/cli/output.h"

namespace ebbwork::cli {
namespace {

// An app may have a verdict for a result that cannot be opened. Otherwise that is bad input.
sdk::Verdict judge_unreadable(const sdk::App& app, const sdk::Input& expected,
                              const InputError& error) {
  try {
    if (const std::optional<sdk::Verdict> verdict =
            app.judge(expected, {error.diagnostic().file, {}})) {
      return {verdict->name, verdict->passes, {error.what()}};
    }
  } catch (const InputError& refusal) {
    if (refusal.diagnostic().file == expected.name) throw;
  }
  throw InputError(error);
}

int print_verdict(const sdk::Verdict& verdict, const Arguments& args) {
  Json json = {{"verdict", verdict.name}};
  json.update(verdict.json.empty() ? Json{{"remarks", verdict.remarks}}
                                   : Json::parse(verdict.json));
  std::string text = format_table(verdict.table);
  for (const std::string& remark : verdict.remarks) text += printable(remark) + '\n';
  print_either(args, json, text + printable(verdict.name) + '\n');
  return verdict.passes ? kExitDone : kExitFailed;
}

}  // namespace

int compare(const Arguments& args) {
  const sdk::App& app = app_for(args.expected, args.apps, args.app, sdk::FileKind::kOutput);
  const sdk::Input expected = read_result(args.expected, app);
  sdk::Input actual;
  try {
    actual = read_result(args.actual, app);
  } catch (const InputError& error) {
    return print_verdict(judge_unreadable(app, expected, error), args);
  }
  if (const auto verdict = app.judge(expected, actual)) return print_verdict(*verdict, args);

  const std::optional<std::string> difference = app.compare(expected, actual);
  print_either(
      args, {{"verdict", difference ? "different" : "the same"}, {"reason", or_null(difference)}},
      difference ? fmt::format("different: {}\n", printable(*difference)) : "the same\n");
  return difference ? kExitFailed : kExitDone;
}

}  // namespace ebbwork::cli
