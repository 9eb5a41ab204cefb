#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace ebbwork::cli {

struct XmlNode {
  using Test = std::function<bool(const XmlNode&)>;

  std::string name;
  std::string text;  // directly inside it, trimmed, and with its entities as they are written
  std::vector<XmlNode> children;
  // Offsets of its '<', of its closing tag's '<', and of what follows that tag.
  std::size_t begin = 0;
  std::size_t closing = 0;
  std::size_t end = 0;
  std::size_t text_begin = 0;  // if it has text

  [[nodiscard]] std::vector<const XmlNode*> all(std::string_view child) const;
  [[nodiscard]] bool has(std::string_view child) const { return !all(child).empty(); }

  // The first wanted node, among those up to `depth` levels below this one; null if there is none.
  [[nodiscard]] const XmlNode* find(const Test& wanted, std::size_t depth = 1) const;

  // The text of the first such child; empty if there is none.
  [[nodiscard]] std::string operator[](std::string_view child) const;
};

// One of the volunteer's XML files. Edits leave every other byte as it was, comments and layout
// included.
class XmlFile {
public:
  // Throws InputError if the text is not well formed, or has another root. Blank text is an empty
  // root.
  XmlFile(std::string name, std::string text, std::string_view root);

  // An edit invalidates all nodes.
  [[nodiscard]] const XmlNode& root() const { return root_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string_view source_of(const XmlNode& node) const;

  // Throws InputError for text between elements, such as the no-break spaces of a file that was
  // copied from a web page. The client takes that for an unknown tag, and skips the rest.
  void require_no_stray_text() const;

  // Adds whole lines, with the file's own line ends, at the end of an element.
  void append(const XmlNode& parent, std::string_view lines);

  // Removes the unwanted elements, up to `depth` levels below the root. A line with nothing else on
  // it is removed too.
  void remove_all(const XmlNode::Test& unwanted, std::size_t depth = 1);

private:
  void parse();
  [[nodiscard]] std::size_t line_at(std::size_t offset) const;
  [[nodiscard]] std::size_t start_of_blank_before(std::size_t offset) const;

  std::string name_;
  std::string text_;
  XmlNode root_;
};

}  // namespace ebbwork::cli
