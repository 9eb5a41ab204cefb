#include "src/base/cargo.h"

#include <algorithm>

#include "src/base/process.h"

namespace ebbwork {
namespace {

constexpr std::string_view kCargoPrefix = "ebbwork_";
constexpr std::size_t kCargoNameStart = kCargoPrefix.size() + 16 + 1;

}  // namespace

bool is_cargo(std::string_view file_name) {
  return file_name.size() > kCargoNameStart && file_name.starts_with(kCargoPrefix) &&
         file_name.find_first_not_of("0123456789abcdef", kCargoPrefix.size()) ==
             kCargoNameStart - 1 &&
         file_name[kCargoNameStart - 1] == '_';
}

std::vector<fs::path> find_cargo(std::string_view name) {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator file(sibling_executable(""), error); file != end(file);
       file.increment(error)) {
    const std::string whole = file->path().filename();
    if (is_cargo(whole) && (name.empty() || whole.substr(kCargoNameStart) == name)) {
      found.push_back(file->path());
    }
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace ebbwork
