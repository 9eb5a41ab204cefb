// Web pages that stand alone: they have no script, and fetch nothing.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "src/sdk/app.h"

namespace ebbwork::cli {

using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

// A piece of a page. Strings get into it only by being escaped, so a user's text stays text.
class Html {
public:
  Html() = default;

  static Html text(std::string_view text);
  static Html element(const char* tag, Attributes attributes, const Html& content = {});
  static Html element(const char* tag, std::string_view text) {
    return element(tag, {}, Html::text(text));
  }

  // The table scrolls sideways on a narrow screen.
  static Html table(const sdk::Summary& table);

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }
  friend Html operator+(Html first, const Html& second) { return std::move(first += second); }

  // Writes a whole page, which has this piece under its heading.
  void write_page(const std::string& file, std::string_view title) const;

private:
  std::string markup_;
};

// Throws InputError unless a page can be written to that file. It never replaces anything but a
// page, since a typing mistake could otherwise destroy a result.
void check_page_file(const std::string& file);

}  // namespace ebbwork::cli
