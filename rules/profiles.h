// The shipped rule files, which are built into the executables.
#pragma once

#include <span>
#include <string_view>

namespace ebbwork::rules {

struct Profile {
  std::string_view name;
  std::string_view text;

  // Returns the comment on its first line.
  [[nodiscard]] std::string_view summary() const { return text.substr(2, text.find('\n') - 2); }
};

std::span<const Profile> profiles();

// Ignores the case of letters, and takes a space or an underscore for a hyphen. Throws InputError.
const Profile& profile_named(std::string_view name);

// Returns the profile of which `text` is a copy, or null if there is none.
const Profile* profile_with(std::string_view text);

}  // namespace ebbwork::rules
