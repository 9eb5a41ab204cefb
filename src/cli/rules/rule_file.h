#pragma once

#include <string>

#include "rules/profiles.h"
#include "rules/stored.h"
#include "src/sdk/app.h"

namespace ebbwork::cli {

// A rule file or a shipped profile that the user has named, compiled.
struct RuleFile {
  fs::path path;                            // a profile's name, for a profile
  const rules::Profile* profile = nullptr;  // if it is one
  rules::Bundle bundle;
  rules::Compiled compiled;

  // `name` is a file if it looks like a path, or if there is one of that name. Throws InputError,
  // which is a RuleError if it has a place in the file.
  RuleFile(const std::string& name, const sdk::Apps& apps);

  // To standard error.
  void print_warnings() const;
  // Likewise. An empty file is valid, but it is also what a failed save leaves.
  void note_if_empty() const;
};

// Checks the rules that `ebbwork run` is to follow. Returns the file to tell its stubs of, which is
// empty, like `name`, for the state directory's own.
fs::path rules_for_run(const std::string& name, const sdk::Apps& apps, const fs::path& state_dir);

}  // namespace ebbwork::cli
