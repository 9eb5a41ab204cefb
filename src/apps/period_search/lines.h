#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "src/sdk/app.h"

namespace ebbwork::period_search {

// Reads a text whose lines begin with numbers. Whatever follows those is a comment, and so is
// whatever follows a '#'. Lines with nothing else are skipped. Every fault is an InputError.
class NumberLines {
public:
  NumberLines(std::string file, ByteView bytes)
      : file_(std::move(file)), text_(with_unix_line_ends(decode_text(bytes))) {}

  NumberLines(const NumberLines&) = delete;
  NumberLines& operator=(const NumberLines&) = delete;

  // Goes to the next line. Returns false if there is none.
  bool advance();

  // The same, for a line that must be there and have at least `count` numbers.
  void expect(std::size_t count, std::string_view what);

  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] const std::vector<double>& numbers() const { return numbers_; }
  // All the line's words before any '#', whether they are numbers or not.
  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }

  // These return one of the line's numbers, and throw unless it is as their names say.
  [[nodiscard]] double above_zero(std::size_t index, std::string_view what) const;
  [[nodiscard]] double within(std::size_t index, std::string_view what, double least,
                              double most) const;
  [[nodiscard]] std::size_t whole(std::size_t index, std::string_view what, std::size_t least,
                                  std::size_t most) const;

  // Throws the error for a line with too few numbers or too many.
  [[noreturn]] void refuse_count(std::string_view what) const;
  [[noreturn]] void refuse(std::string cause) const;

private:
  std::string file_;
  std::string text_;
  std::size_t offset_ = 0;
  std::size_t line_ = 0;
  std::vector<double> numbers_;
  std::vector<std::string_view> words_;
};

}  // namespace ebbwork::period_search
