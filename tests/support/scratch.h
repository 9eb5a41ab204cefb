#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "src/platform/files.h"

namespace ebbwork::test {

// A new, empty folder that goes with this object.
class Scratch {
public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] fs::path operator/(std::string_view name) const { return path_ / name; }

private:
  fs::path path_;
};

// A path within the project's tests folder.
fs::path in_tests(std::string_view path);

// The folder of real work units, which is not part of the project and may be absent.
fs::path shared_multibeam();

#define EBBWORK_SKIP_WITHOUT_SHARED_DATA()                         \
  if (!::ebbwork::fs::exists(::ebbwork::test::shared_multibeam())) \
  GTEST_SKIP() << "no real work units at " << ::ebbwork::test::shared_multibeam()

// The message of the Error that `action` throws.
std::string error_of(const std::function<void()>& action);

// `text` with the first `from`, which must be there, replaced.
std::string replaced(std::string text, std::string_view from, std::string_view to);

// `text` with a new value in the first <tag> element.
std::string with_field(std::string text, std::string_view tag, std::string_view value);

}  // namespace ebbwork::test
