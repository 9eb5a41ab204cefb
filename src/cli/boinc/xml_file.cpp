#include "src/cli/boinc/xml_file.h"

#include <expat.h>

#include <algorithm>
#include <memory>

#include "src/base/error.h"
#include "src/base/lists.h"
#include "src/base/text.h"

namespace ebbwork::cli {
namespace {

constexpr std::size_t kDeepest = 32;

// This character stands for '&' while Expat reads the text.
constexpr char kAmpersand = '\x7f';

// BOINC allows "--" in a comment and a bare '&', but XML does not. This hides both from Expat, and
// keeps every offset as it is.
std::string as_strict_xml(std::string text) {
  std::ranges::replace(text, '&', kAmpersand);
  for (std::size_t at = text.find("<!--"); at != std::string::npos; at = text.find("<!--", at)) {
    const std::size_t end = std::min(text.find("-->", at + 4), text.size());
    for (at += 4; at < end; ++at) text[at] = ' ';
  }
  return text;
}

// The state of Expat's callbacks.
struct TreeBuilder {
  // Latin-1 accepts every byte, and edits pass the bytes through unchanged.
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser{
      XML_ParserCreate("ISO-8859-1"), &XML_ParserFree};
  std::size_t skipped = 0;                              // bytes before those that Expat gets
  std::vector<XmlNode> open = std::vector<XmlNode>(1);  // the first stands for the document

  [[nodiscard]] std::size_t offset() const {
    return skipped + std::max<XML_Index>(XML_GetCurrentByteIndex(parser.get()), 0);
  }
};

void on_open(void* state, const char* name, const char** /*attributes*/) {
  auto& builder = *static_cast<TreeBuilder*>(state);
  builder.open.push_back({.name = name, .text = "", .children = {}, .begin = builder.offset()});
  if (builder.open.size() > kDeepest) XML_StopParser(builder.parser.get(), XML_FALSE);
}

void on_close(void* state, const char* /*name*/) {
  auto& builder = *static_cast<TreeBuilder*>(state);
  XmlNode& node = builder.open.end()[-2].children.emplace_back(std::move(builder.open.back()));
  builder.open.pop_back();
  node.text = replace_all(trim(node.text), {&kAmpersand, 1}, "&");
  node.closing = builder.offset();
  node.end = node.closing + XML_GetCurrentByteCount(builder.parser.get());
}

void on_text(void* state, const char* text, int size) {
  auto& builder = *static_cast<TreeBuilder*>(state);
  XmlNode& node = builder.open.back();
  const std::string_view piece(text, size);
  if (node.text_begin == 0 && !trim(piece).empty()) node.text_begin = builder.offset();
  node.text += piece;
}

// If the text has a slash in it, the client takes it for a closing tag, and skips only that.
bool has_stray_text(const XmlNode& node) {
  return !node.children.empty() && !node.text.empty() && node.text.find('/') == std::string::npos;
}

std::size_t start_of_blank_before(std::string_view text, std::size_t offset) {
  return text.find_last_not_of(" \t", offset - 1) + 1;
}

}  // namespace

std::vector<const XmlNode*> XmlNode::all(std::string_view child) const {
  std::vector<const XmlNode*> found;
  for (const XmlNode& node : children) {
    if (node.name == child) found.push_back(&node);
  }
  return found;
}

std::string XmlNode::operator[](std::string_view child) const {
  const auto node = std::ranges::find(children, child, &XmlNode::name);
  return node == children.end() ? std::string() : node->text;
}

const XmlNode* XmlNode::find(const Test& wanted, std::size_t depth) const {
  for (const XmlNode& child : children) {
    if (wanted(child)) return &child;
    if (const XmlNode* found = depth > 1 ? child.find(wanted, depth - 1) : nullptr) return found;
  }
  return nullptr;
}

XmlFile::XmlFile(std::string name, std::string text, std::string_view root)
    : name_(std::move(name)), text_(std::move(text)) {
  if (trim(text_).empty()) text_ = fmt::format("<{0}>\n</{0}>\n", root);
  parse();
  if (root_.name != root) {
    throw InputError(name_,
                     fmt::format("it starts with <{}>, and BOINC needs <{}>", root_.name, root));
  }
}

void XmlFile::parse() {
  // BOINC allows blank lines before an XML declaration.
  TreeBuilder builder{.skipped = text_.find_first_not_of(" \t\r\n")};
  XML_Parser parser = builder.parser.get();
  XML_SetUserData(parser, &builder);
  XML_SetElementHandler(parser, on_open, on_close);
  XML_SetCharacterDataHandler(parser, on_text);
  const std::string xml = as_strict_xml(text_.substr(builder.skipped));
  if (XML_Parse(parser, xml.data(), static_cast<int>(xml.size()), 1) != XML_STATUS_OK) {
    throw InputError(
        {name_, line_at(builder.offset()),
         fmt::format("the XML is broken: {}{}", XML_ErrorString(XML_GetErrorCode(parser)),
                     builder.open.size() > 1 ? " inside <" + builder.open.back().name + '>' : "")});
  }
  root_ = std::move(builder.open.front().children.front());
}

std::size_t XmlFile::line_at(std::size_t offset) const {
  return std::ranges::count(with_unix_line_ends(text_.substr(0, offset)), '\n') + 1;
}

void XmlFile::require_no_stray_text() const {
  if (const XmlNode* node = has_stray_text(root_) ? &root_ : root_.find(has_stray_text, kDeepest)) {
    throw InputError({name_, line_at(node->text_begin),
                      fmt::format("<{}> has text or no-break spaces between its elements, and the "
                                  "client would read no further",
                                  node->name)});
  }
}

std::string_view XmlFile::source_of(const XmlNode& node) const {
  return std::string_view(text_).substr(node.begin, node.end - node.begin);
}

void XmlFile::append(const XmlNode& parent, std::string_view lines) {
  const std::string_view line_end = text_.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  const std::string addition = replace_all(lines, "\n", line_end);

  if (parent.closing == parent.end) {
    // It is written as <parent/>.
    text_.replace(parent.end - 2, 2, fmt::format(">{}{}</{}>", line_end, addition, parent.name));
  } else if (const std::size_t at = start_of_blank_before(text_, parent.closing);
             text_[at - 1] == '\n') {
    text_.insert(at, addition);
  } else {
    text_.insert(parent.closing, std::string(line_end) + addition);
  }
  parse();
}

void XmlFile::remove_all(const XmlNode::Test& unwanted, std::size_t depth) {
  while (const XmlNode* node = root_.find(unwanted, depth)) {
    const std::size_t before = start_of_blank_before(text_, node->begin);
    const std::size_t after = text_.find_first_not_of(" \t\r", node->end);
    if (text_[before - 1] == '\n' && text_[after] == '\n') {
      text_.erase(before, after + 1 - before);
    } else {
      text_.erase(node->begin, node->end - node->begin);
    }
    parse();
  }
}

}  // namespace ebbwork::cli
