#include "tests/support/scratch.h"

#include <cstdlib>

#include "src/base/error.h"

namespace ebbwork::test {

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "ebbwork-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw_errno("cannot create a scratch folder");
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path in_tests(std::string_view path) {
  return fs::path(EBBWORK_TESTS) / path;
}

fs::path shared_multibeam() {
  return fs::path(EBBWORK_SHARED).lexically_normal() / "multibeam";
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string with_field(std::string text, std::string_view tag, std::string_view value) {
  const std::size_t first = text.find('>', text.find(fmt::format("<{}>", tag))) + 1;
  if (first == 0) throw std::logic_error(fmt::format("there is no <{}>", tag));
  return text.replace(first, text.find('<', first) - first, value);
}

}  // namespace ebbwork::test
