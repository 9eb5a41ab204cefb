#include "src/cli/offline/input_list.h"

#include <algorithm>
#include <iostream>

#include "src/base/error.h"
#include "src/base/text.h"
#include "src/platform/permissions.h"

namespace ebbwork::cli {
namespace {

constexpr std::size_t kLongestList = std::size_t{64} << 20;

Bytes read_standard_input() {
  std::string text;
  for (char c = 0; std::cin.get(c); text += c) {
    if (text.size() == kLongestList)
      throw InputError("standard input",
                       fmt::format("the list is over {} MiB", kLongestList >> 20));
  }
  return copy_of(bytes_of(text));
}

// Spreadsheets and file managers put quotes around a path. A name may really have those, or spaces
// at its ends.
std::string path_on(std::string_view line) {
  if (can_access(line, kToFind)) return std::string(line);
  line = trim(line);
  const bool is_quoted = line.size() > 1 && line.starts_with('"') && line.ends_with('"');
  return is_quoted ? replace_all(line.substr(1, line.size() - 2), "\"\"", "\"") : std::string(line);
}

}  // namespace

std::vector<std::string> read_input_list(const std::string& file) {
  const std::string name = file == "-" ? "standard input" : file;
  const std::string text = with_unix_line_ends(
      decode_text(file == "-" ? read_standard_input() : read_file(file, kLongestList)));
  if (const std::size_t at = text.find('\0'); at != std::string::npos) {
    const auto line =
        static_cast<std::size_t>(std::ranges::count(std::string_view(text).substr(0, at), '\n'));
    throw InputError({name, line + 1, "this is no list of paths, as it has a null character"});
  }
  std::vector<std::string> paths;
  for (const std::string_view line : split(text, "\n")) {
    if (std::string path = path_on(line); !path.empty() && !trim(line).starts_with('#'))
      paths.push_back(std::move(path));
  }
  if (paths.empty()) throw InputError(name, "it names no inputs");
  return paths;
}

}  // namespace ebbwork::cli
