#include "src/cli/rules/rule_file.h"

#include <cstdio>

#include "rules/rulebook.h"

namespace ebbwork::cli {

RuleFile::RuleFile(const std::string& name, const sdk::Apps& apps) : path(name) {
  std::error_code ignored;
  rules::FileReader reader = rules::read_rule_file;
  const bool bare = name.find_first_of("/.") == std::string::npos;
  if (bare && !fs::is_regular_file(path, ignored)) {
    const std::string file = name + std::string(rules::kRuleFileExtension);
    if (fs::exists(file, ignored)) {
      report_failure(
          "ebbwork: note",
          Error(fmt::format("{} means a shipped profile; for your file, write {}", name, file)));
    }
    profile = &rules::profile_named(name);
    path = profile->name;
    reader = [bytes = bytes_of(profile->text)](const fs::path&) {
      return Bytes(bytes.begin(), bytes.end());
    };
  }
  compiled = rules::compile(path, sdk::names_of(apps), bundle.recorder(reader));
}

void RuleFile::print_warnings() const {
  for (const rules::SourceDiagnostic& warning : compiled.warnings) {
    fmt::print(stderr, "{}: warning: {}\n{}", warning.place, warning.cause, warning.picture);
  }
}

void RuleFile::note_if_empty() const {
  if (!bundle.files.front().bytes.empty()) return;
  fmt::print(stderr, "{}: note: this file is empty, so it limits nothing\n",
             printable(path.native()));
}

fs::path rules_for_run(const std::string& name, const sdk::Apps& apps, const fs::path& state_dir) {
  if (name.empty()) {
    const std::optional<std::string> error =
        rules::Rulebook(state_dir, {}, sdk::names_of(apps)).error();
    if (error) report_failure("ebbwork: warning", Error(*error));
    return {};
  }
  const RuleFile file(name, apps);
  file.print_warnings();
  if (file.profile == nullptr) return fs::absolute(file.path);
  fs::path copy = state_dir / "profiles" / fmt::format("{}.rules", file.profile->name);
  make_folder(copy.parent_path());
  write_atomically(copy, bytes_of(file.profile->text));
  return copy;
}

}  // namespace ebbwork::cli
