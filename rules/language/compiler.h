#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "rules/language/diagnostic.h"
#include "rules/language/program.h"
#include "src/base/bytes.h"

namespace ebbwork::rules {

// A file that does not say `version = N` is of version 1.
inline constexpr int kLanguageVersion = 1;

// These limits count a rule file together with all that it includes.
inline constexpr std::size_t kMostBytes = 256 << 10;
inline constexpr std::size_t kMostIncludes = 32;
inline constexpr std::size_t kDeepestInclude = 8;
inline constexpr std::size_t kMostNames = 1000;
inline constexpr std::size_t kMostActions = 2000;
inline constexpr int kDeepestNesting = 64;

inline constexpr std::string_view kRuleFileExtension = ".rules";

// Returns the contents of a rule file, or throws InputError.
using FileReader = std::function<Bytes(const std::filesystem::path&)>;

// Reads from the disk, and refuses a file of over kMostBytes without reading it.
Bytes read_rule_file(const std::filesystem::path& path);

struct Compiled {
  Program program;
  std::vector<SourceDiagnostic> warnings;
};

// `apps` are ebbwork's own, to which the program gives limits unless it is told of others. A rule
// that names neither one of them nor one of `known_apps` gets a warning. Throws RuleError for the
// first mistake, or InputError if `file` cannot be read.
Compiled compile(const std::filesystem::path& file, const std::vector<std::string>& apps,
                 const FileReader& reader = read_rule_file,
                 const std::vector<App>& known_apps = {});

}  // namespace ebbwork::rules
