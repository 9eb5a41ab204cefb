#pragma once

#include <filesystem>
#include <string>

#include "ebbwork/base/fd.h"

namespace ebbwork::stub {

// The BOINC API, and the only code that calls it. Its state is global, so make only one.
class BoincClient {
public:
  // Locks the current folder, and sends standard error to stderr.txt in it.
  BoincClient();

  // The path behind a logical file name.
  [[nodiscard]] static std::filesystem::path resolve(const std::string& logical_name);

  // Adds a line to the task's standard error.
  static void note(std::string_view line);

  // Also tells the person who started the stub, who would not look in stderr.txt.
  void note_failure(std::string_view line) const;

  [[noreturn]] static void exit(int status);

private:
  Fd terminal_;
};

}  // namespace ebbwork::stub
