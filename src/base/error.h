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
struct Flaw {
  std::string file;      // empty for a flaw in the command line
  std::size_t line = 0;  // from 1; 0 for the file as a whole
  std::string cause;

  // "file:line: cause", without the parts that are absent.
  [[nodiscard]] std::string message() const;
};

// A failure that running again cannot cure: the user has to change the input.
class InputError : public Error {
public:
  explicit InputError(Flaw flaw);
  InputError(std::string file, std::string cause);

  [[nodiscard]] const Flaw& flaw() const { return flaw_; }

private:
  Flaw flaw_;
};

// A failure that is the machine's and may pass, such as a full disk. It fails no task.
class Setback : public Error {
public:
  using Error::Error;
};

// Whether that value of errno means one.
bool is_setback(int code);
// Whether it is a Setback, or the standard library's report of one.
bool is_setback(const std::exception& error);

// Throws "<action>: <the text of errno>", as an Error or a Setback.
[[noreturn]] void throw_errno(std::string_view action);

// Prints "program: message" as one line on standard error, and returns the exit status that fits.
int report_failure(std::string_view program, const std::exception& error);

}  // namespace ebbwork
