#include "src/cli/rules/rule_file.h"

#include <cstdio>

#include "src/cli/places.h"

namespace ebbwork::cli {

RuleFile::RuleFile(const Arguments& args) : path(args.rules) {
  const std::string& name = args.rules;
  std::error_code ignored;
  rules::FileReader reader = rules::read_rule_file;
  if (name.find_first_of("/.") == std::string::npos && !fs::is_regular_file(path, ignored)) {
    const std::string file = name + std::string(rules::kRuleFileExtension);
    if (fs::exists(file, ignored)) {
      fmt::print(stderr, "ebbwork: note: {} means a shipped profile; for your file, write {}\n",
                 printable(name), printable(file));
    }
    profile = &rules::profile_named(name);
    path = profile->name;
    reader = [bytes = bytes_of(profile->text)](const fs::path&) { return copy_of(bytes); };
  }
  for (const fs::path& data_dir : chosen_data_dirs(args)) client_apps.add_those_of(data_dir);
  compiled =
      rules::compile(path, sdk::names_of(args.apps), bundle.recorder(reader), client_apps.known);
}

void RuleFile::print_warnings() const {
  for (const rules::SourceDiagnostic& warning : compiled.warnings) {
    fmt::print(stderr, "{}: warning: {}\n{}", warning.place, warning.cause, warning.picture);
  }
}

void RuleFile::note_if_empty() const {
  if (bundle.files.front().bytes.empty()) {
    fmt::print(stderr, "{}: note: this file is empty, so it limits nothing\n",
               printable(path.native()));
  }
}

rules::Interpreter RuleFile::interpreter() {
  rules::add_apps(compiled.program.apps, client_apps.with_tasks);
  return rules::Interpreter(std::move(compiled.program));
}

rules::RuleResult RuleFile::evaluate(const Arguments& args) {
  Conditions here(args);
  rules::Interpreter program = interpreter();
  rules::RuleResult result = rules::evaluate_now(program, here.machine, here.sensors, here.moment);
  result.file = path;
  result.warnings = rules::headlines_of(compiled.warnings);
  return result;
}

std::vector<rules::App> apps_with_tasks(const fs::path& state_dir) {
  rules::ClientApps client;
  if (protocol::is_machine_state_dir(state_dir)) client.add_those_of(state_dir.parent_path());
  return client.with_tasks;
}

rules::RuleResult evaluate_active_rules(const Arguments& args, const fs::path& state_dir) {
  Conditions here(args);
  return rules::Rulebook(state_dir, {}, sdk::names_of(args.apps))
      .evaluate(here.machine, here.sensors, here.moment, apps_with_tasks(state_dir));
}

fs::path rules_for_run(const Arguments& args) {
  const fs::path state_dir = args.offline_state_dir();
  if (args.rules.empty()) {
    const std::optional<std::string> error =
        rules::Rulebook(state_dir, {}, sdk::names_of(args.apps)).error();
    if (error) report_failure("ebbwork: warning", Error(*error));
    return {};
  }
  const RuleFile file(args);
  file.print_warnings();
  if (file.profile == nullptr) return fs::absolute(file.path);
  fs::path copy = state_dir / "profiles" / fmt::format("{}.rules", file.profile->name);
  make_folder(copy.parent_path());
  write_atomically(copy, bytes_of(file.profile->text));
  return copy;
}

}  // namespace ebbwork::cli
