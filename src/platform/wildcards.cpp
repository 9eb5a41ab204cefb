#include "src/platform/wildcards.h"

#include <fnmatch.h>

namespace ebbwork {

bool matches_wildcards(const std::string& pattern, const std::string& text) {
  return pattern == text || fnmatch(pattern.c_str(), text.c_str(), FNM_NOESCAPE) == 0;
}

}  // namespace ebbwork
