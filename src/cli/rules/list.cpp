// `ebbwork rules list`, and `rules show`.

#include "rules/profiles.h"
#include "rules/stored.h"
#include "src/base/text.h"
#include "src/cli/commands.h"
#include "src/cli/output.h"
#include "src/cli/places.h"

namespace ebbwork::cli {

int list_rules(const Arguments& args) {
  sdk::Summary shipped{.columns = {{"name"}, {"summary"}}, .rows = {}};
  for (const rules::Profile& profile : rules::profiles()) {
    shipped.rows.push_back({std::string(profile.name), std::string(profile.summary())});
  }
  std::string text = "Profiles:\n" + format_table(shipped);
  Json in_use = Json::array();
  const Visits visits = for_each_rules_dir(args, false, [&](const fs::path& dir) {
    const fs::path file = dir / rules::kActiveRules;
    if (!fs::exists(file)) return;
    const rules::Profile* const profile = rules::profile_with(text_of(rules::read_rule_file(file)));
    in_use.push_back(
        {{"file", file}, {"profile", profile != nullptr ? Json(profile->name) : Json()}});
    if (follows_machine(dir)) return;
    text +=
        fmt::format("In use: {}, in {}\n", profile != nullptr ? profile->name : "your own rules",
                    printable(file.native()));
  });
  if (in_use.empty() && visits.failures.empty())
    text += "None is in use, which is the same as default.\n";
  print_either(args, {{"profiles", table_json(shipped)}, {"in_use", in_use}}, text);
  return visits.report();
}

int show_rules(const Arguments& args) {
  const rules::Profile& profile = rules::profile_named(args.rules);
  print_either(args, {{"name", profile.name}, {"text", profile.text}}, profile.text);
  return kExitDone;
}

}  // namespace ebbwork::cli
