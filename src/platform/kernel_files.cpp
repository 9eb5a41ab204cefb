#include "src/platform/kernel_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "src/base/text.h"

namespace ebbwork {

std::string read_text(const std::string& path, std::size_t most_bytes) {
  const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) return {};
  const auto buffer = std::make_unique_for_overwrite<char[]>(most_bytes);  // NOLINT(*-c-arrays)
  const ssize_t count = pread(file.get(), buffer.get(), most_bytes, 0);
  return {buffer.get(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
}

std::string read_line(const fs::path& path) {
  return std::string(trim(read_text(path)));
}

double to_number(std::string_view text) {
  return parse_number(text).value_or(NAN);
}

double read_number(const fs::path& path) {
  return to_number(read_text(path));
}

}  // namespace ebbwork
