#include "src/cli/boinc/xml_file.h"

#include <expat.h>

#include <algorithm>
#include <memory>

#include "src/base/error.h"
#include "src/base/text.h"

namespace ebbwork::cli {
namespace {

constexpr std::size_t kDeepest = 32;

// It stands for '&' while Expat reads the text.
constexpr char kAmpersand = '\x7f';

// BOINC allows "--" in a comment and a bare '&', and XML does not. Offsets stay as they are.
std::string as_strict_xml(std::string text) {
  std::ranges::replace(text, '&', kAmpersand);
  for (std::size_t at = text.find("<!--"); at != std::string::npos; at = text.find("<!--", at)) {
    const std::size_t end = std::min(text.find("-->", at + 4), text.size());
    for (at += 4; at < end; ++at) text[at] = ' ';
  }
  return text;
}

class TreeBuilder {
public:
  // Latin-1 accepts every byte, and edits pass the bytes through unchanged.
  explicit TreeBuilder(std::size_t skipped)
      : parser_(XML_ParserCreate("ISO-8859-1"), &XML_ParserFree), skipped_(skipped), open_(1) {
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), &on_open, &on_close);
    XML_SetCharacterDataHandler(parser_.get(), &on_text);
  }

  bool feed(std::string_view text) {
    return XML_Parse(parser_.get(), text.data(), static_cast<int>(text.size()), 1) == XML_STATUS_OK;
  }

  [[nodiscard]] std::size_t offset() const {
    return skipped_ + std::max<XML_Index>(XML_GetCurrentByteIndex(parser_.get()), 0);
  }

  [[nodiscard]] std::string complaint() const {
    const std::string inside = open_.size() > 1 ? " inside <" + open_.back().name + '>' : "";
    return XML_ErrorString(XML_GetErrorCode(parser_.get())) + inside;
  }

  XmlNode take_root() { return std::move(open_.front().children.front()); }

private:
  static void on_open(void* self, const char* name, const char** /*attributes*/) {
    auto& builder = *static_cast<TreeBuilder*>(self);
    XmlNode& node = builder.open_.emplace_back();
    node.name = name;
    node.begin = builder.offset();
    if (builder.open_.size() > kDeepest) XML_StopParser(builder.parser_.get(), XML_FALSE);
  }

  static void on_close(void* self, const char* /*name*/) {
    auto& builder = *static_cast<TreeBuilder*>(self);
    XmlNode node = std::move(builder.open_.back());
    builder.open_.pop_back();
    node.text = std::string(trim(node.text));
    std::ranges::replace(node.text, kAmpersand, '&');
    node.closing = builder.offset();
    node.end = node.closing + XML_GetCurrentByteCount(builder.parser_.get());
    builder.open_.back().children.push_back(std::move(node));
  }

  static void on_text(void* self, const char* text, int size) {
    auto& builder = *static_cast<TreeBuilder*>(self);
    XmlNode& node = builder.open_.back();
    const std::string_view piece(text, size);
    if (node.text_begin == 0 && !trim(piece).empty()) node.text_begin = builder.offset();
    node.text += piece;
  }

  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_;
  std::size_t skipped_;
  std::vector<XmlNode> open_;  // the first stands for the document
};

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

bool is_plain_text(ByteView file) {
  return decode_text(file) == text_of(file);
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
  const std::size_t skipped = text_.find_first_not_of(" \t\r\n");
  TreeBuilder builder(skipped);
  if (!builder.feed(as_strict_xml(text_.substr(skipped)))) {
    throw InputError({name_, line_at(builder.offset()),
                      fmt::format("the XML is broken: {}", builder.complaint())});
  }
  root_ = builder.take_root();
}

std::size_t XmlFile::line_at(std::size_t offset) const {
  return std::ranges::count(with_unix_line_ends(text_.substr(0, offset)), '\n') + 1;
}

void XmlFile::require_no_stray_text() const {
  for (std::vector nodes = {&root_}; !nodes.empty();) {
    const XmlNode& node = *nodes.back();
    nodes.pop_back();
    for (const XmlNode& child : node.children) nodes.push_back(&child);
    // With a slash in it, the client takes it for a closing tag, and skips only that.
    if (node.children.empty() || node.text.empty() || node.text.find('/') != std::string::npos) {
      continue;
    }
    throw InputError({name_, line_at(node.text_begin),
                      fmt::format("<{}> has text or no-break spaces between its elements, and the "
                                  "client would read no further",
                                  node.name)});
  }
}

std::string_view XmlFile::source_of(const XmlNode& node) const {
  return std::string_view(text_).substr(node.begin, node.end - node.begin);
}

std::size_t XmlFile::start_of_blank_before(std::size_t offset) const {
  return text_.find_last_not_of(" \t", offset - 1) + 1;
}

void XmlFile::append(const XmlNode& parent, std::string_view lines) {
  const std::string_view line_end = text_.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  std::string addition;
  for (const char c : lines) addition += c == '\n' ? line_end : std::string_view(&c, 1);

  if (parent.closing == parent.end) {
    // It is written as <parent/>.
    text_.replace(parent.end - 2, 2, fmt::format(">{}{}</{}>", line_end, addition, parent.name));
  } else if (const std::size_t at = start_of_blank_before(parent.closing); text_[at - 1] == '\n') {
    text_.insert(at, addition);
  } else {
    text_.insert(parent.closing, std::string(line_end) + addition);
  }
  parse();
}

void XmlFile::remove(const XmlNode& node) {
  const std::size_t before = start_of_blank_before(node.begin);
  const std::size_t after = text_.find_first_not_of(" \t\r", node.end);
  if (text_[before - 1] == '\n' && text_[after] == '\n') {
    text_.erase(before, after + 1 - before);
  } else {
    text_.erase(node.begin, node.end - node.begin);
  }
  parse();
}

}  // namespace ebbwork::cli
