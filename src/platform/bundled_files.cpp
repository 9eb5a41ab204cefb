#include "src/platform/bundled_files.h"

#include <algorithm>

#include "src/base/lists.h"
#include "src/platform/process.h"

namespace ebbwork {
namespace {

constexpr std::string_view kBundledPrefix = "ebbwork_";
constexpr std::size_t kBundledNameStart = kBundledPrefix.size() + 16 + 1;

}  // namespace

bool is_bundled(std::string_view file_name) {
  return file_name.size() > kBundledNameStart && file_name.starts_with(kBundledPrefix) &&
         file_name.find_first_not_of("0123456789abcdef", kBundledPrefix.size()) ==
             kBundledNameStart - 1 &&
         file_name[kBundledNameStart - 1] == '_';
}

std::vector<fs::path> find_bundled(std::string_view name) {
  return filtered(
      entries_of(sibling_executable(""), kBundledPrefix, name), [name](const fs::path& file) {
        const std::string whole = file.filename();
        return is_bundled(whole) && (name.empty() || whole.substr(kBundledNameStart) == name);
      });
}

}  // namespace ebbwork
