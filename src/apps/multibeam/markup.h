// SETI@home's files look like XML but are not: attribute values lack quotes, payloads hold raw '<'
// and '&', and remarks lie between elements. So they are searched as text, without regard to case.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ebbwork::multibeam {

class Document;

// A part of a Document, which must outlive it. Searches go to any depth within the part.
class Element {
public:
  [[nodiscard]] std::optional<Element> find(std::string_view tag) const;
  [[nodiscard]] std::vector<Element> find_all(std::string_view tag) const;
  [[nodiscard]] Element require(std::string_view tag) const;

  // The first such element's number; 0 if there is none.
  [[nodiscard]] double number(std::string_view tag) const;

  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] std::string_view text_with_tags() const;

  // It is empty if the opening tag has no such attribute.
  [[nodiscard]] std::string attribute(std::string_view name) const;

  // Throw InputError, with the line of the opening tag or of an offset into text().
  [[noreturn]] void fail(std::string cause) const;
  [[noreturn]] void fail_at(std::size_t offset, std::string cause) const;

private:
  friend class Document;

  explicit Element(const Document& document) : document_(&document) {}
  [[nodiscard]] std::optional<Element> find_from(std::size_t from, std::string_view tag) const;

  const Document* document_;
  // <tag ...>text</tag>
  // ^open_   ^begin_
  //              ^end_ ^close_
  std::size_t open_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t close_ = 0;
};

class Document {
public:
  Document(std::string file, std::string text);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  [[nodiscard]] Element root() const;

  // The element that starts at the first `tag` after `earlier`, and ends at the last closing tag
  // of the file: its text may be raw bytes that happen to spell one.
  [[nodiscard]] Element payload_after(const Element& earlier, std::string_view tag) const;

private:
  friend class Element;

  [[nodiscard]] std::size_t find_opening(std::string_view tag, std::size_t from,
                                         std::size_t limit) const;
  [[nodiscard]] Element element(std::string_view tag, std::size_t open, std::size_t end,
                                std::size_t limit) const;
  [[noreturn]] void fail(std::size_t offset, std::string cause) const;

  std::string file_;
  std::string text_;
  std::string lower_;
};

}  // namespace ebbwork::multibeam
