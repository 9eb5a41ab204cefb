#include "src/planner/json_limits.h"

#include "src/base/error.h"

namespace ebbwork {

void check_json_limits(std::string_view text) {
  constexpr int kDeepest = 16;
  if (text.size() > kLargestJson) throw Error(fmt::format("it is over {} MiB", kLargestJson >> 20));
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == ']' || c == '}') --depth;
    if ((c == '[' || c == '{') && ++depth > kDeepest) throw Error("it nests too deeply");
  }
}

}  // namespace ebbwork
