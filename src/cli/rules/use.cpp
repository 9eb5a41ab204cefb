#include <nlohmann/json.hpp>
#include <ranges>

#include "src/base/text.h"
#include "src/cli/backup.h"
#include "src/cli/commands.h"
#include "src/cli/output.h"
#include "src/cli/places.h"
#include "src/cli/rules/outcome.h"
#include "src/cli/rules/rule_file.h"

namespace ebbwork::cli {
namespace {

constexpr std::size_t kBackupsKept = 10;

// The file may hold the only copy of someone's edits. Returns where they now are.
std::optional<fs::path> back_up(const fs::path& file, ByteView replacement) {
  if (!fs::is_regular_file(file)) return std::nullopt;
  const Bytes old = read_file(file);
  if (std::ranges::equal(old, replacement) || rules::profile_with(text_of(old)) != nullptr) {
    return std::nullopt;
  }
  fs::path backup = backup_path(file, old);
  if (fs::exists(backup)) return backup;
  write_shared(backup, old);
  remove_old_backups(file, kBackupsKept);
  return backup;
}

std::string describe_success(const RuleFile& source, const std::vector<fs::path>& state_dirs) {
  std::string text;
  for (const fs::path& dir : state_dirs) {
    text += fmt::format("Using {} as {}\n", printable(source.path.native()),
                        printable((dir / rules::kActiveRules).native()));
  }
  if (source.profile != nullptr) return text;
  return text + "That is a copy: edit it there, or run this command again after an edit.\n";
}

}  // namespace

// The client's user cannot see into a home folder, so it gets copies.
int use_rules(const sdk::Apps& apps, const RulesOptions& options, const CommonOptions& common) {
  RuleFile source(options.name, apps);
  source.print_warnings();
  source.note_if_empty();
  std::vector<rules::Bundle::File>& files = source.bundle.files;
  if (std::ranges::count(files | std::views::drop(1), rules::kActiveRules,
                         &rules::Bundle::File::name) > 0) {
    throw InputError(source.path,
                     fmt::format("it includes {}, which it is to replace", rules::kActiveRules));
  }
  files.front().name = rules::kActiveRules;

  Json written = Json::array();
  Json backups = Json::array();
  std::vector<fs::path> changed;
  std::string text;
  const std::vector<std::string> failures =
      for_each_state_dir(common, true, [&](const fs::path& dir) {
        // What it includes has to be there first.
        for (const auto& [name, bytes] : std::views::reverse(files)) {
          if (const std::optional<fs::path> backup = back_up(dir / name, bytes)) {
            backups.push_back(*backup);
            text += fmt::format("The old {} is kept as {}\n", printable(name),
                                printable(backup->native()));
          }
          write_shared(dir / name, bytes);
          written.push_back(dir / name);
        }
        rules::save_last_good(dir, source.bundle);
        changed.push_back(dir);
      });
  if (failures.empty()) text += describe_success(source, changed);
  common.json ? print_json({{"written", written}, {"backups", backups}, {"failures", failures}})
              : print(text);
  return report_partial_change(failures, changed);
}

}  // namespace ebbwork::cli
