#include "rules/sensors/kernel_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "rules/language/values.h"
#include "src/base/text.h"

namespace ebbwork::rules {

std::string read_text(const std::string& path, std::size_t most_bytes) {
  const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) return {};
  const auto buffer = std::make_unique_for_overwrite<char[]>(most_bytes);  // NOLINT(*-c-arrays)
  const ssize_t count = read(file.get(), buffer.get(), most_bytes);
  return {buffer.get(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
}

std::string read_line(const fs::path& path) {
  return std::string(trim(read_text(path)));
}

double to_number(std::string_view text) {
  return parse_number(text).value_or(kUnknown);
}

double read_number(const fs::path& path) {
  return to_number(read_text(path));
}

std::vector<fs::path> entries_of(const fs::path& folder, std::string_view prefix,
                                 std::string_view suffix) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with(prefix) && name.ends_with(suffix)) paths.push_back(entry->path());
  }
  std::ranges::sort(paths);
  return paths;
}

double highest(double a, double b) {
  return std::fmax(a, b);
}

double total(double a, double b) {
  return known(a) && known(b) ? a + b : highest(a, b);
}

}  // namespace ebbwork::rules
