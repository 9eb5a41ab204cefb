#include "src/cli/backup.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

namespace ebbwork::cli {
namespace {

fs::path numbered_backup(const fs::path& file, std::uint64_t number) {
  return fmt::format("{}.backup-{}", file.native(), number);
}

std::set<std::uint64_t> backup_numbers(const fs::path& file) {
  std::set<std::uint64_t> numbers;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(fs::absolute(file).parent_path())) {
    const std::string name = entry.path().filename();
    std::uint32_t number = 0;
    std::from_chars(name.data() + (name.rfind('-') + 1), name.data() + name.size(), number);
    if (name == numbered_backup(file.filename(), number)) numbers.insert(number);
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
  std::error_code ignored;
  for (std::size_t rank = 0; const std::uint64_t number : numbers) {
    if (++rank + kept <= numbers.size()) fs::remove(numbered_backup(file, number), ignored);
  }
}

}  // namespace ebbwork::cli
