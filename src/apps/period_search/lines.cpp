#include "src/apps/period_search/lines.h"

#include <algorithm>
#include <cmath>

namespace ebbwork::period_search {
namespace {

constexpr std::size_t kLongestLine = 1 << 20;

// The last two bytes make a no-break space, which tables have when they are copied from the web.
constexpr std::string_view kSpaces = " \t\f\v\xc2\xa0";

}  // namespace

bool NumberLines::advance() {
  while (offset_ < text_.size()) {
    const std::size_t end = std::min(text_.find('\n', offset_), text_.size());
    const std::string_view line = std::string_view(text_).substr(offset_, end - offset_);
    offset_ = end + 1;
    ++line_;
    if (line.size() > kLongestLine) refuse("the line is over 1 MiB long");
    words_ = split(line.substr(0, line.find('#')), kSpaces);
    if (words_.empty()) continue;
    numbers_.clear();
    for (const std::string_view word : words_) {
      const std::optional<double> number = parse_number(word);
      if (!number) break;
      numbers_.push_back(*number);
    }
    return true;
  }
  return false;
}

void NumberLines::expect(std::size_t count, std::string_view what) {
  if (!advance()) refuse(fmt::format("the file ends here, expected {}", what));
  if (numbers_.size() < count) refuse_count(what);
}

double NumberLines::above_zero(std::size_t index, std::string_view what) const {
  const double value = numbers_.at(index);
  if (value <= 0) refuse(fmt::format("{} is {}, expected more than 0", what, value));
  return value;
}

double NumberLines::within(std::size_t index, std::string_view what, double least,
                           double most) const {
  const double value = numbers_.at(index);
  if (value < least || value > most) {
    refuse(fmt::format("{} is {}, expected {} to {}", what, value, least, most));
  }
  return value;
}

std::size_t NumberLines::whole(std::size_t index, std::string_view what, std::size_t least,
                               std::size_t most) const {
  const double value = within(index, what, static_cast<double>(least), static_cast<double>(most));
  if (value != std::trunc(value)) {
    refuse(fmt::format("{} is {}, expected a whole number", what, value));
  }
  return static_cast<std::size_t>(value);
}

void NumberLines::refuse_count(std::string_view what) const {
  const std::size_t count = numbers_.size();
  std::string found = fmt::format("{} number{}", count, count == 1 ? "" : "s");
  if (count < words_.size())
    found = (count == 0 ? "" : found + " and then ") + excerpt(words_[count]);
  refuse(fmt::format("expected {}, found {}", what, found));
}

void NumberLines::refuse(std::string cause) const {
  throw InputError({file_, line_, std::move(cause)});
}

}  // namespace ebbwork::period_search
