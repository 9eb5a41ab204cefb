#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace ebbwork {

// The exit statuses of every ebbwork executable.
inline constexpr int kExitDone = 0;
inline constexpr int kExitFailed = 1;
inline constexpr int kExitBadInput = 2;
inline constexpr int kExitInterrupted = 130;

// A failure whose message is fit to show to a user.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

// What is wrong with something that the user supplied, and where.
struct Diagnostic {
  std::string file;      // empty for a fault in the command line
  std::size_t line = 0;  // from 1; 0 for the file as a whole
  std::string cause;

  // "file:line: cause", without the parts that are absent.
  [[nodiscard]] std::string message() const;
};

// A failure that running again cannot cure: the user has to change the input.
class InputError : public Error {
public:
  explicit InputError(Diagnostic diagnostic);
  InputError(std::string file, std::string cause);

  [[nodiscard]] const Diagnostic& diagnostic() const { return diagnostic_; }
  [[deprecated("use diagnostic")]] [[nodiscard]] const Diagnostic& flaw() const {
    return diagnostic_;
  }

private:
  Diagnostic diagnostic_;
};

// A failure that is the machine's and may pass, such as a full disk. It fails no task.
class TransientError : public Error {
public:
  using Error::Error;
};

// Whether that value of errno stands for such a failure.
bool is_transient(int code);
// Whether it is a TransientError, or the standard library's report of one.
bool is_transient(const std::exception& error);

// Throws "<action>: <the text of errno>", as an Error or a TransientError.
[[noreturn]] void throw_errno(std::string_view action);

// Prints "program: message" as one line on standard error, and returns the exit status that fits.
int report_failure(std::string_view program, const std::exception& error);

// The names of release 0.1.
using Flaw [[deprecated("use Diagnostic")]] = Diagnostic;
using Setback [[deprecated("use TransientError")]] = TransientError;
[[deprecated("use is_transient")]] bool is_setback(const auto& cause) {
  return is_transient(cause);
}

}  // namespace ebbwork
