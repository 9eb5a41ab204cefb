#include "src/apps/multibeam/markup.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "src/base/error.h"
#include "src/base/text.h"

namespace ebbwork::multibeam {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::size_t kMostAlike = 20'000;

std::string closing_tag(std::string_view tag) {
  return fmt::format("</{}>", tag);
}

// Unlike string_view::find, it stays quick in a text that is full of the word's first character.
std::size_t find_word(std::string_view text, std::string_view word, std::size_t from) {
  if (from >= text.size()) return kNowhere;
  const void* const found = memmem(&text[from], text.size() - from, word.data(), word.size());
  return found == nullptr ? kNowhere : static_cast<const char*>(found) - text.data();
}

}  // namespace

Document::Document(std::string file, std::string text)
    : file_(std::move(file)), text_(std::move(text)), lower_(to_lower(text_)) {}

Element Document::root() const {
  Element whole(*this);
  whole.end_ = whole.close_ = text_.size();
  return whole;
}

Element Document::payload_after(const Element& earlier, std::string_view tag) const {
  const std::size_t open = find_opening(tag, earlier.close_, text_.size());
  if (open == kNowhere) fail(text_.size(), fmt::format("the file ends without a <{}>", tag));
  const std::string closing = closing_tag(tag);
  std::size_t last = kNowhere;
  for (std::size_t at = open; (at = find_word(lower_, closing, at)) != kNowhere; ++at) last = at;
  return element(tag, open, last, text_.size());
}

std::size_t Document::find_opening(std::string_view tag, std::size_t from,
                                   std::size_t limit) const {
  const std::string_view scope = std::string_view(lower_).substr(0, limit);
  const std::string start = fmt::format("<{}", tag);
  for (std::size_t at = find_word(scope, start, from); at != kNowhere;
       at = find_word(scope, start, at + start.size())) {
    if (scope.substr(at + start.size(), 1).find_first_of("> \t\r\n") == 0) return at;
  }
  return kNowhere;
}

Element Document::element(std::string_view tag, std::size_t open, std::size_t end,
                          std::size_t limit) const {
  const std::size_t bracket = lower_.find('>', open);
  if (end >= limit || bracket >= end) {
    const bool truncated = limit == text_.size();
    fail(open,
         fmt::format("<{}> is never closed{}", tag, truncated ? ": the file is cut short" : ""));
  }
  Element found(*this);
  found.open_ = open;
  found.begin_ = bracket + 1;
  found.end_ = end;
  found.close_ = end + closing_tag(tag).size();
  return found;
}

void Document::fail(std::size_t offset, std::string cause) const {
  const auto breaks = std::ranges::count(std::string_view(text_).substr(0, offset), '\n');
  throw InputError({file_, static_cast<std::size_t>(breaks) + 1, std::move(cause)});
}

std::optional<Element> Element::find_from(std::size_t from, std::string_view tag) const {
  const std::size_t open = document_->find_opening(tag, from, end_);
  if (open == kNowhere) return std::nullopt;
  const std::size_t end = find_word(document_->lower_, closing_tag(tag), open);
  if (end != kNowhere && document_->find_opening(tag, open + 1, end) != kNowhere) {
    document_->fail(open, fmt::format("<{}> is not closed before the next one opens", tag));
  }
  return document_->element(tag, open, end, end_);
}

std::optional<Element> Element::find(std::string_view tag) const {
  return find_from(begin_, tag);
}

std::vector<Element> Element::find_all(std::string_view tag) const {
  std::vector<Element> all;
  for (auto next = find(tag); next; next = find_from(next->close_, tag)) {
    if (all.size() == kMostAlike)
      next->fail(fmt::format("there are over {} <{}>", kMostAlike, tag));
    all.push_back(*next);
  }
  return all;
}

Element Element::require(std::string_view tag) const {
  if (const std::optional<Element> found = find(tag)) return *found;
  fail(fmt::format("there is no <{}> in the element that starts here", tag));
}

double Element::number(std::string_view tag) const {
  const std::optional<Element> field = find(tag);
  if (!field || trim(field->text()).empty()) return 0;
  if (const std::optional<double> value = parse_number(field->text())) return *value;
  field->fail(fmt::format("<{}> is {}, expected a number", tag, excerpt(trim(field->text()))));
}

std::string_view Element::text() const {
  return std::string_view(document_->text_).substr(begin_, end_ - begin_);
}

std::string_view Element::text_with_tags() const {
  return std::string_view(document_->text_).substr(open_, close_ - open_);
}

std::string Element::attribute(std::string_view name) const {
  const std::string_view tag = std::string_view(document_->lower_).substr(open_, begin_ - open_);
  const std::size_t equals = tag.find('=', tag.find(name));
  const std::size_t first = tag.find_first_not_of("=\"' \t", equals);
  if (first == kNowhere) return {};
  return std::string(tag.substr(first, tag.find_first_of("\"'> \t\r\n", first) - first));
}

void Element::fail(std::string cause) const {
  document_->fail(open_, std::move(cause));
}

void Element::fail_at(std::size_t offset, std::string cause) const {
  document_->fail(begin_ + offset, std::move(cause));
}

}  // namespace ebbwork::multibeam
