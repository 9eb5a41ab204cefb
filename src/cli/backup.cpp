#include "src/cli/backup.h"
#include "src/base/text.h"

#include <fmt/core.h>

#include <algorithm>

#include <set>

namespace ebbwork::cli {
namespace {

fs::path numbered_backup(const fs::path& file, std::uint64_t number) {
  return fmt::format("{}.backup-{}", file.native(), number);
}

std::set<std::uint64_t> backup_numbers(const fs::path& file) {
  std::set<std::uint64_t> numbers;
  const std::string prefix = file.filename().native() + ".backup-";
  for (const fs::path& backup : entries_of(fs::absolute(file).parent_path(), prefix)) {
    const std::string digits = backup.filename().native().substr(prefix.size());
    if (is_whole_number(digits) && digits.size() < 19 && digits.front() != '0')
      numbers.insert(std::stoull(digits));
  }
  return numbers;
}

}  // namespace

fs::path backup_path(const fs::path& file, ByteView contents) {
  const std::set<std::uint64_t> numbers = backup_numbers(file);
  for (const std::uint64_t number : numbers) {
    fs::path backup = numbered_backup(file, number);
    if (fs::is_regular_file(backup) && std::ranges::equal(read_file(backup), contents))
      return backup;
  }
  return numbered_backup(file, numbers.empty() ? 1 : *numbers.rbegin() + 1);
}

void remove_old_backups(const fs::path& file, std::size_t kept) {
  const std::set<std::uint64_t> numbers = backup_numbers(file);
  for (std::size_t rank = 0; const std::uint64_t number : numbers) {
    if (++rank + kept <= numbers.size()) discard(numbered_backup(file, number));
  }
}

}  // namespace ebbwork::cli
