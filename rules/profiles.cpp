#include "rules/profiles.h"

#include <algorithm>
#include <array>
#include <vector>

#include "rules/language/diagnostic.h"
#include "rules/language/values.h"
#include "src/base/text.h"

namespace ebbwork::rules {

std::span<const Profile> profiles() {
  static constexpr auto kProfiles = std::to_array<Profile>({
#include "profile_texts.inc"
  });
  return kProfiles;
}

const Profile& profile_named(std::string_view name) {
  std::string key = to_lower(name);
  std::ranges::replace_if(key, [](char c) { return c == ' ' || c == '_'; }, '-');
  if (const Profile* const profile = find_named(profiles(), key)) return *profile;
  const Names names = names_in(profiles());
  const std::string choices =
      fmt::format("; name a file that ends in .rules, or {}", one_of(names));
  throw InputError("", fmt::format("there is no profile {}{}", excerpt(name),
                                   did_you_mean(key, names, choices)));
}

const Profile* profile_with(std::string_view text) {
  const auto found = std::ranges::find(profiles(), text, &Profile::text);
  return found != profiles().end() ? &*found : nullptr;
}

}  // namespace ebbwork::rules
